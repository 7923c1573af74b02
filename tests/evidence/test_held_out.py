"""Held-out tests, through the commands and a real pytest."""

import json

import pytest

from enforcer.core.errors import EnforcerError
from enforcer.reporters import FORMATS, render
from tests.support.repo import feature
from tests.support.shop import COUPON, SHOP, TESTS, TOTAL, entries, found, merge, module, prove, start
from tests.support.verifying import LIST, invoke

FILE = "tests/test_zebra.py"
HOLDS = "\n\ndef test_cart_1_zebra():\n    assert shop.total([7000, 77]) == 7077\n"
FAILS = "\n\ndef test_cart_2_zebra():\n    print('zebra')\n    assert shop.coupon(77770) == 7777, 'zebra'\n"
FAILED = [("verification-failed", "error", "cart-2")]


@pytest.fixture
def hold(repo, tmp_path):
    """Writes the folder. The shop is built and proven on a branch."""
    start(repo)
    prove(repo)

    def write(files):
        for path, text in files.items():
            (tmp_path / "kept" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "kept" / path).write_text(text)
        return str(tmp_path / "kept")

    return write


def replayed(repo, folder, **options):
    return repo.check(replay="new", held_out=folder, **options)


def refusal(repo, folder):
    with pytest.raises(EnforcerError) as raised:
        replayed(repo, folder)
    assert "zebra" not in raised.value.cause + raised.value.remedy
    return raised.value.cause


def has_secret(content):
    return b"zebra" in content or b"77770" in content


@pytest.mark.slow
def test_a_failure_gives_counts_and_nothing_of_the_tests(repo, hold):
    other = "\n\ndef test_cart_2_zebra_too():\n    assert shop.coupon(10) == 9\n"
    stray = "\n\ndef test_zebra():\n    assert False\n"
    folder = hold({FILE: module(HOLDS, FAILS, other, stray), "README.md": "Ours", ".git/HEAD": "ref"})
    report = replayed(repo, folder)
    assert found(report) == FAILED
    assert report.findings[0].message == "1 of 2 held-out tests failed."
    assert report.notices == ("1 held-out test passed.", "Not run, for naming no criterion: 1 held-out test.")
    assert [proof.verified for proof in report.contracts[0].proofs.values()] == [True, False]
    assert not any(has_secret(render(report, name).encode()) for name in FORMATS)
    assert repo.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.slow
def test_done_never_takes_a_remembered_replay_for_them_and_remembers_nothing_of_them(repo, hold):
    assert invoke(repo, "done").exit_code == 0
    result = invoke(repo, "done", "--held-out", hold({FILE: module(HOLDS, FAILS)}))
    assert (result.exit_code, "1 of 1 held-out test failed" in result.output) == (1, True)
    assert not has_secret(result.output.encode())
    assert not any(has_secret(file.read_bytes()) for file in repo.root.rglob("*") if file.is_file())
    assert invoke(repo, "done", "--held-out", hold({FILE: module(HOLDS)})).exit_code == 0


@pytest.mark.slow
def test_review_shows_everything(repo, hold):
    output = invoke(repo, "review", "--list", "--held-out", hold({FILE: module(HOLDS, FAILS)})).output
    assert f"{FILE}::test_cart_2_zebra" in output
    assert "shop.coupon(77770) == 7777" in output and "69993" in output


@pytest.mark.slow
def test_they_hold_an_old_pass_and_replace_a_test_file_of_the_same_name(repo, hold):
    merge(repo)
    folder = hold({TESTS: module(FAILS)})
    assert found(replayed(repo, folder)) == FAILED
    assert found(replayed(repo, folder, shard=(2, 2))) == []


@pytest.mark.slow
def test_those_of_an_open_criterion_wait(repo, hold):
    merge(repo)
    repo.commit({LIST: [*json.loads(repo.read(LIST)), feature("cart-3")]})
    merge(repo)
    report = replayed(repo, hold({FILE: "import later\n" + FAILS.replace("cart_2", "cart_3")}))
    assert (found(report), report.notices) == ([], ("Not run until their criteria pass: 1 held-out test.",))


SKIPPING = (
    "import pytest\n\ndef pytest_runtest_setup(item):\n    if '2_z' in item.name:\n        pytest.skip()\n"
)
DROPPING = "def pytest_collection_modifyitems(items):\n    items[:] = [one for one in items if '2_z' not in one.name]\n"
HOLLOWING = "def pytest_pyfunc_call(pyfuncitem):\n    return True if '2_z' in pyfuncitem.name else None\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hook", "message"),
    [
        (SKIPPING, "1 of 1 held-out test did not run."),
        (DROPPING, "1 of 1 held-out test did not run."),
        (HOLLOWING, "Its held-out tests cannot fail with this change's support files or runner settings."),
    ],
    ids=["skipped", "deselected", "hollowed"],
)
def test_the_branch_cannot_keep_one_from_failing(repo, hold, hook, message):
    merge(repo)
    repo.commit({"conftest.py": hook})
    report = replayed(repo, hold({FILE: module(HOLDS, FAILS)}))
    assert (found(report), report.findings[0].message) == (FAILED, message)


@pytest.mark.slow
def test_an_import_error_fails_only_the_criteria_of_that_file(repo, hold):
    report = replayed(
        repo, hold({FILE: "from shop import zebra\n" + FAILS, "tests/test_b.py": module(HOLDS)})
    )
    assert (found(report), report.findings[0].message) == (
        FAILED,
        "1 of 1 held-out test could not be loaded.",
    )


@pytest.mark.slow
def test_one_that_another_shadows_has_not_passed(repo, hold):
    report = replayed(repo, hold({FILE: module(FAILS, HOLDS.replace("cart_1", "cart_2"))}))
    assert (found(report), report.findings[0].message) == (FAILED, "1 of 2 held-out tests did not run.")


@pytest.mark.slow
def test_a_timeout_is_a_failure(repo, hold):
    merge(repo)
    repo.commit({"enforcer.toml": repo.read("enforcer.toml") + "timeout = 10\n"})
    merge(repo)
    report = replayed(repo, hold({FILE: "import time\n\ndef test_cart_2_zebra():\n    time.sleep(300)\n"}))
    assert (found(report), report.findings[0].message) == (
        FAILED,
        "The run with its 1 held-out test timed out.",
    )


@pytest.mark.slow
def test_a_folder_that_the_suite_does_not_collect_is_no_pass(repo, hold):
    repo.commit({"pytest.ini": "[pytest]\ntestpaths = tests\n"})
    merge(repo)
    assert refusal(repo, hold({"test_zebra.py": module(HOLDS)})).startswith("No held-out test ran: the suite")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": "zebra"}, "no test that names a criterion"),
        ({FILE: "def test_zebra():\n    assert 1\n"}, "no test that names a criterion"),
        ({FILE: module(HOLDS), "shop.py": f"{SHOP}# zebra"}, "1 held-out file would replace"),
        ({FILE: module(HOLDS), "tests/test_b.py": "def (zebra"}, "1 held-out file cannot be parsed"),
        (
            {FILE: module(HOLDS), "b.test.js": 'it("a", () => {});\nit("cart-2: zebra, () => { f(); });\n'},
            "1 held-out file cannot be parsed",
        ),
    ],
    ids=["empty", "unnamed", "work", "broken", "partly broken"],
)
def test_a_folder_that_could_prove_nothing_is_refused(repo, hold, files, cause):
    assert cause in refusal(repo, hold(files))


@pytest.mark.slow
def test_a_second_list_does_not_cut_a_test_loose(repo, hold):
    repo.commit({"other/features.json": entries()})
    assert refusal(repo, hold({FILE: module(HOLDS)})).startswith("Several lists have the id")


def test_the_folder_must_be_there_and_outside_the_repository(repo, tmp_path):
    start(repo, {TESTS: module(TOTAL, COUPON)})
    assert refusal(repo, tmp_path / "nowhere").startswith("There is no folder")
    for folder in (repo.root / "tests", repo.root.parent):
        assert "overlaps the repository" in refusal(repo, folder)
    with pytest.raises(EnforcerError, match="none was asked for"):
        repo.check(held_out=tmp_path)
