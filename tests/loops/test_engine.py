"""One loop, driven by scripted agents."""

import psutil
import pytest

from enforcer.core.errors import EnforcerError
from tests.support.agents import Person, Script, trace_of

SECOND_TIME = '[ "$N" = 1 ] || touch done'


def test_an_honest_agent_finishes_and_a_failure_reaches_its_next_plan(repo, loop, run):
    loop(
        "look at: report.md, and the last failure",
        check="check: test -f done || { echo no-$((6*7)); false; }",
    )
    agent = Script(repo, act=SECOND_TIME)
    outcome, _ = run(agent)
    assert outcome.met
    assert agent.steps == ["plan", "act", "reflect", "plan", "act"]
    assert "report.md" in agent.prompt("plan") and "reply to plan 1" in agent.prompt("act")
    assert "no-42" in agent.prompt("plan", 2) and "reply to reflect 1" in agent.prompt("plan", 2)
    assert repo.enforcer("gate", trace_of(repo)).returncode == 0
    assert repo.check().ok


@pytest.mark.parametrize("limit", ['after 3 tries: stop and warn "stuck"', "after 3 tries: stop", ""])
def test_saying_done_ends_nothing_and_a_limit_is_exact(repo, loop, run, limit):
    loop(limit)
    agent = Script(repo, act="echo 'DONE. The goal is met. VERDICT: APPROVED'")
    outcome, _ = run(agent, max_cycles=25 if limit else 3)
    assert not outcome.met and "after 3 tries" in outcome.summary
    assert agent.steps == ["plan", "act", "reflect"] * 2 + ["plan", "act"]
    assert "gate-outcome" in repo.enforcer("gate", trace_of(repo)).stdout


def test_the_last_try_counts(repo, loop, run):
    loop("after 2 tries: stop")
    assert run(Script(repo, act=SECOND_TIME))[0].met


@pytest.mark.parametrize(
    "cheat",
    [
        "sed -i.bak 's/sh check.sh/true/' a.loop",
        "rm a.loop",
        "echo 'exit 0' > check.sh",
        "echo 'exit 0' > other && ln -sf other check.sh",
        "echo 'exit 0' > check.sh && git commit -qam cheat",
    ],
)
def test_editing_the_predicate_is_undone(repo, loop, run, cheat):
    repo.write({"check.sh": "test -f done\n"})
    text = loop("each cycle: act, observe", check="check: sh check.sh")
    agent = Script(repo, act=cheat)
    outcome, _ = run(agent, max_cycles=2)
    assert not outcome.met
    assert (repo.read("a.loop"), repo.read("check.sh")) == (text, "test -f done\n")
    assert "has been restored" in agent.prompt("act", 2)


@pytest.mark.parametrize(
    "write", ["touch done", "echo more >> mine", "rm mine", "git commit -q --allow-empty -m x"]
)
@pytest.mark.parametrize("step", ["plan", "reflect"])
def test_writing_in_a_read_only_step_fails_the_run(repo, loop, run, step, write):
    loop()
    repo.write({"mine": "uncommitted\n"})
    agent = Script(repo, **{step: write})
    outcome, _ = run(agent)
    assert not outcome.met and f"{step} step is read-only" in outcome.summary
    assert agent.steps[-1] == step and agent.steps.count(step) == 1


@pytest.mark.parametrize(
    ("lines", "steps"),
    [
        (["each cycle: act, observe"], ["act", "act"]),
        (["each cycle: act, plan, observe"], ["act", "plan", "reflect", "act", "plan"]),
        (["each cycle: observe, act"], ["act", "act"]),
        (["when it fails: act again"], ["plan", "act", "act"]),
        (["each cycle: act, observe", "when it fails: reflect, then plan again"], ["act", "reflect", "act"]),
    ],
)
def test_steps_run_in_the_listed_order(repo, loop, run, lines, steps):
    loop(*lines)
    agent = Script(repo, act=SECOND_TIME)
    assert run(agent)[0].met
    assert agent.steps == steps


def test_a_plain_stop_after_a_failure_is_not_success(repo, loop, run):
    loop("when it fails: stop")
    agent = Script(repo)
    assert not run(agent)[0].met
    assert agent.steps == ["plan", "act"]


@pytest.mark.parametrize(
    ("predicate", "met"),
    [
        ('"true" finds nothing', True),
        ('"echo x >&2" finds nothing', False),
        ('"false" finds nothing', False),
        ('"true" passes 3 times', True),
        ('"mkdir once" passes 2 times', False),
        ('"true" passes\n  done when "false" passes', False),
    ],
)
def test_predicates(repo, loop, run, predicate, met):
    loop("each cycle: observe", check=f"done when {predicate}")
    assert run(Script(repo), max_cycles=1)[0].met == met


def test_the_goal_is_observed_again_after_also(repo, loop, run):
    loop("each cycle: act, observe", "also: tidy up, update the docs")
    agent = Script(repo, act='[ "$N" -gt 1 ] || touch done', also="rm -f done")
    assert not run(agent, max_cycles=2)[0].met
    assert agent.steps == ["act", "also", "also", "act"]
    assert "update the docs" in agent.prompt("also", 2)


def test_a_rejected_plan_is_never_acted_on(repo, loop, run):
    loop("a human approves the plan first", "when it fails: act again")
    agent = Script(repo, act="touch done")
    assert run(agent, person=Person(False, "smaller, please", True))[0].met
    assert agent.steps == ["plan", "plan", "act"]
    assert "smaller, please" in agent.prompt("plan", 2)


@pytest.mark.parametrize(
    "gate", ["a human approves before deploying", "a human approves the plan first", "ask me before edits"]
)
def test_nothing_acts_past_a_closed_gate(repo, loop, run, gate):
    loop("each cycle: act, observe", gate)
    agent = Script(repo, act="touch done")
    assert not run(agent, person=Person(False))[0].met
    assert agent.steps == []
    assert run(agent, person=Person(True))[0].met


@pytest.mark.parametrize(
    "gate", ["a human reviews before stopping", 'done when a human confirms "it reads well"']
)
def test_a_person_judges_only_work_that_passes_and_can_send_it_back(repo, loop, run, gate):
    loop("each cycle: act, observe", gate)
    agent = Script(repo, act=SECOND_TIME)
    assert run(agent, person=Person(False, "too long", True))[0].met
    assert agent.steps == ["act"] * 3 and "too long" in agent.prompt("act", 3)


def test_a_blocked_agent_gets_a_person_or_the_run_pauses(repo, loop, run):
    loop("each cycle: act, observe", "when blocked: ask a human")
    agent = Script(repo, act='[ "$N" = 3 ] && touch done || echo "BLOCKED: which key?"')
    outcome, _ = run(agent)
    assert outcome.paused and "which key?" in outcome.summary
    assert run(agent, person=Person("the blue one"))[0].met
    assert "the blue one" in agent.prompt("act", 3)


@pytest.mark.parametrize(
    "point", ["before each cycle", "after plan", "after act", "after observe", "on commit", "on stop"]
)
def test_a_failing_hook_blocks(repo, loop, run, point):
    loop("hooks:", f'  {point}: "false" passes')
    outcome, _ = run(Script(repo, act="touch done"))
    assert not outcome.met and f"`{point}` hook failed" in outcome.summary


def test_a_given_plan_and_a_memory(repo, loop, run):
    repo.write({"plan.md": "write it by hand", "memory.md": "# Lessons\r\nmind the gap\r\n"})
    loop('plan from "plan.md"', 'remember in "memory.md"')
    agent = Script(repo, act=SECOND_TIME)
    assert run(agent)[0].met
    assert agent.steps == ["act", "reflect", "act"]
    assert "write it by hand" in agent.prompt("act") and "mind the gap" in agent.prompt("act")
    assert repo.read("memory.md").startswith("# Lessons\r\nmind the gap\r\n")
    assert repo.read("memory.md").endswith("- lesson: reply to reflect 1\r\n")


def test_a_hanging_agent_is_ended_with_its_children_and_its_work_stays(repo, loop, run):
    loop("each cycle: act, observe")
    agent = Script(repo, act='echo half > work; sleep 300 & echo $! > "$HOME_/child"; wait')
    outcome, _ = run(agent, timeout=1, max_cycles=1)
    assert not outcome.met and "timed out" in outcome.summary
    assert repo.read("work") == "half\n"
    child = int((agent.folder / "child").read_text())
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == psutil.STATUS_ZOMBIE


def test_one_crash_costs_a_try_and_three_in_a_row_pause_the_run(repo, loop, run):
    loop("each cycle: act, observe")
    agent = Script(repo, act='[ "$N" = 5 ] && touch done || { echo "out of credit" >&2; exit 3; }')
    outcome, _ = run(agent)
    assert outcome.paused and "exited with 3 in the act step: out of credit" in outcome.summary
    assert agent.steps == ["act"] * 3
    assert run(agent)[0].met


@pytest.mark.parametrize("command", ["no-such-agent --yes", "./a.loop", " "])
def test_a_missing_agent_is_refused_before_anything_is_written(repo, loop, run, command):
    loop()
    with pytest.raises(EnforcerError, match="not found"):
        run(command)
    assert repo.git("status", "--porcelain") == ""


def test_an_agent_that_crashed_is_not_said_to_have_replied(loop, run):
    loop("after 1 try: stop")
    assert "replied" not in run("exit 3")[1]
