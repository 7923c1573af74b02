"""A suite for `init` to write, from the project's files."""

import json
import posixpath
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from enforcer.artifacts.text import dig, text_of
from enforcer.core.calls import calls_in, read_nothing
from enforcer.core.config import SuiteCommand
from enforcer.core.git.snapshot import Snapshot
from enforcer.core.patterns import regex
from enforcer.core.text import shell_word
from enforcer.runners.suites.known import runner_of

# Manifests in such folders are not the project's own.
_ASIDE = regex(
    r"(?i)(?:^|/)(?:\.[^/]+|node_modules|vendor|third_party|venv|site-packages|examples?|samples?|demos?|docs?"
    r"|fixtures|testdata|templates?|benchmarks?|build|dist)/"
)
_DEEPEST = 2
_PYTHON_TEST = regex(r"(?:^|/)(?:test[^/]*|[^/]+_test)\.py$")
_SCRIPT_TEST = regex(r"(?:(?:^|/)(?:test|tests|__tests__)/[^/]+|[._-](?:test|spec))\.[cm]?[jt]sx?$")
_PYTHON_MANIFESTS = (
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "tox.ini",
    "requirements.txt",
    "Pipfile",
)
_PYTHON_LAUNCHERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_BY_PACKAGE = {
    "vitest": "npx vitest run",
    "jest": "npx jest",
    "mocha": "npx mocha --reporter xunit --reporter-option output={report}",
}


@dataclass(frozen=True)
class _Project:
    snapshot: Snapshot
    folder: str  # "" or with its closing slash
    files: list[str]  # from the folder

    def has(self, *names: str) -> bool:
        return any(self.folder + name in self.snapshot for name in names)

    def text(self, name: str) -> str:
        return text_of(self.snapshot.read(self.folder + name) or b"")

    def with_packages(self, command: str) -> SuiteCommand:
        """From Yarn 2 there may be no node_modules, and only Yarn can find the packages."""
        lock = self.text("yarn.lock") or text_of(self.snapshot.read("yarn.lock") or b"")
        return SuiteCommand(f"yarn {command.removeprefix('npx ')}" if "__metadata:" in lock else command)

    def locked_by(self, tools: dict[str, str]) -> str | None:
        """A workspace has one lock file, at the root."""
        return next((tool for lock, tool in tools.items() if self.has(lock) or lock in self.snapshot), None)


def _python(project: _Project) -> Iterator[SuiteCommand]:
    if project.folder and not project.has(*_PYTHON_MANIFESTS):
        return
    tests = [path for path in project.files if _PYTHON_TEST.search(path)]
    manifests = (*_PYTHON_MANIFESTS, "requirements-dev.txt", "requirements-test.txt")
    uses_pytest = project.has("pytest.ini") or any("pytest" in project.text(name) for name in manifests)
    launcher = project.locked_by(_PYTHON_LAUNCHERS)
    python = f"{launcher} run python" if launcher else "python" if shutil.which("python") else "python3"
    # Django's tests need its own runner, which reports only with a plugin.
    if not uses_pytest and (not tests or project.has("manage.py")):
        return
    texts = [text for text in map(project.text, tests[:50]) if "def test" in text]
    if uses_pytest or not texts or any("pytest" in text or "unittest" not in text for text in texts):
        # With -m, a project that is not installed can be imported.
        yield SuiteCommand(f"{python} -m pytest --junitxml={{report}}")
    else:
        start = posixpath.commonpath([posixpath.dirname(path) for path in tests])
        is_found = not start or project.has(f"{start.partition('/')[0]}/__init__.py")
        yield SuiteCommand(
            f"{python} -m unittest" + ("" if is_found else f" discover -s {shell_word(start)}")
        )


def _javascript(project: _Project) -> Iterator[SuiteCommand]:
    if project.folder and not project.has("package.json"):
        return
    package = _package(project)
    packages = {name for key in ("dependencies", "devDependencies") for name in _keys(dig(package, key))}
    script = str(dig(package, "scripts", "test") or "")
    runner = _runner_in(script)
    tests = [path for path in project.files if _SCRIPT_TEST.search(path)][:50]
    if runner == "node:test" and script.startswith("node "):
        yield project.with_packages(script)  # through npm, it could not be narrowed to one test
    elif runner:
        yield SuiteCommand(f"{project.locked_by(_MANAGERS) or 'npm'} test")
    elif dig(package, "workspaces") or project.has("pnpm-workspace.yaml"):
        return  # each package has its own
    elif name := next((name for name in _BY_PACKAGE if name in packages), None):
        yield project.with_packages(_BY_PACKAGE[name])
    elif (package or not _has_packages(project)) and any("node:test" in project.text(path) for path in tests):
        yield project.with_packages("node --test")


def _playwright(project: _Project) -> Iterator[SuiteCommand]:
    is_configured = project.has(
        *(f"playwright.config.{ending}" for ending in ("ts", "js", "mjs", "cjs", "mts"))
    )
    if is_configured and _runner_in(str(dig(_package(project), "scripts", "test"))) != "Playwright Test":
        yield project.with_packages("npx playwright test")


def _runner_in(script: str) -> str | None:
    """The one runner that a script calls, at its end, where more arguments reach it."""
    found = [
        (runner, call) for call in calls_in(script, read_text=read_nothing) if (runner := runner_of(call))
    ]
    return found[0][0].name if len(found) == 1 and found[0][1].end == len(script.rstrip()) else None


def _package(project: _Project) -> Any:
    try:
        return json.loads(project.text("package.json"))
    except (ValueError, RecursionError):
        return None


def _has_packages(project: _Project) -> bool:
    return any(path.endswith("/package.json") for path in project.files)


def _keys(table: Any) -> list[str]:
    return list(table) if isinstance(table, dict) else []


def _go(project: _Project) -> Iterator[SuiteCommand]:
    if project.has("go.mod"):
        yield SuiteCommand("go test ./...")


def _cargo(project: _Project) -> Iterator[SuiteCommand]:
    if project.has("Cargo.toml"):
        yield SuiteCommand(
            "cargo test" + (" --workspace" if "[workspace]" in project.text("Cargo.toml") else "")
        )


def _jvm(project: _Project) -> Iterator[SuiteCommand]:
    if project.has("pom.xml"):
        maven = "./mvnw" if project.has("mvnw") else "mvn"
        yield SuiteCommand(
            f"{maven} test -Dmaven.test.failure.ignore", "**/target/surefire-reports/TEST-*.xml"
        )
    elif project.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
        gradle = "./gradlew" if project.has("gradlew") else "gradle"
        yield SuiteCommand(f"{gradle} cleanTest test --continue", "**/build/test-results/**/TEST-*.xml")


def _dotnet(project: _Project) -> Iterator[SuiteCommand]:
    if any("/" not in path and path.endswith((".sln", ".slnx")) for path in project.files):
        yield SuiteCommand("dotnet test --logger trx --results-directory {report}")


_PROPOSERS: tuple[Callable[[_Project], Iterator[SuiteCommand]], ...] = (
    _python,
    _javascript,
    _playwright,
    _go,
    _cargo,
    _jvm,
    _dotnet,
)


def propose_suite(snapshot: Snapshot) -> tuple[SuiteCommand, ...]:
    """A command for each language of each project in the repository. None where no tests are in sight."""
    files = [path for path in snapshot.under() if not _ASIDE.search(path)]
    folders = {path[: path.rfind("/") + 1] for path in files if path.count("/") <= _DEEPEST}
    projects = [
        _Project(snapshot, folder, [path[len(folder) :] for path in files if path.startswith(folder)])
        for folder in sorted({"", *folders})
    ]
    if not projects[0].has(*_PYTHON_MANIFESTS):
        projects[0] = _without_inner_python(projects)
    commands = []
    for propose in _PROPOSERS:
        covered: tuple[str, ...] = ()
        # A project takes in the folders below it, except that `./...` stops at another Go module.
        for project in projects:
            if project.folder.startswith(covered) and propose is not _go:
                continue
            for command in propose(project):
                covered += (project.folder,)
                commands.append(_from_the_root(command, project.folder))
    return tuple(commands)


def _without_inner_python(projects: list[_Project]) -> _Project:
    """The root, less the Python tests that belong to a project with a manifest."""
    root, *others = projects
    inner = tuple(project.folder for project in others if project.has(*_PYTHON_MANIFESTS))
    files = [path for path in root.files if not (path.endswith(".py") and path.startswith(inner))]
    return _Project(root.snapshot, "", files)


def _from_the_root(command: SuiteCommand, folder: str) -> SuiteCommand:
    if not folder:
        return command
    return SuiteCommand(
        f"cd {shell_word(folder[:-1])} && {command.run}", command.report and folder + command.report
    )
