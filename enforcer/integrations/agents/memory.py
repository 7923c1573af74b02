"""What the hooks remember between calls, in the git folder. Losing it costs one full check."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from enforcer.contracts.names import NEEDLES, dialect_by_name
from enforcer.core.errors import EnforcerError
from enforcer.core.paths import state_folder
from enforcer.core.text import text_hash

_VERSION = 3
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


def _digest(content: bytes) -> str:
    return text_hash(content.decode("latin-1"))


class Memory:
    """Plain JSON rather than a `Stored` model, since pydantic would take longer than the whole hook."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.git_dir = git_folder(root)
        self._file = state_folder(self.git_dir) / "agent-hooks.json"
        # The files that the last check relied on, each with its stamp.
        self.watched: dict[str, str] = {}
        # Those of them that matter only for their tests, each with the hash of a version that only adds tests.
        self.test_files: dict[str, str | None] = {}
        # The errors that it found, so that each is reported once.
        self.known: list[str] = []
        self.awaits_list = False
        self.sessions: dict[str, dict[str, Any]] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(self._file.read_bytes())
            if saved["version"] == _VERSION:
                self.known, self.awaits_list = list(saved["known"]), bool(saved["awaits_list"])
                self.sessions, self.test_files = dict(saved["sessions"]), dict(saved["test_files"])
                self.watched = dict(saved["watched"])

    @property
    def is_current(self) -> bool:
        changed = (path for path, old in self.watched.items() if self._stamp(path) != old)
        return bool(self.watched) and all(map(self.was_cleared, changed))

    def clear(self, path: str, content: bytes) -> None:
        """Notes that this version of a test file needs no check."""
        self.test_files[path] = _digest(content)

    def was_cleared(self, path: str) -> bool:
        with suppress(OSError):
            cleared = self.test_files.get(path)
            return cleared is not None and cleared == _digest((self.root / path).read_bytes())
        return False

    def watch(self, paths: set[str], test_files: set[str]) -> None:
        self.test_files = dict.fromkeys(test_files - paths)
        # These two change with the branch, and when a file is staged or untracked.
        own = {str(self.git_dir / name) for name in ("HEAD", "index")}
        # A new list most likely appears at the top, or beside another.
        folders = {"./", *(f"{Path(path).parent.as_posix()}/" for path in paths if is_list_name(path))}
        self.watched = {path: self._stamp(path) for path in sorted(paths | test_files | own | folders)}

    def session(self, name: str) -> dict[str, Any]:
        self.sessions[name] = self.sessions.pop(name, {})
        return self.sessions[name]

    def save(self) -> None:
        from enforcer.core.files import write_atomically

        saved = {
            "version": _VERSION,
            "watched": self.watched,
            "test_files": self.test_files,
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
            status = os.stat(os.path.join(self.root, path))  # noqa: PTH116, PTH118  # thousands, so no pathlib
        except OSError:
            return ""
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
