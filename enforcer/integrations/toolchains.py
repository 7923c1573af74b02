"""What a project needs before its checks can run in a clean copy, going by its lock files."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from enforcer.core.git import Snapshot
from enforcer.core.text import shell_word
from enforcer.integrations.projects import REQUIREMENTS, TEST_GROUPS, Project, projects_in
from enforcer.rules.policy.guards import table

_PNPM_OF_LOCK = {"5": "7", "6": "8"}

_VENV = "python3 -m venv .venv"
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


def _node(project: Project) -> Toolchain | None:
    package = project.data("package.json")
    locked = _locked_install(project, package) if package else None
    if not (locked or any(map(package.get, ("dependencies", "devDependencies", "workspaces", "scripts")))):
        return None
    setup, installer = locked or ("npm install --no-package-lock", None)
    file, text = project.nearest(".nvmrc", ".node-version")
    major = re.match(r"\s*v?(\d+)", text)
    if not file and any("node" in table(package.get(key)) for key in ("volta", "engines")):
        file = f"{project.folder}package.json"
    return Toolchain("node", setup, bool(locked), installer, major[1] if major else "lts/*", file)


def _locked_install(project: Project, package: dict[Any, Any]) -> tuple[str, str | None] | None:
    """The command, and the one that installs its program."""
    declared = re.match(r"(\w+)@(\d+(?:\.\d+){0,2})", str(package.get("packageManager")), re.ASCII)

    def uses(manager: str, *locks: str) -> bool:
        # A lock file that an earlier manager left behind does not count.
        return project.has(*locks) and (declared is None or declared[1] == manager)

    if uses("pnpm", "pnpm-lock.yaml"):
        lock = re.search(r"lockfileVersion: *['\"]?(\d+)", project.text("pnpm-lock.yaml")[:200])
        version = declared[2] if declared else _PNPM_OF_LOCK.get(lock[1] if lock else "", "10")
        return "pnpm install --frozen-lockfile", f"npm install --global pnpm@{version}"
    if uses("yarn", "yarn.lock"):
        if "__metadata:" in project.text("yarn.lock")[:1000]:
            return "yarn install --immutable", "npm install --global --force corepack && corepack enable"
        return "yarn install --frozen-lockfile", "npm install --global --force yarn@1"
    if uses("bun", "bun.lock", "bun.lockb"):
        return "bun install --frozen-lockfile", "npm install --global bun"
    return ("npm ci", None) if project.has("package-lock.json", "npm-shrinkwrap.json") else None


def _python(project: Project) -> Toolchain | None:
    """With uv, Poetry or pip. Each installs into .venv, which replay puts first on PATH."""
    settings = project.data("pyproject.toml")
    metadata = table(settings.get("project"))
    extras = [name for name in TEST_GROUPS if name in table(metadata.get("optional-dependencies"))]
    groups = [name for name in TEST_GROUPS if name in table(settings.get("dependency-groups"))]
    if project.has("uv.lock"):
        flags = [
            *(f"--extra {name}" for name in extras),
            *(f"--group {name}" for name in groups if name != "dev"),
        ]
        steps, installer = [" ".join(["uv sync --locked", *flags])], "pip install uv"
    elif project.has("poetry.lock"):
        flags = [f"--extras {name}" for name in extras] + (
            [] if _has_package(project, settings) else ["--no-root"]
        )
        # Poetry installs into whichever environment is active, which may be the user's own.
        install = " ".join(['VIRTUAL_ENV="$PWD/.venv" poetry install --no-interaction', *flags])
        steps, installer = [_VENV, install], "pip install poetry"
    elif installs := _pip_arguments(project, settings, extras, groups):
        steps, installer = [_VENV, *(f".venv/bin/pip install -q {arguments}" for arguments in installs)], None
    else:
        return None
    file, text = project.nearest(".python-version")
    named = re.match(r"\s*(3\.\d+)", text)
    if not file and "requires-python" in metadata:
        file = f"{project.folder}pyproject.toml"
    version = named[1] if named else f"3.{sys.version_info.minor}"
    is_locked = installer is not None or project.has(REQUIREMENTS[0])
    return Toolchain("python", " && ".join(steps), is_locked, installer, version, file)


def _has_package(project: Project, settings: dict[Any, Any]) -> bool:
    """`poetry install` fails for an application that has no module of the project's name."""
    poetry = table(table(settings.get("tool")).get("poetry"))
    name = re.sub(r"[-.]", "_", str(table(settings.get("project")).get("name") or poetry.get("name"))).lower()
    places = (f"{project.folder}{home}{name}{end}" for home in ("", "src/") for end in ("/", ".py"))
    return "packages" in poetry or any(map(project.snapshot.under, places))


def _pip_arguments(
    project: Project, settings: dict[Any, Any], extras: list[str], groups: list[str]
) -> list[str]:
    """One `pip install` each, since a file with hashes cannot share one."""
    files = list(filter(project.has, REQUIREMENTS))
    installs = [f"-r {name}" for name in files]
    has_needs = bool(table(settings.get("project")).get("dependencies") or extras)
    if "build-system" in settings or project.has("setup.py") or (has_needs and not files):
        installs.append(f"-e '.[{','.join(extras)}]'" if extras else "-e .")
    if groups:
        installs += ["'pip>=25.1'", " ".join(f"--group {name}" for name in groups)]
    # Many projects leave their test runner out of every list. Where one has it, this changes nothing.
    is_listed = any(re.search(r"(?m)^pytest\b", project.text(name)) for name in files)
    if not is_listed and any(project.python_tests()):
        installs.append("pytest")
    return installs


def _go(project: Project) -> Toolchain | None:
    if not project.has("go.mod"):
        return None
    return Toolchain("go", "go mod download", project.has("go.sum"), version_file=f"{project.folder}go.mod")


def _rust(project: Project) -> Toolchain | None:
    if not project.has("Cargo.toml"):
        return None
    is_locked = project.has("Cargo.lock")
    return Toolchain("rust", "cargo fetch --locked" if is_locked else "cargo fetch", is_locked)


def toolchains_of(snapshot: Snapshot) -> list[Toolchain]:
    """Of the root, and of folders such as frontend/ that are projects of their own."""
    projects = projects_in(snapshot)
    readers = (_node, _python, _go, _rust)
    return [toolchain for read in readers for toolchain in _outermost(projects, read)]


def setup_command(toolchains: Sequence[Toolchain]) -> str | None:
    return " && ".join(toolchain.setup for toolchain in toolchains) or None


def installers(toolchains: Sequence[Toolchain]) -> list[str]:
    return list(dict.fromkeys(toolchain.installer for toolchain in toolchains if toolchain.installer))


def _outermost(
    projects: Sequence[Project], read: Callable[[Project], Toolchain | None]
) -> Iterator[Toolchain]:
    """Inside another project of its language, one with no lock file of its own is a member of that workspace."""
    found: list[str] = []
    for project in projects:
        toolchain = read(project) if len(found) < _MOST_FOLDERS else None
        if toolchain and (toolchain.is_locked or not project.folder.startswith(tuple(found))):
            found.append(project.folder)
            inside = f"(cd {shell_word('./' + project.folder[:-1])} && {toolchain.setup})"
            yield toolchain._replace(setup=inside) if project.folder else toolchain
