"""Makes any Python import a clean copy's files where an editable install would give it the working tree's.

The project's interpreter runs this as `sitecustomize`, so it keeps to what every Python 3 understands.
"""

# Importing pathlib would slow the start of every Python.
# ruff: noqa: PTH110, PTH120, PTH123

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

_LIBRARIES = ("site-packages", "dist-packages")


def _is_in(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


class Redirect:
    def __init__(self, original: str, copy: str) -> None:
        self._original, self._copy = original, copy

    def moved(self, path: str) -> str:
        """An interpreter and its libraries may live in the working tree too, and stay where they are."""
        if any(name in path for name in _LIBRARIES) or _is_in(path, os.path.dirname(os.__file__)):
            return path
        real = os.path.realpath(path)
        if _is_in(real, self._original) and not _is_in(real, os.path.dirname(self._copy)):
            return self._copy + real[len(self._original) :]
        return path

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if not (spec and spec.has_location and spec.origin) or self.moved(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(self.moved(spec.origin)):
            raise ModuleNotFoundError("No module named " + repr(name), name=name)
        return spec_from_file_location(name, self.moved(spec.origin))


def install(original: str, copy: str, libraries: str) -> None:
    """Notes this interpreter's library folders in the file `libraries`."""
    redirect = Redirect(original, copy)
    sys.path[:] = [redirect.moved(path) for path in sys.path if path != os.path.dirname(__file__)]
    sys.meta_path.insert(0, redirect)
    if _is_in(os.path.realpath(sys.prefix), original):
        sys.dont_write_bytecode = True
    with open(libraries, "ab") as notes:
        notes.writelines(os.fsencode(path) + b"\n" for path in sys.path if path.endswith(_LIBRARIES))
    # This file hides the interpreter's own.
    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))
