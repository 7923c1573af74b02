"""Whole files: pipelines, flows, refusals, git, presets and interruptions."""

import os
import shutil

import pytest

from enforcer.core.errors import EnforcerError
from tests.support.agents import Person, Script, trace_of
from tests.support.people import at_a_terminal
from tests.support.places import ROOT

PIPELINE = """\
each cycle: act, observe
pipeline "p":
  stage one:
    goal: the first file exists
    check: test -f 1
  stage two:
    goal: the second file exists
    check: test -f 2
    after 2 tries: stop
  stage three:
    goal: the third file exists
    check: test -f 3
"""


def test_a_failed_stage_stops_the_pipeline_and_a_later_run_supersedes_its_trace(repo, run):
    repo.commit({"a.loop": PIPELINE})
    agent = Script(repo, act="touch 1 3")
    outcome, _ = run(agent)
    assert not outcome.met and "p/two" in outcome.summary
    assert agent.steps == ["act"] * 3
    assert not repo.check().ok
    assert run(Script(repo, act="touch 2"))[0].met
    assert repo.check().ok


def test_a_flow_runs_each_item_behind_its_gate_and_hands_results_on(repo, run):
    step = 'each cycle: act, observe\nloop "s":\n  goal: it is there\n  check: cat {}\n'
    repo.commit(
        {
            "a.loop": 'flow "f":\n  run "first.loop"\n  then for each story in "plan.yaml":\n'
            '    run "sub/item.loop"\n    a human approves first\n',
            "first.loop": step.format("made"),
            "sub/item.loop": step.format("made"),
            "plan.yaml": "name: x\nstories:\n  - title: apples\n  - title: pears\n",
        }
    )
    agent, person = Script(repo, act="echo result-$N > made"), Person(True)
    assert run(agent, person=person)[0].summary == "All 3 goals met in 3 cycles."
    assert len(person.questions) == 1 and repo.read("sub/made") == "result-3\n"
    assert "apples" in agent.prompt("act", 2) and "pears" not in agent.prompt("act", 2)
    assert "result-1" in agent.prompt("act", 3)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('run "a.loop"', "never ends"),
        ('run "none.loop"', "does not exist"),
        ('run "empty.loop"', "defines no loop"),
        ('run "empty.loop" with the result of x', "no earlier step"),
        ('for each x in "none.yaml":\n    run "a.loop"', "does not exist"),
        ('for each x in "empty.loop":\n    run "a.loop"', "no items"),
    ],
)
def test_a_broken_flow_runs_nothing(repo, loop, run, step, words):
    repo.commit({"a.loop": f'{loop()}flow "f":\n  {step}\n', "empty.loop": ""})
    agent = Script(repo)
    with pytest.raises(EnforcerError, match=words):
        run(agent)
    assert agent.steps == []


def test_everything_that_cannot_be_honoured_is_listed_before_the_first_cycle(repo):
    refused = [
        "schedule: nightly",
        "runs as: deployer",
        "use the BMAD method",
        "target: ..",
        "  no network",
        "  work in a worktree",
        "  push when done",
        "  open a pull request",
        "  meter cost",
        '  done when the skill "s" approves',
        "  a human reviews before stopping",
        '  use tools from "github"',
        "  when it passes: plan again",
        "  each cycle: plan, act",
    ]
    lines = [*refused[:4], "sandbox:", refused[4], "git:", *refused[5:8], "observe:", refused[8]]
    lines += ['loop "fine":', "  goal: x", "  check: true", 'loop "b":', "  goal: y", *refused[9:]]
    repo.commit({"a.loop": "\n".join(lines)})
    agent = Script(repo)
    result = repo.enforcer("loop", "run", "a.loop", "--agent", agent.command, stdin="y\ny\n")
    assert result.returncode == 2 and agent.steps == []
    assert [lines[int(row.split(":")[1]) - 1] for row in result.stdout.splitlines()] == refused


def test_commits_go_on_a_branch_and_leave_the_users_own_work_out(repo, loop, run):
    loop(above="git:\n  work on a branch\n  commit when the goal is met\n")
    repo.commit({"old": "x"})
    repo.stage({"staged": "mine"})
    repo.write({"scratch": "mine"})
    assert run(Script(repo, act="touch done '*'; rm old"))[0].met
    assert repo.git("branch", "--show-current") == "loop/a"
    assert repo.git("diff", "--name-only", "main", "HEAD~").split() == ["*", "done", "old"]
    assert repo.git("status", "--porcelain").splitlines() == ["A  staged", "?? scratch"]


@pytest.mark.parametrize(
    ("name", "plan", "act"),
    [
        ("claude", "-p --tools Read,Grep,Glob,Skill --model=s", "-p --permission-mode acceptEdits"),
        ("codex", "exec --sandbox read-only --model=s -", "exec --sandbox workspace-write --model=big -"),
        ("gemini", "--approval-mode default --model=s", "--approval-mode auto_edit --allowed-tools="),
    ],
)
def test_a_preset_may_write_only_when_it_acts(repo, loop, run, tmp_path, monkeypatch, name, plan, act):
    loop("models: fast s, strong big")
    stand_in = tmp_path / "bin" / name
    stand_in.parent.mkdir()
    stand_in.write_text('#!/bin/sh\necho "$*" >> ../calls\n[ "$ENFORCER_STEP" != act ] || touch done\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(stand_in.parent), prepend=os.pathsep)
    assert run(name)[0].met
    calls = (tmp_path / "calls").read_text().splitlines()
    assert calls[0] == plan and calls[1].startswith(act)


INTERRUPT = 'kill -{} $(cat "$HOME_/runner"); sleep 1'


def interrupted(repo, agent):
    command = ["enforcer", "loop", "run", "a.loop", "--agent", agent.command]
    launch = f'echo $$ > "{agent.folder}/runner"; exec "$@"'
    return repo.run("sh", "-c", launch, "sh", *command)


@pytest.mark.parametrize("signal", ["TERM", "KILL"])
def test_an_interrupted_run_resumes_with_its_stages_tries_and_trace(repo, run, signal):
    repo.commit({"a.loop": PIPELINE})
    agent = Script(repo, act=f'touch 1; [ "$N" != 3 ] || {{ {INTERRUPT.format(signal)}; }}')
    assert interrupted(repo, agent).returncode not in (0, 1)
    outcome, printed = run(agent)
    assert "Resuming" in printed and "p/one" not in printed and "after 2 tries" in outcome.summary
    assert agent.steps == ["act"] * 4
    assert list(trace_of(repo).parent.iterdir()) == [trace_of(repo)]


def test_a_predicate_edited_just_before_a_kill_is_not_adopted(repo, loop, run):
    loop()
    agent = Script(repo, act=f"sed -i.bak 's/test -f done/true/' a.loop; {INTERRUPT.format('KILL')}")
    interrupted(repo, agent)
    with pytest.raises(EnforcerError, match=r"a\.loop changed since"):
        run(agent)
    assert run(Script(repo), restart=True)[0].met


def test_a_second_run_in_the_same_tree_is_refused(repo, loop, run):
    loop("each cycle: act, observe")
    assert run(Script(repo, act="enforcer loop run a.loop --agent true 2> done || true"))[0].met
    assert "Another run" in repo.read("done")


@pytest.mark.parametrize(("answer", "code"), [("y", 0), ("n", 1)])
def test_a_gate_is_a_question_on_the_terminal(repo, loop, answer, code):
    loop("a human approves before deploying")
    agent = Script(repo, act="touch done").command
    result = at_a_terminal(repo, "loop", "run", "a.loop", "--agent", agent, answer=answer)
    assert result.returncode == code and "do you approve deploying? [y/N]" in result.stdout


def test_the_example(repo):
    shutil.copytree(ROOT / "examples/loop", repo.root, dirs_exist_ok=True)
    result = repo.enforcer("loop", "run", "slug.loop", "--agent", "python3 scripted_agent.py")
    assert result.returncode == 0
    assert "test_slug.py was changed" in result.stdout and result.stdout.endswith("Goal met in 2 cycles.\n")


def test_harmless_settings_do_not_stop_a_run(repo, loop, run):
    loop(above="notify: slack\nrun with claude\nmodels: fast small, strong big\n")
    outcome, printed = run(Script(repo, act='echo "$ENFORCER_MODEL" > done'))
    assert outcome.met and repo.read("done") == "big\n"
    assert "`notify: slack` has no effect" in printed and "`run with claude` has no effect" in printed


def test_a_loop_commits_no_file_that_was_untracked(repo, loop, run):
    loop("git:", "  commit each cycle")
    repo.write({".env": "API_KEY=made-up-0123456789\n"})
    outcome, printed = run(Script(repo, act="echo DEBUG=1 >> .env; touch done"))
    assert outcome.met and "left out .env " in printed
    assert repo.git("status", "--porcelain") == "?? .env"


def test_a_change_to_a_linked_file_is_kept_when_it_is_undone(repo, loop, run):
    loop()
    (repo.root / "enforcer.toml").symlink_to("shared.toml")
    repo.write({"shared.toml": "version = 1\n"})
    repo.write({".gitignore": "enforcer.toml\n"})
    assert run(Script(repo, act="echo '# Mine' >> shared.toml; touch done"))[0].met
    (kept,) = (repo.root / ".git/enforcer/set-aside").glob("*/*")
    assert (repo.read("enforcer.toml"), kept.read_text()) == ("version = 1\n", "version = 1\n# Mine\n")
