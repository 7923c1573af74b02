"""A suite for `init` to write, from the project's files."""

import posixpath
import shutil
from collections.abc import Callable, Iterator
from itertools import islice

from enforcer.artifacts.text import dig
from enforcer.core.calls import calls_in, read_nothing
from enforcer.core.config import SuiteCommand
from enforcer.core.git.snapshot import Snapshot
from enforcer.core.text import shell_word
from enforcer.integrations.projects import PYTHON_MANIFESTS, Project, projects_in
from enforcer.rules.policy.guards import table
from enforcer.runners.suites.known import runner_of
from enforcer.source.languages import language_of

# How many test files are read to tell which runner they are for.
_SAMPLE = 50
_PYTHON_LAUNCHERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_BY_PACKAGE = {
    "vitest": "npx vitest run",
    "jest": "npx jest",
    "mocha": "npx mocha --reporter xunit --reporter-option output={report}",
}


def _with_packages(project: Project, command: str) -> SuiteCommand:
    """From Yarn 2 there may be no node_modules, and only Yarn can find the packages."""
    _, lock = project.nearest("yarn.lock")
    return SuiteCommand(f"yarn {command.removeprefix('npx ')}" if "__metadata:" in lock else command)


def _locking_tool(project: Project, tools: dict[str, str]) -> str | None:
    """The tool whose lock file is here or, for a workspace, at the root."""
    return next((tool for lock, tool in tools.items() if project.has(lock) or lock in project.snapshot), None)


def _python(project: Project) -> Iterator[SuiteCommand]:
    if project.folder and not project.has(*PYTHON_MANIFESTS):
        return
    tests = list(islice(project.python_tests(), _SAMPLE))
    uses_pytest = project.has("pytest.ini") or any(
        "pytest" in project.text(name) for name in PYTHON_MANIFESTS
    )
    launcher = _locking_tool(project, _PYTHON_LAUNCHERS)
    python = f"{launcher} run python" if launcher else "python" if shutil.which("python") else "python3"
    # Django's tests need its own runner, which reports only with a plugin.
    if not uses_pytest and (not tests or project.has("manage.py")):
        return
    texts = [text for text in map(project.text, tests) if "def test" in text]
    if uses_pytest or not texts or any("pytest" in text or "unittest" not in text for text in texts):
        # With -m, a project that is not installed can be imported.
        yield SuiteCommand(f"{python} -m pytest --junitxml={{report}}")
    else:
        start = posixpath.commonpath([posixpath.dirname(path) for path in project.python_tests()])
        is_found = not start or project.has(f"{start.partition('/')[0]}/__init__.py")
        yield SuiteCommand(
            f"{python} -m unittest" + ("" if is_found else f" discover -s {shell_word(start)}")
        )


def _javascript(project: Project) -> Iterator[SuiteCommand]:
    if project.folder and not project.has("package.json"):
        return
    package = project.data("package.json")
    packages = {name for key in ("dependencies", "devDependencies") for name in table(package.get(key))}
    script = str(dig(package, "scripts", "test") or "")
    runner = _runner_in(script)
    if runner == "node:test" and script.startswith("node "):
        yield _with_packages(project, script)  # through npm, it could not be narrowed to one test
    elif runner:
        yield SuiteCommand(f"{_locking_tool(project, _MANAGERS) or 'npm'} test")
    elif dig(package, "workspaces") or project.has("pnpm-workspace.yaml"):
        return  # each package has its own
    elif name := next((name for name in _BY_PACKAGE if name in packages), None):
        yield _with_packages(project, _BY_PACKAGE[name])
    elif (package or not _has_packages(project)) and _uses_node_test(project):
        yield _with_packages(project, "node --test")


def _playwright(project: Project) -> Iterator[SuiteCommand]:
    is_configured = project.has(
        *(f"playwright.config.{ending}" for ending in ("ts", "js", "mjs", "cjs", "mts"))
    )
    if (
        is_configured
        and _runner_in(str(dig(project.data("package.json"), "scripts", "test"))) != "Playwright Test"
    ):
        yield _with_packages(project, "npx playwright test")


def _runner_in(script: str) -> str | None:
    """The one runner that a script calls, at its end, where more arguments reach it."""
    found = [
        (runner, call) for call in calls_in(script, read_text=read_nothing) if (runner := runner_of(call))
    ]
    return found[0][0].name if len(found) == 1 and found[0][1].end == len(script.rstrip()) else None


def _uses_node_test(project: Project) -> bool:
    scripts = [
        path for path in project.test_files() if language_of(path) in ("javascript", "typescript", "tsx")
    ]
    return any("node:test" in project.text(path) for path in scripts[:_SAMPLE])


def _has_packages(project: Project) -> bool:
    return any(path.endswith("/package.json") for path in project.files())


def _go(project: Project) -> Iterator[SuiteCommand]:
    if project.has("go.mod"):
        yield SuiteCommand("go test ./...")


def _cargo(project: Project) -> Iterator[SuiteCommand]:
    if project.has("Cargo.toml"):
        yield SuiteCommand(
            "cargo test" + (" --workspace" if "[workspace]" in project.text("Cargo.toml") else "")
        )


def _jvm(project: Project) -> Iterator[SuiteCommand]:
    if project.has("pom.xml"):
        maven = "./mvnw" if project.has("mvnw") else "mvn"
        yield SuiteCommand(
            f"{maven} test -Dmaven.test.failure.ignore", "**/target/surefire-reports/TEST-*.xml"
        )
    elif project.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
        gradle = "./gradlew" if project.has("gradlew") else "gradle"
        yield SuiteCommand(f"{gradle} cleanTest test --continue", "**/build/test-results/**/TEST-*.xml")


def _dotnet(project: Project) -> Iterator[SuiteCommand]:
    if any("/" not in path and path.endswith((".sln", ".slnx")) for path in project.files()):
        yield SuiteCommand("dotnet test --logger trx --results-directory {report}")


_PROPOSERS: tuple[Callable[[Project], Iterator[SuiteCommand]], ...] = (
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
    projects = projects_in(snapshot)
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


def _from_the_root(command: SuiteCommand, folder: str) -> SuiteCommand:
    if not folder:
        return command
    return SuiteCommand(
        f"cd {shell_word(folder[:-1])} && {command.run}", command.report and folder + command.report
    )
