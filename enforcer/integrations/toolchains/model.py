"""A toolchain, and the folder that it is read from."""

from typing import Any, NamedTuple

from enforcer.core.git import Snapshot
from enforcer.core.patterns import regex
from enforcer.rules.policy.documents import read_data, read_text, table

_NOT_THE_PROJECT = regex(
    r"(?i)[._].*|docs?|examples?|samples?|fixtures?|testdata|vendor|third.party|node_modules|templates?|bench.*"
)


class Toolchain(NamedTuple):
    language: str  # "node", "python", "go" or "rust"
    # Installs the project's dependencies.
    setup: str
    is_locked: bool
    # Installs the package manager, where the language does not bring it.
    installer: str | None = None
    version: str = ""
    # The file that names the language's version, from the repository's root.
    version_file: str | None = None


class Folder(NamedTuple):
    snapshot: Snapshot
    prefix: str  # empty, or with a closing slash

    def has(self, name: str) -> bool:
        return self.prefix + name in self.snapshot

    def text(self, name: str) -> str:
        return read_text(self.snapshot, self.prefix + name)

    def data(self, name: str) -> dict[Any, Any]:
        return table(read_data(self.snapshot, self.prefix + name))

    def nearest(self, *names: str) -> tuple[str | None, str]:
        """The path and text of the first of these files, here or at the root."""
        paths = (prefix + name for prefix in (self.prefix, "") for name in names)
        path = next((path for path in paths if path in self.snapshot), None)
        return path, read_text(self.snapshot, path) if path else ""


def is_project_code(path: str) -> bool:
    return not any(map(_NOT_THE_PROJECT.fullmatch, path.split("/")[:-1]))
