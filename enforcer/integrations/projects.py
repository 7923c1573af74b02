"""The projects in a repository: its root, and folders such as frontend/ that may be projects of their own."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from enforcer.artifacts.text import text_of
from enforcer.core.git import Snapshot
from enforcer.core.patterns import regex
from enforcer.evidence.inventory import Inventory
from enforcer.rules.policy.guards import read_data, table

# What is in a folder of such a name is not the project's own code.
_IGNORED_FOLDER = regex(
    r"(?i)(?!__tests__$)[._].*|node_modules|vendor|third.party|venv|site-packages|build|dist"
    r"|examples?|samples?|demos?|docs?|fixtures?|testdata|templates?|bench(es|marks?)?"
)
_DEEPEST = 2

# What Python projects call the dependencies of their tests.
TEST_GROUPS = ("dev", "test", "tests", "testing")
_FORMS = ("requirements-{}.txt", "requirements_{}.txt", "{}-requirements.txt", "requirements/{}.txt")
REQUIREMENTS = ("requirements.txt", *(form.format(name) for name in TEST_GROUPS for form in _FORMS))
PYTHON_MANIFESTS = (
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "tox.ini",
    "Pipfile",
    *REQUIREMENTS,
)


@dataclass(frozen=True)
class Project:
    """Files are named from its folder."""

    inventory: Inventory
    folder: str  # empty for the root, or with a closing slash

    @property
    def snapshot(self) -> Snapshot:
        return self.inventory.snapshot

    def has(self, *names: str) -> bool:
        return any(self.folder + name in self.snapshot for name in names)

    def text(self, name: str) -> str:
        return text_of(self.snapshot.read(self.folder + name) or b"")

    def data(self, name: str) -> dict[Any, Any]:
        return table(read_data(self.snapshot, self.folder + name))

    def nearest(self, *names: str) -> tuple[str | None, str]:
        """The first of these files, here or at the root: its path from the root, and its text."""
        for path in (folder + name for folder in (self.folder, "") for name in names):
            if path in self.snapshot:
                return path, text_of(self.snapshot.read(path) or b"")
        return None, ""

    def files(self) -> list[str]:
        return self._own(self.snapshot.under(self.folder))

    def test_files(self) -> list[str]:
        """The files that may hold tests."""
        return self._own(self.inventory.paths)

    def python_tests(self) -> Iterator[str]:
        """Its files of Python tests. An empty one counts, as the start of a suite."""
        inner: tuple[str, ...] = ()
        if not self.has(*PYTHON_MANIFESTS):
            if self.folder:
                return
            # A root with no manifest has only the tests that no other project claims.
            inner = tuple(one.folder for one in projects_in(self.snapshot) if one.has(*PYTHON_MANIFESTS))
        for name in self.test_files():
            if not name.endswith(".py") or name.startswith(inner):
                continue
            if not self.text(name).strip() or self.inventory.tests_in(self.folder + name):
                yield name

    def _own(self, paths: list[str]) -> list[str]:
        inside = (path for path in paths if path.startswith(self.folder))
        return [path.removeprefix(self.folder) for path in inside if not _is_ignored(path)]


def projects_in(snapshot: Snapshot) -> list[Project]:
    """Every folder that may be a project, the outer ones first."""
    shallow = (path for path in snapshot.under() if path.count("/") <= _DEEPEST and not _is_ignored(path))
    folders = {""}
    for path in shallow:
        # With its parents, since a project's only manifest may be requirements/dev.txt.
        folders.update(path[: end + 1] for end, letter in enumerate(path) if letter == "/")
    inventory = Inventory(snapshot)
    return [
        Project(inventory, folder) for folder in sorted(folders, key=lambda name: (name.count("/"), name))
    ]


def _is_ignored(path: str) -> bool:
    return any(map(_IGNORED_FOLDER.fullmatch, path.split("/")[:-1]))
