import codecs
from dataclasses import replace

import pytest

from enforcer.source.changes import compare_test, diff, follow, put_back
from enforcer.source.model import SourceTest
from enforcer.source.tests import find_tests
from enforcer.source.trees import parse
from tests.support.sources import PYTHON, SAMPLES


def edits(*verdicts):
    return [
        pytest.param(sample, verdict, edit, id=f"{language}: {name}")
        for language, sample in SAMPLES.items()
        for verdict in verdicts
        for name, edit in getattr(sample, verdict).items()
    ]


def stored(test):
    return SourceTest(test.path, test.name, 0, 0, "", (), test.digest, test.marks)


def first(sample):
    return find_tests(sample.path, sample.text.encode())[0]


@pytest.mark.parametrize(("sample", "verdict", "edit"), edits("same", "edited", "weakened"))
def test_each_edit_gets_its_verdict(sample, verdict, edit):
    old = stored(first(sample))
    assert not parse(sample.path, sample.after(edit)).is_broken

    change = compare_test(old, follow(old, find_tests(sample.path, sample.after(edit))))

    assert change.kind == verdict, change.reason
    assert verdict != "weakened" or edit[-1] in change.reason


@pytest.mark.parametrize(("sample", "verdict", "edit"), edits("edited", "weakened"))
def test_put_back_undoes_each_edit_and_keeps_the_other_test(sample, verdict, edit):
    old = stored(first(sample))
    other = find_tests(sample.path, sample.text.encode())[-1].name[-1]
    content = sample.after(edit).replace(other.encode(), other.encode() + b"2")

    restored = put_back(old, sample.text.encode(), sample.path, content)

    tests = find_tests(sample.path, restored)
    assert not parse(sample.path, restored).is_broken
    assert compare_test(old, follow(old, tests)).kind == "same", restored.decode()
    assert [test.name[-1] for test in tests if test.name != old.name] == [other + "2"]


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_deleted_test_comes_back(sample):
    old = first(sample)
    content = sample.text.replace(old.text, "").encode()
    assert follow(old, find_tests(sample.path, content)) is None

    restored = find_tests(sample.path, put_back(old, sample.text.encode(), sample.path, content))

    assert {test.digest for test in restored} == {
        test.digest for test in find_tests(sample.path, sample.text.encode())
    }


@pytest.mark.parametrize("language", ["python", "javascript", "rust"])
def test_a_test_comes_back_with_its_scope_and_helpers(language):
    sample, old = SAMPLES[language], first(SAMPLES[language])
    content = {
        "python": b"def test_new():\n    assert f()\n",
        "javascript": b'test("new", () => { assert(f()) });\n',
        "rust": b"#[test]\nfn new() { assert!(f()) }\n",
    }[language]

    restored = put_back(old, sample.text.encode(), sample.path, content)

    assert content in restored
    assert [test.digest for test in find_tests(sample.path, restored)][1:] == [old.digest]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("    ", "\t").encode(),
    ],
    ids=["CRLF", "BOM", "UTF-16", "tabs"],
)
def test_a_file_reads_the_same_and_is_written_back_as_it_was_saved(save):
    old = find_tests(PYTHON.path, save(PYTHON.text))[0]

    assert (old.digest, old.line) == (first(PYTHON).digest, first(PYTHON).line)
    assert put_back(old, save(PYTHON.text), PYTHON.path, save(PYTHON.text.replace("90", "1"))) == save(
        PYTHON.text
    )


def test_a_moved_file_is_followed_though_its_relative_imports_change():
    sample = SAMPLES["javascript"]
    moved = find_tests("src/shop.test.ts", sample.after(("../src/shop.js", "./shop")))

    assert compare_test(first(sample), follow(first(sample), moved)).kind == "same"


def test_a_copy_elsewhere_does_not_hide_a_gutting():
    gutted = find_tests(PYTHON.path, PYTHON.after(("== expected", "")))
    copy = replace(first(PYTHON), path="never_run/test_shop.py")

    assert follow(first(PYTHON), [copy, *gutted]) is gutted[0]


def test_a_test_that_is_renamed_and_extended_is_followed():
    tests = find_tests(
        PYTHON.path, PYTHON.after(("test_coupon", "test_b", "names\n", "names\n        assert cart\n"))
    )

    assert compare_test(first(PYTHON), follow(first(PYTHON), tests)).kind == "edited"


def test_a_test_that_is_moved_and_weakened_is_followed_but_a_namesake_is_not():
    moved = find_tests("tests/test_cart.py", PYTHON.after(("90", "100")))
    namesake = find_tests("tests/test_cart.py", b"class TestCart:\n    def test_coupon(self): assert f(1)\n")

    assert follow(first(PYTHON), moved) is moved[0]
    assert follow(first(PYTHON), namesake) is None


def test_a_test_with_no_assertion_is_not_followed_to_a_stranger():
    (old,) = find_tests("test_a.py", b"def test_a():\n    start()\n")

    assert follow(old, find_tests("test_a.py", b"def test_b():\n    stop()\n")) is None


def test_the_diff_shows_a_hollowed_helper():
    new = find_tests(PYTHON.path, PYTHON.after(("assert amount > 0", "pass")))[0]

    assert "\n-    assert amount > 0\n+    pass\n" in diff(first(PYTHON), new)
