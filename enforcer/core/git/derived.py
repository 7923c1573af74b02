"""What was worked out from git's objects, kept by their ids in the git folder, where no commit can write.

If it is lost, damaged or read-only, the next check only takes longer.
"""

import io
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from enforcer.core import limits
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_atomically

_Value = TypeVar("_Value")
_LARGEST_FILE = 32 * limits.MEGABYTE
# A hook and a terminal may each have their own installation.
_MOST_INSTALLATIONS = 3


class Derivation(Generic[_Value]):
    """One kind of value. It is made of plain data, times, and Enforcer's dataclasses and named tuples."""

    def __init__(self, name: str) -> None:
        self.name = name


@cache
def _data_class(module: str, name: str) -> type:
    """No other class is built, so that a file cannot run code."""
    kind: type = vars(sys.modules[module])[name]
    is_ours = kind.__module__.startswith("enforcer.") and (issubclass(kind, tuple) or is_dataclass(kind))
    if not (is_ours or kind in (datetime, timezone, timedelta)):
        raise pickle.UnpicklingError(name)
    return kind


class _Reader(pickle.Unpickler):
    find_class = staticmethod(_data_class)


def _modified(folder: str) -> Iterator[int]:
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            yield entry.stat().st_mtime_ns
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _modified(entry.path)


@cache
def _installation() -> str:
    """Changes with Enforcer's code, so that what other code worked out is not believed."""
    return f"{sum(_modified(str(Path(__file__).parents[2]))):x}"


class Derived:
    """A file for each kind of value. A check adds what it worked out to the end, so that checks can run at once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept: dict[str, dict[str, bytes]] = {}
        self._added: dict[str, dict[str, bytes]] = {}
        self._values: dict[tuple[str, str], Any] = {}

    def get(self, kind: Derivation[_Value], key: str, work_out: Callable[[], _Value]) -> _Value:
        """`key` names all that the value depends on."""
        if (kind.name, key) not in self._values:
            stored = self._stored(kind.name)
            try:
                value = _Reader(io.BytesIO(stored[key])).load()
            except Exception:  # Absent, or damaged, which can raise anything.
                value = _MISSING
            if value is _MISSING:
                value = work_out()
                if (packed := pickle.dumps(value)) != stored.get(key):
                    stored[key] = self._added.setdefault(kind.name, {})[key] = packed
            self._values[kind.name, key] = value
        found: _Value = self._values[kind.name, key]
        return found

    def _stored(self, name: str) -> dict[str, bytes]:
        if name not in self._kept:
            self._kept[name] = stored = {}
            path = self._folder / _installation() / name
            with suppress(OSError), path.open("rb") as file:
                try:
                    while file.peek(1):
                        stored.update(_Reader(file).load())
                    is_sound = file.tell() < _LARGEST_FILE
                except Exception:
                    is_sound = False
                if not is_sound:
                    file.close()
                    path.unlink()
        return self._kept[name]

    def last(self, slot: str, key: str) -> Any:
        """The value that `keep_last` left in the slot under this key, or None."""
        with suppress(Exception), (self._folder / _installation() / slot).open("rb") as file:
            return _Reader(file).load() if _Reader(file).load() == key else None
        return None

    def keep_last(self, slot: str, key: str, value: object) -> None:
        """For a large value, of which only the newest is of use."""
        with suppress(OSError, EnforcerError):
            write_atomically(self._own_folder() / slot, pickle.dumps(key) + pickle.dumps(value))

    def save(self) -> None:
        added, self._added = self._added, {}
        with suppress(OSError):
            for name, values in added.items():
                with (self._own_folder() / name).open("ab", buffering=0) as file:
                    file.write(pickle.dumps(values))

    def _own_folder(self) -> Path:
        own = self._folder / _installation()
        if not own.is_dir():
            import shutil

            own.mkdir(parents=True, exist_ok=True)
            for old in sorted(self._folder.iterdir(), key=os.path.getmtime)[:-_MOST_INSTALLATIONS]:
                shutil.rmtree(old)
        return own


_MISSING: Any = object()
