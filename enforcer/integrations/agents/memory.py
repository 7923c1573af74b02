"""What the hooks remember between calls, in the git folder. Losing it costs one full check."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from enforcer.contracts.names import NEEDLES, dialect_by_name
from enforcer.core.errors import EnforcerError
from enforcer.core.paths import state_folder

_VERSION = 2
_MOST_SESSIONS = 20


def find_root(folder: Path) -> Path | None:
    """The working tree that holds a folder, found without the cost of starting git.

    Like git, it passes over an empty `.git`, which sandboxes leave behind.
    """
    return next((place for place in (folder, *folder.parents) if (git_folder(place) / "HEAD").exists()), None)


def git_folder(root: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that names it."""
    try:
        return root / ((root / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip() or ".git")
    except (OSError, ValueError):
        return root / ".git"


def is_list_name(path: str) -> bool:
    """The plain search comes first, which nearly always spares compiling the pattern."""
    return any(needle in path.lower() for needle in NEEDLES) and dialect_by_name(path) is not None


class Memory:
    """Plain JSON rather than a `Stored` model, since pydantic would take longer than the whole hook."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.git_dir = git_folder(root)
        self._file = state_folder(self.git_dir) / "agent-hooks.json"
        # The files that the last check relied on, each with its stamp.
        self.watched: dict[str, str] = {}
        # The errors that it found, so that each is reported once.
        self.known: list[str] = []
        self.awaits_list = False
        self.sessions: dict[str, dict[str, Any]] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(self._file.read_bytes())
            if saved["version"] == _VERSION:
                self.known, self.awaits_list = list(saved["known"]), bool(saved["awaits_list"])
                self.sessions, self.watched = dict(saved["sessions"]), dict(saved["watched"])

    @property
    def is_current(self) -> bool:
        return bool(self.watched) and all(self._stamp(path) == old for path, old in self.watched.items())

    def watch(self, paths: set[str]) -> None:
        # These two change with the branch, and when a file is staged or untracked.
        own = {str(self.git_dir / name) for name in ("HEAD", "index")}
        # A new list most likely appears at the top, or beside another.
        folders = {"./", *(f"{Path(path).parent.as_posix()}/" for path in paths if is_list_name(path))}
        self.watched = {path: self._stamp(path) for path in sorted(paths | own | folders)}

    def session(self, name: str) -> dict[str, Any]:
        self.sessions[name] = self.sessions.pop(name, {})
        return self.sessions[name]

    def save(self) -> None:
        from enforcer.core.files import write_atomically

        saved = {
            "version": _VERSION,
            "watched": self.watched,
            "known": self.known,
            "awaits_list": self.awaits_list,
            "sessions": dict(list(self.sessions.items())[-_MOST_SESSIONS:]),
        }
        with suppress(EnforcerError):
            write_atomically(self._file, json.dumps(saved).encode())

    def _stamp(self, path: str) -> str:
        try:
            if path.endswith("/"):
                names = (file.name for file in (self.root / path).iterdir())
                return "/".join(sorted(name for name in names if is_list_name(path + name)))
            status = (self.root / path).stat()
        except OSError:
            return ""
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
