"""One run: its lock, its saved state, its trace, and the files that it guards."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from filelock import FileLock, Timeout

from enforcer.core.config import Config
from enforcer.core.documents.stored import Stored
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_atomically, write_inside
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import against_working_tree
from enforcer.core.paths import is_trace, state_folder
from enforcer.core.signals import interruptible
from enforcer.core.text import counted, listed, slug
from enforcer.evidence.checks import Check, Source, check_from
from enforcer.loops import workspace
from enforcer.loops.agent import AgentProgram
from enforcer.loops.files import shown
from enforcer.loops.workspace import held_back, is_among, samples, untracked_paths
from enforcer.traces import TraceWriter, new_trace_path
from enforcer.traces.lines import promised
from enforcer.traces.records import MET, record_observed

START_AFRESH = "Run again with --restart to start afresh; the work so far stays."


# What an interrupted run needs in order to go on. It is kept in the git directory.


@dataclass(frozen=True, kw_only=True)
class Progress(Stored):
    """How far the current loop or criterion has come."""

    task: str = ""
    tries: int = 0
    failure: str = ""
    advice: str = ""


@dataclass(frozen=True, kw_only=True)
class Start(Stored):
    """The contract when `enforcer run` began. Criteria go by the names of their receipts."""

    commit: str  # of the working tree
    # The untracked files that the commit leaves out, each with its hash.
    left_out: dict[str, str]
    checks: dict[str, tuple[dict[str, Any], Source]]
    passing: frozenset[str]
    proven: frozenset[str]

    def check(self, name: str) -> Check | None:
        return check_from(*self.checks[name]) if name in self.checks else None


@dataclass(frozen=True, kw_only=True)
class RunState(Stored):
    version: Literal[1] = 1
    trace: str
    # The user's uncommitted files at the start, and the guarded files, each with a hash or, if absent, nothing.
    dirty: dict[str, str]
    guarded: dict[str, str]
    # What git did not track at the start (see `untracked.samples`), and when the run last looked.
    untracked: dict[str, list[str]]
    last_untracked: list[str] = field(default_factory=list)
    start: Start | None = None
    # The result of each task that is done.
    finished: dict[str, str] = field(default_factory=dict)
    current: Progress = field(default_factory=Progress)
    cycles: int = 0


class Original(NamedTuple):
    content: bytes
    mode: int
    location: Path  # where the path leads, through any links


def read_original(path: Path) -> Original | None:
    try:
        return Original(path.read_bytes(), path.stat().st_mode, path.resolve()) if path.is_file() else None
    except OSError:
        return None


def _same(first: Original | None, second: Original | None) -> bool:
    return (first and (first.content, first.location)) == (second and (second.content, second.location))


class FileGuard:
    """Keeps files as they were when the run began, from copies in memory.

    Nothing may be added to a `closed` folder.
    """

    def __init__(self, repository: Repository, files: Iterable[Path], closed: Iterable[Path] = ()) -> None:
        self._repository = repository
        self.closed = tuple(closed)
        self.originals = {path: read_original(path) for path in sorted({*files, *self._enclosed()})}

    def _enclosed(self) -> list[Path]:
        return [path for folder in self.closed for path in folder.rglob("*") if not path.is_dir()]

    def restore(self) -> list[str]:
        """Put back whatever changed, and say what that was."""
        wanted = dict.fromkeys(self._enclosed()) | self.originals
        return [
            self.put_back(path, original)
            for path, original in wanted.items()
            if not _same(read_original(path), original)
        ]

    def put_back(self, path: Path, original: Original | None) -> str:
        kept = ""
        if os.path.lexists(path):
            copy = state_folder(self._repository.git_dir) / "set-aside" / os.urandom(4).hex() / path.name
            copy.parent.mkdir(parents=True)
            # Behind a link that still holds, it is the target that changed.
            is_in_place = original and path.exists() and path.resolve() == original.location
            shutil.move(path.resolve() if is_in_place else path, copy)
            kept = f" The changed version is kept as {shown(copy)}."
        if original is None:
            return f"{shown(path)} was added, and has been taken away.{kept}"
        write_atomically(original.location, original.content)
        original.location.chmod(original.mode)
        if not os.path.lexists(path):
            path.symlink_to(original.location)
        return f"{shown(path)} was changed, and has been restored.{kept}"


class Person(Protocol):
    def confirm(self, question: str) -> bool: ...

    def answer(self, question: str) -> str: ...


class Setup(NamedTuple):
    repository: Repository
    agent: AgentProgram
    max_cycles: int
    restart: bool
    say: Callable[[str], None]
    person: Person | None


class LoopResult(NamedTuple):
    met: bool
    summary: str
    # The run stopped for a reason outside the work, so the same command goes on from here.
    paused: bool = False


@dataclass
class Session:
    setup: Setup
    config: Config
    folder: Path
    state: RunState
    guard: FileGuard
    trace: TraceWriter
    # What Enforcer undid. The agent is told in its prompts, up to the next one that lets it act.
    notes: list[str] = field(default_factory=list)
    # Further repairs, after the guard's. It gives a note for each.
    mend: Callable[[], list[str]] = list
    resumed: bool = False
    # The files that a commit has left out, and said so.
    named: set[str] = field(default_factory=set)

    def save(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        write_atomically(self.folder / "state.json", self.state.dump())

    def note(self, text: str) -> None:
        self.setup.say(f"  {'restored':<9}{text}")
        self.notes.append(text)

    def restore(self) -> None:
        for text in (*self.guard.restore(), *self.mend()):
            self.note(text)
        self._see_untracked()

    def _see_untracked(self) -> None:
        """A resumed run takes any other untracked file for the user's."""
        self.save(last_untracked=untracked_paths(self.setup.repository))

    def keep_log(self, step: str, text: str) -> Path:
        logs = self.folder / "logs"
        path = logs / f"{len(list(logs.glob('*.log'))) + 1:04}-{step}.log"
        write_atomically(path, text.encode(errors="replace"))
        return path

    def commit(self, message: str, with_trace: bool = False) -> None:
        # A resumed run finds its own unfinished trace in the working tree.
        unfinished = "" if with_trace else self.state.trace
        changed = [
            path
            for path, blob in workspace.mark(self.setup.repository).dirty.items()
            if self.state.dirty.get(path) != blob or (with_trace and self._supersedes(path))
        ]
        held = self._hold_back(changed)
        paths = sorted(set(changed) - {*held, unfinished})
        if made := workspace.commit(self.setup.repository, paths, message):
            self.setup.say(f"  {'commit':<9}{made[:7]} {message}")

    def _hold_back(self, changed: list[str]) -> list[str]:
        repository = self.setup.repository
        head = against_working_tree(repository, repository.resolve("HEAD")).base
        held = held_back(head, changed, self.state.untracked)
        # What the agent staged would go into the user's next commit.
        workspace.unstage_new(
            repository, [path for path in {*held, *self.state.untracked} if path not in head]
        )
        for path in sorted(set(held) - self.named):
            why = "was" if is_among(path, self.state.untracked) else "repeats a file that was"
            self.setup.say(
                f"  {'left out':<9}{path} {why} untracked when the run began. Commit it yourself if it belongs."
            )
        self.named.update(held)
        return held

    def _supersedes(self, path: str) -> bool:
        """Whether this run replaces an earlier trace. If so, both are committed together to keep their order."""
        file = self.setup.repository.root / path
        if not (is_trace(path) and file.is_file()):
            return False
        return promised(file.read_bytes()) == promised(self.trace.path.read_bytes())

    def announce_commits(self) -> None:
        own = sorted(path for path in self.state.dirty if not self._supersedes(path))
        if new := [path for path in own if is_among(path, self.state.untracked)]:
            files = counted(len(new), "untracked file stays", "untracked files stay")
            self.setup.say(f"{files} out of the commits: {listed(new)}.")
        if edited := sorted(set(own).difference(new)):
            files = counted(len(edited), "uncommitted file stays", "uncommitted files stay")
            self.setup.say(f"{files} out of the commits, unless the run changes them: {listed(edited)}.")

    def publish_trace(self) -> None:
        """Moves the trace out of the git folder, where it waits because half a trace would fail the gates."""
        repository = self.setup.repository
        write_inside(repository.root, self.state.trace, self.trace.path.read_bytes())
        record_observed(repository.git_dir, self.trace.path)

    def close(self, outcome: LoopResult, commit: bool) -> None:
        self.trace.result({MET: outcome.met})
        self.publish_trace()
        if commit and outcome.met:
            self.commit("Record the trace of the run", with_trace=True)
        if outcome.paused:
            self._see_untracked()
        else:
            (self.folder / "state.json").unlink(missing_ok=True)
        standing = "" if outcome.met else " (commit it: it fails CI until a later run meets the goal)"
        self.setup.say(f"Trace: {shown(self.setup.repository.root / self.state.trace)}{standing}")


@contextmanager
def open_session(
    setup: Setup, config: Config, subject: Path, goal: str, guard: FileGuard
) -> Iterator[Session]:
    """Goes on with the interrupted run over `subject`, if there is one."""
    repository = setup.repository
    runs = state_folder(repository.git_dir) / "runs"
    folder = runs / slug(_name(repository, subject))
    with _only_run(runs), interruptible():
        state = None if setup.restart else _load(folder / "state.json")
        resumed = state is not None
        if state:
            guard = FileGuard(repository, (repository.root / name for name in state.guarded), guard.closed)
            now = _hashes(repository, guard)
            if changed := [name for name, digest in now.items() if state.guarded.get(name) != digest]:
                raise changed_meanwhile(changed)
            since = samples(repository, but=state.last_untracked)
            state = replace(state, untracked=since | state.untracked)
            setup.say(f"Resuming the run that stopped after {counted(state.cycles, 'cycle')}.")
        else:
            shutil.rmtree(folder, ignore_errors=True)
            trace = new_trace_path(repository.root, subject.stem).relative_to(repository.root).as_posix()
            dirty = dict(workspace.mark(repository).dirty)
            state = RunState(
                trace=trace,
                dirty=dirty,
                guarded=_hashes(repository, guard),
                untracked=samples(repository),
            )
        writer = TraceWriter(folder / "run.trace", goal, {MET: True})
        session = Session(setup, config, folder, state, guard, writer, resumed=resumed)
        session.save()
        try:
            yield session
        except BaseException:
            session.restore()
            session.publish_trace()
            raise


@contextmanager
def _only_run(runs: Path) -> Iterator[None]:
    runs.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(runs / "lock").acquire(blocking=False)
    except Timeout:
        raise EnforcerError(
            "Another run is at work in this working tree.",
            "Wait for it, or run in a `git worktree` of your own.",
        ) from None
    with held:
        yield


def _name(repository: Repository, path: Path) -> str:
    return (path.relative_to(repository.root) if path.is_relative_to(repository.root) else path).as_posix()


def _hashes(repository: Repository, guard: FileGuard) -> dict[str, str]:
    return {
        _name(repository, path): hashlib.sha256(original.content).hexdigest() if original else ""
        for path, original in guard.originals.items()
    }


def _load(saved: Path) -> RunState | None:
    try:
        return RunState.load(saved.read_bytes()) if saved.is_file() else None
    except DocumentError as error:
        raise EnforcerError(f"Cannot resume from {shown(saved)}: {error.problem}.", START_AFRESH) from error


def changed_meanwhile(paths: list[str]) -> EnforcerError:
    """The error for guarded files that changed between two runs. Only the user knows who changed them."""
    return EnforcerError(
        f"{listed(paths)} changed since the interrupted run started, so it cannot go on.",
        f"If the agent made that change, undo it. If you did: {START_AFRESH}",
    )
