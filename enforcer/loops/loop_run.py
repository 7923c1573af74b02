"""`enforcer loop run`: every loop, stage and flow step of a file, in order."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from enforcer.check.configuration import open_working_tree
from enforcer.contracts.dialects.looplang.model import REVIEW_GATE
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.masking import mask
from enforcer.core.paths import CONFIG_PATH
from enforcer.core.text import counted, one_line
from enforcer.evidence.inventory import TEST_CODE, Inventory
from enforcer.evidence.selection import Selection
from enforcer.loops import engine
from enforcer.loops.agent import clipped_reply
from enforcer.loops.engine import CheckResult, Engine, Steps
from enforcer.loops.files import read_text, shown
from enforcer.loops.session import FileGuard, LoopResult, Session, Setup, open_session
from enforcer.loops.tasks import LoopTask, Means, Schedule, idle_lines, refusals
from enforcer.loops.workspace import require_identity


def run_loops(setup: Setup, path: Path) -> LoopResult:
    repository, schedule = setup.repository, Schedule(path)
    tasks = schedule.tasks
    means = Means(repository.root, setup.person is not None)
    if refused := refusals(tasks, means):
        for refusal in refused:
            setup.say(f"{refusal.path}:{refusal.line}: {refusal.reason}")
        raise EnforcerError(
            f"Nothing was run: {counted(len(refused), 'line')} cannot be honoured.",
            "Give the run what is missing, or have a person change the loop file.",
        )
    branch = _branch(repository, tasks, path)
    _, config = open_working_tree(repository)
    index = Inventory(working_snapshot(setup.repository))
    fixed = {
        *schedule.sources,
        repository.root / CONFIG_PATH,
        *(file for task in tasks for file in _fixed(task, index)),
    }
    goal = "; ".join(dict.fromkeys(task.loop.goal.value for task in tasks))
    if commits := any(map(_commits, tasks)):
        require_identity(repository)
    with open_session(setup, config, path.resolve(), goal, FileGuard(repository, fixed)) as session:
        if branch:
            repository.run("switch", "--quiet", "--create", branch)
            setup.say(f"Working on the new branch {branch}.")
        if commits:
            session.announce_commits()
        for line in idle_lines(tasks):
            setup.say(line)
        if any(task.loop.parallel for task in tasks):
            setup.say("Parallel stages share one working tree, so they run one after another.")
        outcome = _run_all(session, tasks)
        session.close(outcome, commits)
    return outcome


def _run_all(session: Session, tasks: Sequence[LoopTask]) -> LoopResult:
    for task in tasks:
        session.trace.sub(task.id, task.loop.goal.value)
    for number, task in enumerate(tasks, 1):
        if task.id in session.state.finished:
            continue
        place = f"[{number}/{len(tasks)}] " if len(tasks) > 1 else ""
        folder = "" if task.folder == Path.cwd() else f" (in {shown(task.folder)})"
        session.setup.say(f"{place}Goal: {task.loop.goal.value}{folder}")
        outcome = _run_one(session, task)
        if not outcome.met:
            return outcome._replace(summary=f"Goal not met: {task.title}. {outcome.summary}")
        session.trace.verify(task.id, True, one_line(outcome.summary.partition("\n")[0], 300))
        if _commits(task):
            session.commit(one_line(task.title, 72))
        session.save(finished=session.state.finished | {task.id: f"{task.title}: {outcome.summary}"})
    met = "Goal met" if len(tasks) == 1 else f"All {len(tasks)} goals met"
    return LoopResult(True, f"{met} in {counted(session.state.cycles, 'cycle')}.")


def _run_one(session: Session, task: LoopTask) -> LoopResult:
    loop, steps = task.loop, Steps(session, task, {})
    if not task.folder.is_dir():
        return LoopResult(False, f"Its folder, {shown(task.folder)}, does not exist.", paused=True)
    memory = task.folder / name if (name := loop.settings.get("remember in")) else None
    steps.context = {
        "Item": task.brief,
        "Results so far": clipped_reply("\n".join(session.state.finished[id] for id in task.follows)),
        "Lessons of earlier runs": clipped_reply(read_text(memory)) if memory and memory.is_file() else "",
    }

    def look() -> CheckResult:
        if loop.predicates:
            return engine.observe(session, loop.predicates, task.folder)
        if loop.has_gate(REVIEW_GATE):
            return CheckResult(True, "there is no `done when`")
        return CheckResult(steps.plan_approved, "the plan is the result, once a person approves it")

    outcome = Engine(steps, look, session.setup.max_cycles).pursue()
    if memory and not outcome.paused:
        _remember(memory, task, outcome, session.state.current.advice)
    if outcome.met:
        for rule in loop.transitions:
            if rule.on == "pass" and rule.actions[0].detail:
                steps.show("warning", rule.actions[0].detail)
    return outcome


def _remember(memory: Path, task: LoopTask, outcome: LoopResult, lesson: str) -> None:
    source = decode(memory.read_bytes() if memory.is_file() else b"")
    lines = ["", f"## {time.strftime('%Y-%m-%d')}: goal {'met' if outcome.met else 'not met'}"]
    lines += [f"- goal: {task.loop.goal.value}", f"- outcome: {one_line(outcome.summary, 300)}"]
    lines += [f"- lesson: {one_line(lesson, 1000)}"] if lesson else []
    write_atomically(memory, source.encode(source.text + source.newline.join([*map(mask, lines), ""])))


def _commits(task: LoopTask) -> bool:
    return task.loop.settings.get("git commit", "never") != "never"


def _from_the_root(file: Path, index: Inventory) -> str:
    return Path(os.path.relpath(file, index.snapshot.repository.root)).as_posix()


def _fixed(task: LoopTask, index: Inventory) -> Iterator[Path]:
    """The files that a task may not change: the tests that its checks name, and its reference."""
    loop = task.loop
    checks = [
        check
        for check in (*loop.predicates, *(hook.predicate for hook in loop.hooks))
        if check.kind != "human"
    ]
    names = loop.listed("knowledge")
    for check in checks:
        named = (place.path for place in Selection(engine.command_of(check)).places)
        names += (
            name for name in named if index.role(_from_the_root(task.folder / name, index)) in TEST_CODE
        )
    # Some of these are prose, too long for a file name, which `Path.is_file` takes as an error.
    return (task.folder / name for name in names if os.path.isfile(task.folder / name))  # noqa: PTH113


def _branch(repository: Repository, tasks: Sequence[LoopTask], path: Path) -> str | None:
    """The branch that is to be made, if the file asks for one and we are not on it."""
    settings = [task.loop.settings for task in tasks if task.loop.settings.get("git work") == "branch"]
    default = "loop/" + ("-".join(re.findall(r"\w+", path.stem.lower())) or "run")
    names = sorted({setting.get("git branch") for setting in settings} - {""}) or [default]
    if len(names) > 1:
        raise EnforcerError(f"One run cannot work on both {names[0]} and {names[1]}.", "Name one branch.")
    if not settings or repository.branch == names[0]:
        return None
    if repository.ask("check-ref-format", "--branch", names[0]) != names[0]:
        raise EnforcerError(f"{names[0]} is not a valid branch name.", "Correct the `work on a branch` line.")
    if repository.resolve(f"refs/heads/{names[0]}"):
        raise EnforcerError(
            f"The loop is to work on the branch {names[0]}, which already exists.",
            "Switch to that branch, or rename it, and run again.",
        )
    return names[0]
