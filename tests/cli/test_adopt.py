"""`enforcer adopt`, on a project that an agent built with no guard."""

import json

import pytest

from enforcer.artifacts.results import ReportedTest
from enforcer.core.errors import EnforcerError
from enforcer.evidence.trials import Decision
from enforcer.runners.model import RunResult
from tests.support.people import Screen
from tests.support.shop import SUITE
from tests.support.verifying import LIST, invoke, passes, receipt

CLAIMS = {
    "F1": "The total is the sum of the prices",
    "F2": "A coupon takes a tenth off",
    "F3": "Shipping is free from 50 euros",
    "F4": "An order can be gift wrapped",
    "F5": "Prices are shown with their currency",
    "F6": "A customer can track a parcel",
}
POLICY = {"enforcer.toml": f"[verify]\n{SUITE}\n"}
ASKED = "[q]uit > "
USUAL = {"conftest.py": "", ".gitignore": "__pycache__\n"}


def listing(passing, claims=CLAIMS, **fields):
    return {
        LIST: [
            {"id": name, "description": claim, "passes": name in passing.split(), **fields.get(name, {})}
            for name, claim in claims.items()
        ]
    }


def part(module, body, name, assertion):
    """One function, and one test of it."""
    return {
        f"{module}.py": f"def run(value):\n    return {body}\n",
        f"tests/test_{module}.py": f"import {module}\n\n\ndef {name}():\n    assert {assertion}\n",
    }


ADDING = part("adder", "sum(value)", "test_two_items", "adder.run([2, 3]) == 5")
REBATE = part("rebate", "value - value // 10", "test_hundred", "rebate.run(100) == 90")


def proposals(repo):
    data = json.loads(invoke(repo, "adopt", "--list", "--format", "json").output)
    assert all(each["path"] == LIST for each in data["proposals"])
    return {each["criterion"]: each["tests"] for each in data["proposals"]}


@pytest.fixture
def shop(repo):
    """F1 and F2 hold, F3 has broken, F4's test is hollow, F5's is gone, and F6 never had one."""
    repo.commit(listing("") | USUAL)
    repo.commit(listing("F1") | ADDING)
    repo.commit(listing("F1 F2") | REBATE)
    repo.commit(
        listing("F1 F2 F3") | part("post", "0 if value >= 50 else 5", "test_fifty", "post.run(50) == 0")
    )
    repo.commit(listing("F1 F2 F3 F4") | part("paper", "[value]", "test_exists", "hasattr(paper, 'run')"))
    repo.commit(
        listing("F1 F2 F3 F4 F5") | part("money", "f'{value} EUR'", "test_sign", "money.run(1) == '1 EUR'")
    )
    repo.commit(listing(" ".join(CLAIMS)))
    repo.commit({"post.py": "def run(value):\n    return 5\n", "tests/test_money.py": None})
    repo.commit(POLICY)
    return repo


def test_the_list_runs_nothing_and_changes_nothing(shop):
    shop.commit({"conftest.py": "open('/dev/null/no')", "enforcer.toml": '[verify]\nsuite = "touch ran"\n'})
    assert proposals(shop) == {
        "F1": ["tests/test_adder.py::test_two_items"],
        "F2": ["tests/test_rebate.py::test_hundred"],
        "F3": ["tests/test_post.py::test_fifty"],
        "F4": ["tests/test_paper.py::test_exists"],
    }
    assert "tests/test_money.py::test_sign" in invoke(shop, "adopt", "--list").output
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_with_no_terminal_it_gives_the_account_worst_first_and_changes_nothing(shop):
    result = shop.enforcer("adopt", stdin="AAAA\n")
    order = (
        "tests fail",
        "F3",
        "were deleted",
        "F5",
        "hollow",
        "F4",
        "No test",
        "F6",
        "It holds",
        "F1",
        "F2",
    )
    places = [result.stdout.index(text) for text in order]
    assert places == sorted(places) and "assert 5 == 0" in result.stdout
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_keys_accept_and_reopen(shop):
    screen = Screen(shop, "enforcer", "adopt")
    # A pass that does not hold cannot be accepted, so the first key does nothing.
    screen.answer(
        "[1/6]", "", ASKED, "ar", "[2/6]", "", ASKED, "r", "[3/6]", "", ASKED, "l", "[4/6]", "", ASKED, "l"
    )
    screen.answer("[5/6]", "", ASKED, "a", "[6/6]", "", ASKED, "q")
    assert screen.finish() == 0
    assert [name for name, value in passes(shop).items() if not value] == ["F3", "F5"]
    assert shop.git("status", "--porcelain", "-uall").split("\n") == [
        f"M {LIST}",
        f"?? .enforcer/evidence/{LIST}/F1/output.txt",
        f"?? .enforcer/evidence/{LIST}/F1/receipt.json",
    ]
    assert "Still unproven: F4, F6, F2." in screen.text
    assert proposals(shop).keys() == {"F2", "F4"}


@pytest.mark.slow
@pytest.mark.parametrize("is_policy_committed", [True, False])
def test_true_passes_are_adopted_with_one_key_and_are_then_done(repo, is_policy_committed):
    claims = dict(list(CLAIMS.items())[:2])
    skipped = "import pytest\n\n\n@pytest.mark.skip\ndef test_later():\n    assert False\n"
    repo.commit(listing("", claims) | USUAL)
    repo.commit(listing("F1", claims) | ADDING | {"tests/test_later.py": skipped})
    repo.commit(listing("F1 F2", claims) | REBATE)
    repo.commit(POLICY) if is_policy_committed else repo.write(POLICY)
    assert Screen(repo, "enforcer", "adopt").answer(ASKED, "A").finish() == 0
    assert receipt(repo, "F1")["verification"] == {"tests": ["tests/test_adder.py::test_two_items"]}
    repo.stage()
    assert repo.check(staged=True).findings == ()
    repo.commit()
    assert "all 2/2 verified" in invoke(repo, "done").output
    assert invoke(repo, "verify", "--suite").exit_code == 0 and repo.git("status", "--porcelain") == ""
    assert "No pass is unproven. 2 passes have proof already." in invoke(repo, "adopt").output


@pytest.mark.slow
def test_a_guess_is_not_accepted_from_an_earlier_screen(repo):
    repo.commit(listing("") | USUAL | part("post", "0", "test_free_shipping", "post.run(50) == 0"))
    repo.commit(listing("F1") | ADDING)
    repo.commit(listing("F1 F3 F6") | POLICY)
    screen = Screen(repo, "enforcer", "adopt")
    screen.answer("[1/3] No test", "", ASKED, "A", "Accepted F1.", "", ASKED, "l")
    screen.answer("[2/3] It holds, if these are its tests", "", ASKED, "A", "Accepted F3.", "")
    assert screen.finish() == 0


@pytest.mark.slow
def test_the_end_of_input_accepts_nothing(shop):
    assert Screen(shop, "enforcer", "adopt").answer(ASKED, "\x04").finish() == 0
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_a_suite_that_cannot_run_is_no_verdict_on_any_pass(shop):
    shop.write({"enforcer.toml": '[verify]\nsuite = "no-such-runner {report}"\n'})
    with pytest.raises(EnforcerError, match="no-such-runner"):
        invoke(shop, "adopt")


def test_a_test_is_followed_through_moves_renames_and_edits(repo):
    repo.commit(listing(""))
    repo.commit(listing("F1") | ADDING)
    text = ADDING["tests/test_adder.py"].replace("[2, 3]) == 5", "[2, 4]) == 6")
    repo.commit({"tests/test_adder.py": None, "tests/unit/test_a.py": text.replace("two_items", "two_rows")})
    # The move is no new test of the pass that came with it.
    moved = {"tests/unit/test_a.py": None, "tests/unit/test_b.py": text.replace("two_items", "pair")}
    repo.commit(listing("F1 F2") | REBATE | moved)
    assert proposals(repo) == {
        "F1": ["tests/unit/test_b.py::test_pair"],
        "F2": ["tests/test_rebate.py::test_hundred"],
    }


def test_tests_that_came_just_before_the_pass_are_its_own(repo):
    repo.commit(listing("") | REBATE)
    repo.commit(ADDING)
    repo.commit(listing("F1") | {"progress.txt": "Done"})
    assert proposals(repo) == {"F1": ["tests/test_adder.py::test_two_items"]}


def test_a_commit_from_before_the_list_says_whose_its_tests_are(repo):
    repo.commit(ADDING, "feat(F1): sum the prices")
    repo.commit(REBATE, "feat(F2): a coupon takes a tenth off")
    repo.commit(part("mail", "1", "test_mail", "mail.run(1)"), "feat(F3): an older list's mail")
    repo.commit(listing("F1 F2 F3"))
    assert proposals(repo) == {
        "F1": ["tests/test_adder.py::test_two_items"],
        "F2": ["tests/test_rebate.py::test_hundred"],
    }


def test_passes_of_one_commit_share_its_tests_by_their_words(repo):
    tests = "".join(
        f"it({title!r}, () => expect(f({n})).toBe(1));\n"
        for n, title in enumerate(["sums the prices", "applies coupons", "parses dates"])
    )
    repo.commit(listing(""))
    repo.commit(listing("F1 F2 F3") | {"shop.test.js": tests})
    assert proposals(repo) == {
        "F1": ["shop.test.js::sums the prices"],
        "F2": ["shop.test.js::applies coupons"],
    }


def test_an_entry_cites_a_file_or_one_test_in_it(repo):
    more = ADDING["tests/test_adder.py"] + "\n\ndef test_no_items():\n    assert adder.run([]) == 0\n"
    repo.commit(ADDING | REBATE | {"tests/test_adder.py": more})
    cites = {
        "F1": {"notes": "See tests/test_adder.py::test_no_items."},
        "F2": {"evidence": "test_rebate.py passes"},
    }
    repo.commit(listing("F1 F2 F3", **cites))
    assert proposals(repo) == {
        "F1": ["tests/test_adder.py::test_no_items"],
        "F2": ["tests/test_rebate.py::test_hundred"],
    }


def test_a_file_that_several_entries_cite_is_a_guess_for_those_that_no_title_fits(repo):
    more = ADDING["tests/test_adder.py"] + "\n\ndef test_sum_of_prices():\n    assert adder.run([]) == 0\n"
    repo.commit(ADDING | {"tests/test_adder.py": more})
    cites = {name: {"notes": "tests/test_adder.py covers it"} for name in ("F1", "F2")}
    repo.commit(listing("F1 F2 F3", **cites) | POLICY | USUAL)
    assert proposals(repo) == {
        "F1": ["tests/test_adder.py::test_sum_of_prices"],
        "F2": ["tests/test_adder.py::test_two_items"],
    }
    assert "It holds, if these are its tests (1)\n  F2" in invoke(repo, "adopt").output


@pytest.mark.parametrize("note", ["Covered by test_hundred.", "tests\\test_rebate.py"])
def test_other_ways_to_cite(repo, note):
    repo.commit(ADDING | REBATE)
    repo.commit(listing("F1 F2", F2={"notes": note}))
    assert proposals(repo) == {"F2": ["tests/test_rebate.py::test_hundred"]}


@pytest.mark.slow
def test_a_requirement_is_proven_by_the_tests_that_its_tasks_cite(repo):
    spec = "# Cart\n\n## Requirements\n\n- **FR-001**: System MUST sum.\n- **FR-002**: System MUST track.\n"
    tasks = "# Tasks\n\n- [x] T001 Test FR-001 in tests/test_adder.py\n- [x] T002 Build FR-002\n"
    repo.commit({"specs/001-cart/spec.md": spec, "specs/001-cart/tasks.md": tasks} | ADDING | USUAL)
    repo.commit({"enforcer.toml": f"[contracts]\nspec_tools = true\n[verify]\n{SUITE}\n"})
    screen = Screen(repo, "enforcer", "adopt").answer("untick", "", ASKED, "rl", ASKED, "a")
    assert screen.finish() == 0 and "Accepted 1 and reopened 0" in screen.text
    assert "1 of 2 proven" in invoke(repo, "next").output


def test_words_find_tests_where_history_cannot_and_an_open_entry_gets_none(repo):
    tests = "".join(
        f"def test_{name}():\n    assert f({name!r})\n\n"
        for name in ("free_shipping", "gift_wrapping", "config_loads")
    )
    repo.write(listing("F3 F6") | {"tests/test_shop.py": tests})
    assert proposals(repo) == {"F3": ["tests/test_shop.py::test_free_shipping"]}


def test_users_text_cannot_drive_the_terminal(repo):
    repo.commit(listing("F1", {"F1": "Sum \x1b[2J it"}))
    assert "\x1b" not in repo.enforcer("adopt", "--list").stdout


def test_no_list_is_explained(repo):
    repo.commit(ADDING)
    with pytest.raises(EnforcerError, match="No contract found"):
        invoke(repo, "adopt")


@pytest.mark.slow
def test_a_few_of_many_tests_settle_a_pass_and_the_rest_still_can(repo, tmp_path):
    log = tmp_path / "ran.txt"
    hook = f"def pytest_runtest_call(item):\n    open({str(log)!r}, 'a').write(item.name + '\\n')\n"
    many = "".join(f"def test_sum_{n}():\n    assert adder.run([{n}]) == {n}\n" for n in range(120))
    weak = "".join(f"def test_weak_{n}():\n    assert rebate.run\n" for n in range(3))
    repo.commit(listing("") | USUAL | {"conftest.py": hook})
    repo.commit(listing("F1") | ADDING | {"tests/test_adder.py": f"import adder\n{many}"})
    repo.commit(listing("F1 F2") | REBATE | {"tests/test_rebate.py": weak + REBATE["tests/test_rebate.py"]})
    repo.commit(POLICY)
    assert "2 unproven passes: 2 holding." in invoke(repo, "adopt").output
    assert log.read_text().split().count("test_sum_119") == 1


@pytest.mark.parametrize(
    ("cases", "outcome"), [((), "unserved"), ((ReportedTest("a.js", ("a",), "passed"),), "unjudged")]
)
def test_playwrights_server_excuses_only_the_tests_that_did_not_run(cases, outcome):
    detail = (
        "its report shows an error outside any test (Error: Timed out waiting 30000ms from config.webServer.)"
    )
    assert Decision(RunResult(False, detail, judged=False), cases=cases).outcome == outcome
