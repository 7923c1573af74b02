"""The projects in a repository: its root, and folders such as frontend/ that may be projects of their own."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from enforcer.artifacts.text import text_of
from enforcer.core.calls import Call, calls_in
from enforcer.core.git import Snapshot
from enforcer.core.patterns import regex
from enforcer.core.text import shell_word
from enforcer.evidence.inventory import Inventory
from enforcer.rules.policy.guards import read_data, table

# What is in a folder of such a name is not the project's own code.
_IGNORED_FOLDER = regex(
    r"(?i)(?!__tests__$)[._].*|node_modules|vendor|third.party|venv|site-packages|build|dist"
    r"|examples?|samples?|demos?|docs?|fixtures?|testdata|templates?|bench(es|marks?)?|(.*[-_])?(old|backup)"
)
DEEPEST = 2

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
GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
# Each lock file, and the tool that writes it.
PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}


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

    def inner_folders(self, *manifests: str) -> tuple[str, ...]:
        """The folders below it that have one of these files."""
        places = (path.rpartition("/") for path in self.files())
        return tuple(f"{folder}/" for folder, _, name in places if folder and name in manifests)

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

    def from_the_root(self, command: str) -> str:
        return f"cd {shell_word(self.folder[:-1])} && {command}" if self.folder else command

    @property
    def python(self) -> str:
        """The command that starts its Python."""
        if self.python_launcher:
            return f"{self.python_launcher} run python"
        return "python" if shutil.which("python") else "python3"

    @property
    def python_launcher(self) -> str | None:
        return self._locking_tool(PYTHON_LOCKS)

    @property
    def is_node_workspace(self) -> bool:
        return "workspaces" in self.data("package.json") or self.has("pnpm-workspace.yaml")

    def dotnet_settings(self) -> str | None:
        """The text of every project file, if a solution is here."""
        files = self.files()
        if not any("/" not in path and path.endswith((".sln", ".slnx")) for path in files):
            return None
        return "\n".join(self.text(path) for path in files if path.endswith(("proj", ".props")))

    @property
    def package_manager(self) -> str:
        declared = str(self.data("package.json").get("packageManager")).partition("@")[0]
        is_known = declared in NODE_LOCKS.values()
        return declared if is_known else self._locking_tool(NODE_LOCKS) or "npm"

    @property
    def packages(self) -> set[str]:
        """What its package.json depends on."""
        package = self.data("package.json")
        return {name for key in ("dependencies", "devDependencies") for name in table(package.get(key))}

    def with_packages(self, command: str) -> str:
        """From Yarn 2 there may be no node_modules, and only Yarn can find the packages."""
        _, lock = self.nearest("yarn.lock")
        return f"yarn {command.removeprefix('npx ')}" if "__metadata:" in lock else command

    def script(self, name: str) -> str:
        """That script of its package.json, or nothing."""
        return str(table(self.data("package.json").get("scripts")).get(name) or "")

    def run_script(self, name: str) -> str:
        # `bun test` is Bun's own runner.
        is_short = name in ("test", "start") and self.package_manager != "bun"
        return f"{self.package_manager} {name if is_short else 'run ' + name}"

    def calls_of(self, name: str) -> list[Call]:
        """What that script starts, through other scripts too. Folders are named from this one."""
        if not self.script(name):
            return []
        return list(calls_in(f"npm run {name}", Path(), lambda path: self.text(path.as_posix())))

    def _locking_tool(self, tools: dict[str, str]) -> str | None:
        """The tool whose lock file is here or, for a workspace, at the root."""
        path, _ = self.nearest(*tools)
        return path and tools[path.rpartition("/")[2]]

    def _own(self, paths: list[str]) -> list[str]:
        inside = (path for path in paths if path.startswith(self.folder))
        return [path.removeprefix(self.folder) for path in inside if not _is_ignored(path)]


def projects_in(snapshot: Snapshot) -> list[Project]:
    """Every folder that may be a project, the outer ones first."""
    shallow = (path for path in snapshot.under() if path.count("/") <= DEEPEST and not _is_ignored(path))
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
