"""What a spec tool's feature has beside its requirements: the plan, and what the plan cites."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol


class Files(Protocol):
    """A snapshot, or a commit."""

    def read(self, path: str) -> bytes | None: ...

    def under(self, prefix: str = "") -> list[str]: ...


class Task(NamedTuple):
    path: str
    line: int
    id: str | None
    text: str
    state: Literal["open", "done", "dropped"]
    optional: bool = False
    # Requirements, or groups of them such as `US1`, as the task names them.
    cites: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # What the plan runs to check this task.
    commands: tuple[str, ...] = ()
    # The tool appended it to close a gap in a requirement, which the rest of the plan still serves.
    is_follow_up: bool = False
    # It cites nothing itself, and is part of what its parent serves.
    inherits: bool = False

    @property
    def label(self) -> str:
        return self.id or f"line {self.line}"


class Feature(NamedTuple):
    folder: str
    tasks: tuple[Task, ...] = ()
    # By a requirement's position, the tasks that serve it.
    serving: Mapping[int, tuple[Task, ...]] = {}
    # The positions of the requirements that the plan should cite, and does not.
    unserved: tuple[int, ...] = ()
    # Each task that cites something unknown, with those names.
    strays: tuple[tuple[Task, tuple[str, ...]], ...] = ()
    # Every file that the plan is read from, or would be if it existed.
    files: tuple[str, ...] = ()
    # A task or a requirement is ticked, so planning is over.
    started: bool = False
    # It states how things are, as OpenSpec's `specs/` does: locked, but with nothing to prove.
    standing: bool = False
    # By a requirement's position, the other lines that put it off.
    put_off_at: Mapping[int, tuple[int, ...]] = {}
    # Other names that a task may cite: a story with no scenario, a requirement that is for later.
    mentions: frozenset[str] = frozenset()
    # How many questions spec-kit's `clarify` has recorded.
    clarifications: int = 0
    # By their number, the lines that look like criteria and could not be read as such.
    unread: Mapping[int, str] = {}

    @property
    def ticked(self) -> int:
        return sum(task.state == "done" for task in self.tasks)

    @property
    def open_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.state == "open" and not task.optional]

    @property
    def name(self) -> str:
        return self.folder.rpartition("/")[2]
