"""What a project needs before its checks can run in a clean copy, going by its lock files."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from enforcer.artifacts.text import dig
from enforcer.core.git import Snapshot
from enforcer.core.text import shell_word
from enforcer.integrations.projects import (
    GRADLE_FILES,
    NODE_LOCKS,
    PYTHON_MANIFESTS,
    REQUIREMENTS,
    TEST_GROUPS,
    Project,
    projects_in,
)
from enforcer.rules.policy.guards import table

_PNPM_OF_LOCK = {"5": "7", "6": "8"}

_VENV = "python3 -m venv .venv"
# With its loose requirements, PDM has been broken by a new release of one of them.
_PACKAGES = {"pdm": '"pdm[locked]"'}
_MOST_FOLDERS = 6
USUAL_PYTHON, _USUAL_JDK = "3.13", 17
# The versions that have long-term support, and so images.
_JDKS = (8, 11, 17, 21, 25)
_JAVA_VERSION = (
    r"(?:<(?:maven\.compiler\.)?(?:release|source|target)>|<java\.version>"
    r"|JavaLanguageVersion\.of\(|jvmToolchain\(|JavaVersion\.VERSION_|sourceCompatibility *= *['\"]?)"
    r"(?:1[._])?(\d{1,2})\b"
)


class Toolchain(NamedTuple):
    language: str  # "node", "python", "go", "rust", "dotnet", "java", or "gradle" for Java with no wrapper
    # Installs the project's dependencies. Empty where its test command does that.
    setup: str
    is_locked: bool
    # Installs the package manager, where the language does not bring it.
    installer: str | None = None
    version: str = ""
    # The file that names the language's version, from the repository's root.
    version_file: str | None = None
    # Installs the browsers that the project's own Playwright drives. They belong to its exact version.
    browsers: str | None = None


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
    version = major[1] if major else "lts/*"
    browsers = _node_browsers(project, setup)
    return Toolchain("node", _inside(project, setup), bool(locked), installer, version, file, browsers)


def _node_browsers(project: Project, setup: str) -> str | None:
    """Playwright may be a dependency of one package of a workspace."""
    manifests = [path for path in project.files() if posixpath.basename(path) == "package.json"]
    users = (
        path for path in manifests if re.search(r'"(@playwright/test|playwright)"\s*:', project.text(path))
    )
    if (manifest := min(users, key=len, default=None)) is None:
        return None
    folder = posixpath.dirname(manifest)
    if folder and not _is_node_part(project, Project(project.inventory, f"{project.folder}{folder}/")):
        return None
    # With no install scripts, none of the branch's code runs before Enforcer does.
    flag, launcher = ("--mode=skip-build", "yarn") if "--immutable" in setup else ("--ignore-scripts", "npx")
    install = f"{launcher} playwright install --with-deps"
    return _inside(project, f"{setup} {flag} && {_in_folder(folder, install)}")


def _is_node_part(outer: Project, inner: Project) -> bool:
    """A member of its workspace, or a folder with nothing of its own to run."""
    runs_something = inner.data("package.json").get("scripts") or inner.test_files()
    return not inner.has(*NODE_LOCKS) and (outer.is_node_workspace or not runs_something)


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
    """Each tool installs into a .venv. Replay puts the root's first on PATH, so pip uses that one."""
    settings = project.data("pyproject.toml")
    metadata = table(settings.get("project"))
    extras = [name for name in TEST_GROUPS if name in table(metadata.get("optional-dependencies"))]
    groups = [name for name in TEST_GROUPS if name in table(settings.get("dependency-groups"))]
    if managed := _managed_install(project, settings, extras, groups):
        tool, install = managed
        setup, installer, venv = (
            _inside(project, install),
            f"pip install {_PACKAGES.get(tool, tool)}",
            f"{project.folder}.venv",
        )
    elif installs := _pip_commands(project, settings, extras, groups):
        programs = "../" * project.folder.count("/") + ".venv/bin/"
        install = " && ".join(programs + command for command in installs)
        setup, installer, venv = f"{_VENV} && {_inside(project, install)}", None, ".venv"
    else:
        return None
    file, text = project.nearest(".python-version")
    named = re.match(r"\s*(3\.\d+)", text)
    if not file and "requires-python" in metadata:
        file = f"{project.folder}pyproject.toml"
    version = named[1] if named else _python_version(project, settings)
    is_locked = installer is not None or project.has(REQUIREMENTS[0])
    browsers = None
    if any("pytest-playwright" in project.text(name) for name in PYTHON_MANIFESTS):
        browsers = f"{setup} && {shell_word(f'{venv}/bin/playwright')} install --with-deps"
    return Toolchain("python", setup, is_locked, installer, version, file, browsers)


def _managed_install(
    project: Project, settings: dict[Any, Any], extras: list[str], groups: list[str]
) -> tuple[str, str] | None:
    """The tool that manages the project, and its command."""
    if project.has("uv.lock"):
        flags = [f"--extra {name}" for name in extras]
        flags += [f"--group {name}" for name in groups if name != "dev"]
        return "uv", " ".join(["uv sync --locked", *flags])
    if project.has("poetry.lock"):
        flags = [f"--extras {name}" for name in extras]
        flags += [] if _has_package(project, settings) else ["--no-root"]
        tool, arguments = "poetry", " ".join(["install --no-interaction", *flags])
    elif project.has("pdm.lock"):
        tool, arguments = "pdm", "sync"
    elif project.has("Pipfile.lock"):
        tool, arguments = "pipenv", "sync --dev"
    elif project.has("Pipfile") and not project.has(REQUIREMENTS[0]):
        tool, arguments = "pipenv", "install --dev --skip-lock"
    else:
        return None
    # These install into whichever environment is active, which may be the user's own.
    return tool, f'{_VENV} && VIRTUAL_ENV="$PWD/.venv" {tool} {arguments}'


def _python_version(project: Project, settings: dict[Any, Any]) -> str:
    """Of those that the project allows, the nearest to the usual one."""
    if pinned := re.search(r"(?m)^python_(?:full_)?version *= *.(3\.\d+)", project.text("Pipfile")):
        return pinned[1]
    poetrys = str(dig(settings, "tool", "poetry", "dependencies", "python") or "")
    # Poetry has its own ways to write a range.
    poetrys = re.sub(r"^~?(3\.\d++)[.\d*]*+$", r"==\1.*", poetrys).replace("^", ">=")
    try:
        allowed = SpecifierSet(str(dig(settings, "project", "requires-python") or poetrys))
    except InvalidSpecifier:
        return USUAL_PYTHON
    usual = int(USUAL_PYTHON.partition(".")[2])
    minors = (minor for minor in range(8, 30) if any(f"3.{minor}.{patch}" in allowed for patch in range(30)))
    return f"3.{min(minors, key=lambda minor: abs(minor - usual), default=usual)}"


def _has_package(project: Project, settings: dict[Any, Any]) -> bool:
    """`poetry install` fails for an application that has no module of the project's name."""
    poetry = table(table(settings.get("tool")).get("poetry"))
    name = re.sub(r"[-.]", "_", str(table(settings.get("project")).get("name") or poetry.get("name"))).lower()
    places = (f"{project.folder}{home}{name}{end}" for home in ("", "src/") for end in ("/", ".py"))
    return "packages" in poetry or any(map(project.snapshot.under, places))


def _pip_commands(
    project: Project, settings: dict[Any, Any], extras: list[str], groups: list[str]
) -> list[str]:
    """One `pip install` each, since a file with hashes cannot share one."""
    files = list(filter(project.has, REQUIREMENTS))
    installs = [f"-r {name}" for name in files]
    has_needs = bool(dig(settings, "project", "dependencies") or extras) and not files
    is_package = dig(settings, "project", "scripts") or dig(settings, "tool", "setuptools")
    is_package = is_package or project.snapshot.under(f"{project.folder}src/")
    needs_alone = []
    if "build-system" in settings or project.has("setup.py") or (has_needs and is_package):
        installs.append(f'-e ".[{",".join(extras)}]"' if extras else "-e .")
    elif has_needs:
        # pip would have to build the application to learn its needs, and fails once it has a second module.
        installs.append("uv")
        flags = "".join(f" --extra {name}" for name in extras)
        needs_alone.append(f"python -m uv pip install -q -r pyproject.toml{flags}")
    if groups:
        installs += ['"pip>=25.1"', " ".join(f"--group {name}" for name in groups)]
    # Many projects leave their test runner out of every list. Where one has it, this changes nothing.
    is_listed = any(re.search(r"(?m)^pytest\b", project.text(name)) for name in files)
    if not is_listed and any(project.python_tests()):
        installs.append("pytest")
    return [*(f"pip install -q {arguments}" for arguments in installs), *needs_alone]


def _go(project: Project) -> Toolchain | None:
    if not project.has("go.mod"):
        return None
    setup = _inside(project, "go mod download")
    return Toolchain("go", setup, project.has("go.sum"), version_file=f"{project.folder}go.mod")


def _rust(project: Project) -> Toolchain | None:
    if not project.has("Cargo.toml"):
        return None
    is_locked = project.has("Cargo.lock")
    return Toolchain(
        "rust", _inside(project, "cargo fetch --locked" if is_locked else "cargo fetch"), is_locked
    )


def _java(project: Project) -> Toolchain | None:
    if not project.has("pom.xml", *GRADLE_FILES):
        return None
    texts = "\n".join(map(project.text, ("pom.xml", *GRADLE_FILES)))
    named = re.findall(_JAVA_VERSION, texts) + re.findall(
        r"^\D*(\d{1,2})", project.nearest(".java-version")[1]
    )
    least = max(map(int, named), default=_USUAL_JDK)
    language = "java" if project.has("pom.xml", "gradlew") else "gradle"
    return Toolchain(language, "", False, version=str(next((jdk for jdk in _JDKS if jdk >= least), least)))


def _dotnet(project: Project) -> Toolchain | None:
    if (texts := project.dotnet_settings()) is None:
        return None
    major = max(map(int, re.findall(r"[>;]net(\d{1,2})\.0", texts)), default=10)
    return Toolchain("dotnet", "", False, version=f"{major}.0")


def toolchains_of(snapshot: Snapshot) -> list[Toolchain]:
    """Of the root, and of folders such as frontend/ that are projects of their own."""
    projects = projects_in(snapshot)
    readers = (_node, _python, _go, _rust, _java, _dotnet)
    return [toolchain for read in readers for toolchain in _outermost(projects, read)]


def setup_command(toolchains: Sequence[Toolchain]) -> str | None:
    return " && ".join(toolchain.setup for toolchain in toolchains if toolchain.setup) or None


def as_before_0_3(toolchains: Sequence[Toolchain]) -> list[Toolchain]:
    """For knowing the CI files of earlier releases, which installed no browser, JDK, .NET, PDM or Pipenv."""
    return [
        one._replace(
            browsers=None, installer=None if re.search("pdm|pipenv", one.installer or "") else one.installer
        )
        for one in toolchains
        if one.setup
    ]


def installers(toolchains: Sequence[Toolchain]) -> list[str]:
    return list(dict.fromkeys(toolchain.installer for toolchain in toolchains if toolchain.installer))


def browser_installers(toolchains: Sequence[Toolchain]) -> list[str]:
    return [toolchain.browsers for toolchain in toolchains if toolchain.browsers]


def _inside(project: Project, command: str) -> str:
    return _in_folder(project.folder[:-1], command)


def _in_folder(folder: str, command: str) -> str:
    return f"(cd {shell_word('./' + folder)} && {command})" if folder else command


def _outermost(
    projects: Sequence[Project], read: Callable[[Project], Toolchain | None]
) -> Iterator[Toolchain]:
    """Without those that another project of their language installs."""
    found: list[Project] = []
    for project in projects:
        toolchain = read(project) if len(found) < _MOST_FOLDERS else None
        if toolchain and not any(_installs(outer, project, toolchain) for outer in found):
            found.append(project)
            yield toolchain


def _installs(outer: Project, inner: Project, toolchain: Toolchain) -> bool:
    """`toolchain` is the inner project's."""
    if toolchain.is_locked or not inner.folder.startswith(outer.folder):
        return False
    if toolchain.language == "node":
        return _is_node_part(outer, inner)
    if toolchain.language == "python":
        return outer.python_launcher is not None or not any(inner.python_tests())
    return True
