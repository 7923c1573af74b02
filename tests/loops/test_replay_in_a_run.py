"""`enforcer run` under the default policy, where only a replay verifies a pass."""

import shlex

import pytest

from enforcer.loops.contract_run import run_contract
from tests.support import shop
from tests.support.agents import Script, drive
from tests.support.repo import PASSING_LOG, feature
from tests.support.shop import COUPON, SHOP, TESTS, TOTAL, module
from tests.support.verifying import LIST

pytestmark = pytest.mark.slow

HOLLOW = "\n\ndef test_cart_2_exists():\n    assert shop.coupon\n"
BROKEN = SHOP.replace("// 10", "// 5")
REFUSED = "## Replay refused its pass"


def writes(path, text):
    return f"mkdir -p tests; printf %s {shlex.quote(text)} > {path}"


def run(repo, agent, commit=False, **options):
    return drive(
        repo, lambda setup: run_contract(setup, None, commit=commit, agent_checks=False), agent, **options
    )


@pytest.mark.parametrize("is_known", [True, False])
def test_a_regression_is_taken_up_whether_done_or_the_run_finds_it(repo, is_known):
    shop.start(repo)
    shop.prove(repo)
    repo.commit({"shop.py": BROKEN})
    if is_known:
        assert repo.enforcer("done").returncode == 1
    agent = Script(repo, act=writes("shop.py", SHOP))
    outcome, printed = run(repo, agent)
    assert outcome.summary == "all 2/2 verified" and agent.steps == ["plan", "act"]
    assert "verification-failed" in agent.prompt("act").partition(REFUSED)[2]
    assert printed.count("Replaying") == (1 if is_known else 2) and "verified" not in printed


@pytest.mark.parametrize("after_done", [True, False])
def test_a_self_reported_pass_gains_a_test(repo, after_done):
    shop.start(repo, {LIST: [feature("cart-1")]})
    repo.commit({LIST: [feature("cart-1", passes=True)], "evidence/cart-1.txt": PASSING_LOG, "shop.py": SHOP})
    if after_done:
        assert repo.enforcer("done").returncode == 1
    agent = Script(repo, act=writes(TESTS, module(TOTAL)))
    assert run(repo, agent)[0].summary == "all 1/1 verified" and agent.steps == ["plan", "act"]
    assert "has no test yet" in agent.prompt("act")


def test_a_shallow_pass_goes_back_to_the_agent(repo):
    shop.start(repo, {TESTS: module(TOTAL, HOLLOW)})
    better = writes(TESTS, module(TOTAL, HOLLOW, COUPON))
    agent = Script(repo, act=f'{writes("shop.py", SHOP)}; [ "$N" != 3 ] || {{ {better}; }}')
    outcome, printed = run(repo, agent, commit=True)
    assert outcome.summary == "all 2/2 verified" and agent.steps.count("act") == 3
    assert "verification-shallow" in agent.prompt("act", 3).partition(REFUSED)[2]
    assert "verified" not in printed and repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("reply", "cycles", "tries"),
    [("true", 2, 2), ("true", 4, 4), ('enforcer ask cart-2 --reason "Too hard"', 9, 3)],
    ids=["no cycle left", "idle", "asks"],
)
def test_a_shallow_pass_that_stays_so_fails_the_run(repo, reply, cycles, tries):
    shop.start(repo, {TESTS: module(TOTAL, HOLLOW)})
    agent = Script(repo, act=f'{writes("shop.py", SHOP)}; [ "$N" -lt 3 ] || {reply}')
    outcome, printed = run(repo, agent, max_cycles=cycles)
    assert (
        not outcome.met and "verification-shallow" in outcome.summary and "not done: 1/2" in outcome.summary
    )
    assert agent.steps.count("act") == tries and printed.count("Replaying") == (2 if "ask" in reply else 1)
    assert "verification-shallow" in repo.enforcer("status").stdout


def test_the_project_wide_check_waits_until_the_agent_has_written_a_test(repo, tmp_path):
    runs = tmp_path / "runs"
    shop.start(repo, {LIST: [feature("cart-1")]}, verify=f'{shop.SUITE}\nrun = "echo >> {runs}"')
    agent = Script(
        repo, act=f'{writes("shop.py", SHOP)}; [ "$N" = 1 ] || {{ {writes(TESTS, module(TOTAL))}; }}'
    )
    outcome, printed = run(repo, agent)
    assert "the agent is asked for a test" in printed and "has no test yet" in agent.prompt("act")
    assert outcome.summary == "all 1/1 verified" and agent.steps.count("act") == 2
    assert runs.read_text() == "\n" and printed.count("Replaying") == 1
