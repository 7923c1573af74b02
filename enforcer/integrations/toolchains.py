"""What a project needs before its checks can run in a clean copy, going by its lock files."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from enforcer.core.git import Snapshot
from enforcer.core.patterns import regex
from enforcer.core.text import shell_word
from enforcer.rules.policy.guards import read_data, read_text, table

_NOT_THE_PROJECT = regex(
    r"(?i)[._].*|docs?|examples?|samples?|fixtures?|testdata|vendor|third.party|node_modules|templates?|bench.*"
)

_PNPM_OF_LOCK = {"5": "7", "6": "8"}

_VENV = "python3 -m venv .venv"
_FOR_TESTS = ("dev", "test", "tests", "testing")
_FORMS = ("requirements-{}.txt", "requirements_{}.txt", "{}-requirements.txt", "requirements/{}.txt")
_REQUIREMENTS = ("requirements.txt", *(form.format(name) for name in _FOR_TESTS for form in _FORMS))

_MANIFESTS = ("package.json", "requirements", "pyproject.toml", "setup.py", "go.mod", "cargo.toml")
_DEEPEST = 2
_MOST_FOLDERS = 6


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


def _read_node(folder: Folder) -> Toolchain | None:
    package = folder.data("package.json")
    locked = _locked_install(folder, package) if package else None
    if not (locked or any(map(package.get, ("dependencies", "devDependencies", "workspaces", "scripts")))):
        return None
    setup, installer = locked or ("npm install --no-package-lock", None)
    file, text = folder.nearest(".nvmrc", ".node-version")
    major = re.match(r"\s*v?(\d+)", text)
    if not file and any("node" in table(package.get(key)) for key in ("volta", "engines")):
        file = f"{folder.prefix}package.json"
    return Toolchain("node", setup, bool(locked), installer, major[1] if major else "lts/*", file)


def _locked_install(folder: Folder, package: dict[Any, Any]) -> tuple[str, str | None] | None:
    """The command, and the one that installs its program."""
    declared = re.match(r"(\w+)@(\d+(?:\.\d+){0,2})", str(package.get("packageManager")), re.ASCII)

    def uses(manager: str, *locks: str) -> bool:
        # A lock file that an earlier manager left behind does not count.
        return any(map(folder.has, locks)) and (declared is None or declared[1] == manager)

    if uses("pnpm", "pnpm-lock.yaml"):
        lock = re.search(r"lockfileVersion: *['\"]?(\d+)", folder.text("pnpm-lock.yaml")[:200])
        version = declared[2] if declared else _PNPM_OF_LOCK.get(lock[1] if lock else "", "10")
        return "pnpm install --frozen-lockfile", f"npm install --global pnpm@{version}"
    if uses("yarn", "yarn.lock"):
        if "__metadata:" in folder.text("yarn.lock")[:1000]:
            return "yarn install --immutable", "npm install --global --force corepack && corepack enable"
        return "yarn install --frozen-lockfile", "npm install --global --force yarn@1"
    if uses("bun", "bun.lock", "bun.lockb"):
        return "bun install --frozen-lockfile", "npm install --global bun"
    return ("npm ci", None) if folder.has("package-lock.json") or folder.has("npm-shrinkwrap.json") else None


# uv, Poetry and pip. Each installs into .venv, which replay puts first on PATH.


def _read_python(folder: Folder) -> Toolchain | None:
    settings = folder.data("pyproject.toml")
    project = table(settings.get("project"))
    extras = [name for name in _FOR_TESTS if name in table(project.get("optional-dependencies"))]
    groups = [name for name in _FOR_TESTS if name in table(settings.get("dependency-groups"))]
    if folder.has("uv.lock"):
        flags = [
            *(f"--extra {name}" for name in extras),
            *(f"--group {name}" for name in groups if name != "dev"),
        ]
        steps, installer = [" ".join(["uv sync --locked", *flags])], "pip install uv"
    elif folder.has("poetry.lock"):
        flags = [f"--extras {name}" for name in extras] + (
            [] if _has_package(folder, settings) else ["--no-root"]
        )
        # Poetry installs into whichever environment is active, which may be the user's own.
        install = " ".join(['VIRTUAL_ENV="$PWD/.venv" poetry install --no-interaction', *flags])
        steps, installer = [_VENV, install], "pip install poetry"
    elif installs := _pip_arguments(folder, settings, extras, groups):
        steps, installer = [_VENV, *(f".venv/bin/pip install -q {arguments}" for arguments in installs)], None
    else:
        return None
    file, text = folder.nearest(".python-version")
    named = re.match(r"\s*(3\.\d+)", text)
    if not file and "requires-python" in project:
        file = f"{folder.prefix}pyproject.toml"
    version = named[1] if named else f"3.{sys.version_info.minor}"
    is_locked = installer is not None or folder.has(_REQUIREMENTS[0])
    return Toolchain("python", " && ".join(steps), is_locked, installer, version, file)


def _has_package(folder: Folder, settings: dict[Any, Any]) -> bool:
    """`poetry install` fails for an application that has no module of the project's name."""
    poetry = table(table(settings.get("tool")).get("poetry"))
    name = re.sub(r"[-.]", "_", str(table(settings.get("project")).get("name") or poetry.get("name"))).lower()
    places = (f"{folder.prefix}{home}{name}{end}" for home in ("", "src/") for end in ("/", ".py"))
    return "packages" in poetry or any(map(folder.snapshot.under, places))


def _pip_arguments(
    folder: Folder, settings: dict[Any, Any], extras: list[str], groups: list[str]
) -> list[str]:
    """One `pip install` each, since a file with hashes cannot share one."""
    files = list(filter(folder.has, _REQUIREMENTS))
    installs = [f"-r {name}" for name in files]
    has_needs = bool(table(settings.get("project")).get("dependencies") or extras)
    if "build-system" in settings or folder.has("setup.py") or (has_needs and not files):
        installs.append(f"-e '.[{','.join(extras)}]'" if extras else "-e .")
    if groups:
        installs += ["'pip>=25.1'", " ".join(f"--group {name}" for name in groups)]
    # Many projects leave their test runner out of every list. Where one has it, this changes nothing.
    is_listed = any(re.search(r"(?m)^pytest\b", folder.text(name)) for name in files)
    if not is_listed and _has_tests(folder, anywhere=bool(installs)):
        installs.append("pytest")
    return installs


def _has_tests(folder: Folder, anywhere: bool) -> bool:
    """With nothing else to show a project here, tests deep inside may be those of another folder's."""
    homes = r"(.*/)?" if anywhere else r"(tests?/(.*/)?)?"
    pattern = rf"{re.escape(folder.prefix)}{homes}(test_[^/]*|[^/]*_test|conftest)\.py"
    return any(
        re.fullmatch(pattern, path) and is_project_code(path) for path in folder.snapshot.matching("test")
    )


def toolchains_of(snapshot: Snapshot) -> list[Toolchain]:
    """Of the root, and of folders such as frontend/ that are projects of their own."""
    parents = {path.rpartition("/")[0] for path in snapshot.matching(*_MANIFESTS) if is_project_code(path)}
    nested = [f"{parent}/" for parent in parents if parent and parent.count("/") < _DEEPEST]
    prefixes = ["", *sorted(nested, key=lambda prefix: (prefix.count("/"), prefix))]
    readers = (_read_node, _read_python, _go, _rust)
    return [toolchain for read in readers for toolchain in _outermost(snapshot, prefixes, read)]


def setup_command(toolchains: Sequence[Toolchain]) -> str | None:
    return " && ".join(toolchain.setup for toolchain in toolchains) or None


def installers(toolchains: Sequence[Toolchain]) -> list[str]:
    return list(dict.fromkeys(toolchain.installer for toolchain in toolchains if toolchain.installer))


def _outermost(
    snapshot: Snapshot, prefixes: Sequence[str], read: Callable[[Folder], Toolchain | None]
) -> Iterator[Toolchain]:
    """Inside another project of its language, one with no lock file of its own is a member of that workspace."""
    found: list[str] = []
    for prefix in prefixes:
        toolchain = read(Folder(snapshot, prefix)) if len(found) < _MOST_FOLDERS else None
        if toolchain and (toolchain.is_locked or not prefix.startswith(tuple(found))):
            found.append(prefix)
            inside = f"(cd {shell_word('./' + prefix[:-1])} && {toolchain.setup})"
            yield toolchain._replace(setup=inside) if prefix else toolchain


def _go(folder: Folder) -> Toolchain | None:
    if not folder.has("go.mod"):
        return None
    return Toolchain("go", "go mod download", folder.has("go.sum"), version_file=f"{folder.prefix}go.mod")


def _rust(folder: Folder) -> Toolchain | None:
    if not folder.has("Cargo.toml"):
        return None
    is_locked = folder.has("Cargo.lock")
    return Toolchain("rust", "cargo fetch --locked" if is_locked else "cargo fetch", is_locked)
