import random

import pytest

from enforcer.source.changes import compare_test, put_back
from enforcer.source.stubs import emptied
from enforcer.source.tests import find_tests
from tests.support.sources import SAMPLES


def names(path, text):
    return [" > ".join(test.name) for test in find_tests(path, text.encode())]


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_test_has_its_text_its_criteria_and_its_helpers(sample):
    test, other = find_tests(sample.path, sample.text.encode())

    assert (test.criteria, other.criteria) == (("cart-3",), ())
    assert test.text == "\n".join(sample.text.splitlines()[test.line - 1 : test.end_line])
    assert "amount" in test.support


def test_criteria_come_only_from_comments_on_the_test():
    text = (
        b"# criterion: far\n\ndef test_a():  # Criteria: f-1, F.2.\n    f('criterion: no')\n"
        b"# criterion: b\ndef test_b(): f()"
    )

    assert [test.criteria for test in find_tests("test_a.py", text)] == [("f-1", "F.2"), ("b",)]


def test_python_tests_are_those_that_a_runner_collects():
    text = """
class Cases:
    def test_inherited(self): pass
class CartTests(Cases, unittest.TestCase):
    async def testOwn(self): pass
class CacheMixin:
    def test_elsewhere(self): pass
class Helper:
    def test_connection(self): pass
class TestOuter:
    class TestInner:
        def test_nested(self): pass
@pytest.fixture
def test_data(): pass
def test_plain():
    def test_local(): pass
"""

    assert names("test_a.py", text) == [
        "Cases > test_inherited",
        "CartTests > testOwn",
        "CacheMixin > test_elsewhere",
        "TestOuter > TestInner > test_nested",
        "test_plain",
    ]


def test_javascript_tests_are_found_for_every_runner():
    text = """
import { test as base } from "@playwright/test";
const shop = base.extend({});
test.describe.serial("page", () => {
  test.beforeEach(async () => {});
  test.skip(({ browserName }) => browserName === "webkit");
  shop("opens", { tag: "@a" }, async ({ page }) => { await test.step("a step", () => <b>hi</b>); });
});
test("parent", async (t) => { await t.test("child", () => {}); });
for (const n of [1, 2]) it(`adds ${n}`, function () {}).timeout(5);
describe.each([1])("row %i", (n) => { it.todo('it\\'s ' + n); });
/x/.test("not a test");
"""

    assert names("a.spec.tsx", text) == [
        "page > opens",
        "parent",
        "parent > child",
        "adds ${n}",
        "row %i > it's ${n}",
    ]
    assert "is skipped" in find_tests("a.spec.tsx", text.encode())[0].obstacles


def test_a_title_is_given_as_its_runner_reports_it():
    assert names("a.test.js", r'it("caf\xe9 \ud83d\ude00", () => {})') == ["café 😀"]


def test_go_and_rust_tests_are_found():
    go = "package a\nfunc TestA(t *T) {}\nfunc Testing() {}\nfunc TestMain(m *M) {}\nfunc (s *Suite) TestB() {}\n"
    rust = '#[test] fn a() {} fn b() {} mod c { mod d { #[tokio::test(flavor = "x")] async fn e() {} } }'

    assert names("a_test.go", go) == ["TestA", "Suite > TestB"]
    assert names("src/a.rs", rust) == ["a", "c > d > e"]


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"),
    [
        (
            "a.test.js",
            "const cases = {a: 1}; for (const k in cases) it(k, () => { expect(f(k)).toBe(cases[k]) })",
            "const cases = {a: 1, b: 2}; for (const k in cases) it(k, () => { expect(f(k)).toBe(cases[k]) })",
            "edited",
        ),
        (
            "a.test.js",
            "it('a', () => { [1, 2].forEach((n) => expect(f(n)).toBe(n)) })",
            "it('a', () => { [1, 2].slice(9).forEach((n) => expect(f(n)).toBe(n)) })",
            "weakened",
        ),
        (
            "a.test.jsx",
            "it('a', () => ok(<p>a b <i/></p>))",
            "it('a', () => ok(<p>\n a\n b{' '}\n<i />\n</p>))",
            "same",
        ),
        (
            "a_test.go",
            "func TestA(t *T) { err := f(); if err != nil { t.Fatal() } }",
            "func TestA(t *T) { for range x { err := g(); if err != nil { t.Fatal() } }\n"
            "err := f(); if err != nil { t.Fatal() } }",
            "edited",
        ),
        (
            "test_a.py",
            "def test_a():\n rows = load()\n for row in rows: assert row",
            "def test_a():\n rows = load()\n rows = none(rows)\n for row in rows: assert row",
            "weakened",
        ),
        (
            "test_a.py",
            "def run(a): f(a)\ndef test_a(): run(1)",
            "def run(a): assert f(a)\ndef test_a(): run(1)",
            "edited",
        ),
        (
            "test_a.py",
            "class TestA:\n def setUp(s): env('x')\n def test_a(self): assert f()",
            "def test_a(): assert f()",
            "edited",
        ),
        (
            "test_a.py",
            "class TestA:\n def setUp(self): self.n = 1\n def test_a(self): assert f(self.n)",
            "class TestB:\n def setUp(self): self.n = 2\n def test_a(self): assert f(self.n)",
            "weakened",
        ),
        (
            "test_a.py",
            "def test_a(): assert f(b'a' b'b', f'{x}' '{')",
            'def test_a(): assert f(b"ab", f"{x}{{")',
            "same",
        ),
        ("test_a.py", "class TestA:\n def test_a(s): f()", "class ATest:\n def test_a(s): f()", "weakened"),
        ("a.rs", "#[test] fn a() { f(1).unwrap(); }", '#[test] fn a() { f(1).expect("why"); }', "edited"),
        ("a.rs", "#[test] fn a() { f(1).unwrap(); }", "#[test] fn a() { f(1).ok(); }", "weakened"),
        ("a_test.go", "func TestA(t *T) { same(t, f()) }", "func TestA(t *T) { f() }", "weakened"),
        ("test_a.py", "def test_a(): assert f(b'a')", "def test_a(): assert f('a')", "weakened"),
        ("test_a.py", "def test_a(): assert f(r'\\n')", "def test_a(): assert f('\\n')", "weakened"),
        ("test_a.py", "def test_a(): assert f((1,))", "def test_a(): assert f((1))", "weakened"),
    ],
)
def test_shapes_of_change_from_real_history(path, old, new, kind):
    (before,), (after,) = (find_tests(path, text.encode()) for text in (old, new))

    assert compare_test(before, after).kind == kind


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_damaged_file_is_read_as_far_as_it_can_be(sample):
    chance, content = random.Random(1), sample.text.encode()
    old = find_tests(sample.path, content)[0]
    found = 0
    for _ in range(40):
        at = chance.randrange(len(content))
        damaged = (
            content[:at]
            + chance.choice([b"", b"(", b"\xff", b'"', b"\0"])
            + content[at + chance.randrange(30) :]
        )
        found += len(find_tests(sample.path, damaged))
        emptied(sample.path, content, damaged, "dummy")
        assert put_back(old, content, sample.path, damaged)

    assert found > 40


def test_a_deep_expression_is_no_trouble():
    (test,) = find_tests("test_a.py", b"def test_a():\n    assert " + b" + ".join([b"f(1)"] * 3000))

    assert test.name == ("test_a",)
