"""What an agent's hook had to tell the person, kept because a headless run shows them nothing."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.scratch import state_folders, writable_state_folder

# A false claim to be done, damage left behind, or hooks that did not run.
Subject = Literal["claim", "damage", "hooks"]
_VERSION = 1
_FOLDER = "agent-hooks-warnings"


class AgentWarning(NamedTuple):
    time: str  # in UTC, to the minute
    agent: str
    subject: Subject
    # A sentence or two for the person, that names the agent.
    text: str

    def __str__(self) -> str:
        return f"{self.time}: {self.text}"


def _files(git_dir: Path, pattern: str) -> list[Path]:
    return [file for folder in state_folders(git_dir) for file in (folder / _FOLDER).glob(f"{pattern}.json")]


def keep_warning(git_dir: Path, agent: str, subject: Subject, text: str) -> None:
    """Replaces that agent's earlier warning on the subject."""
    warning = AgentWarning(datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"), agent, subject, text)
    content = json.dumps({"version": _VERSION, **warning._asdict()}).encode()
    with suppress(EnforcerError):
        write_atomically(writable_state_folder(git_dir) / _FOLDER / f"{agent}-{subject}.json", content)


def unseen_warnings(git_dir: Path, *, is_done: bool = False, is_intact: bool = False) -> list[AgentWarning]:
    """Oldest first, less those that the work has since overtaken."""
    overtaken = {"claim": is_done, "damage": is_intact}
    return sorted(warning for warning in _kept(git_dir) if not overtaken.get(warning.subject))


def dismiss_warnings(git_dir: Path, agent: str = "*", subject: Subject | Literal["*"] = "*") -> None:
    for file in _files(git_dir, f"{agent}-{subject}"):
        with suppress(OSError):
            file.unlink()


def _kept(git_dir: Path) -> Iterator[AgentWarning]:
    for file in _files(git_dir, "*"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            data = json.loads(file.read_bytes())
            if data["version"] == _VERSION and all(type(data[name]) is str for name in AgentWarning._fields):
                yield AgentWarning(*(data[name] for name in AgentWarning._fields))
