"""A suite for `init` to write, from the project's files."""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from enforcer.core.config import SuiteCommand
from enforcer.core.git.snapshot import Snapshot
from enforcer.core.text import shell_word
from enforcer.integrations.projects import (
    DEEPEST,
    GRADLE_FILES,
    PYTHON_LOCKS,
    PYTHON_MANIFESTS,
    Project,
    projects_in,
)
from enforcer.runners.suites.known import runner_of
from enforcer.source.languages import language_of

# How many test files are read to tell which runner they are for.
_SAMPLE = 50
_TEST_SCRIPTS = ("test", "test:unit", "test:run")
_SCRIPT_RUNNERS = ("vitest", "jest", "react-scripts", "craco", "node", "tsx", "bun")
_BY_PACKAGE = {
    "vitest": "npx vitest run",
    "jest": "npx jest",
    "mocha": "npx mocha --reporter xunit --reporter-option output={report}",
}


class _Proposal(NamedTuple):
    run: str
    report: str | None = None
    # Whether it also runs the tests of a project in a folder below, which would have that proposal.
    takes_in: Callable[[Project, "_Proposal"], bool] = lambda inner, proposal: True
    runner: str = ""
    # The other commands of a `test` script that is made of several.
    more: tuple[str, ...] = ()


def _is_python_project(folder: str, project: Project) -> bool:
    """`folder` is named from the project's. One of tests may list what they need, and is still no project."""
    has_manifest = project.has(*(folder + name for name in PYTHON_MANIFESTS))
    return has_manifest and not re.search(r"\btests?/$", project.folder + folder)


def _uses_pytest(project: Project) -> bool:
    return project.has("pytest.ini") or any("pytest" in project.text(name) for name in PYTHON_MANIFESTS)


def needs_pytest_django(project: Project) -> bool:
    """Django's own runner writes no report."""
    return project.has("manage.py") and not _uses_pytest(project)


def _leaves_tests_to_its_parts(project: Project, settings: str) -> bool:
    """As a root that only sets up a linter does. A part's tests import from the part's own folder."""
    if project.has("pytest.ini") or re.search(r"\[(tool[.:])?pytest|\[tool\.uv\.workspace", settings):
        return False
    folders = project.inner_folders(*PYTHON_MANIFESTS)
    parts = tuple(folder for folder in folders if _is_python_project(folder, project))
    parts = tuple(folder for folder in parts if (project.folder + folder).count("/") <= DEEPEST)
    return any(project.python_tests()) and all(name.startswith(parts) for name in project.python_tests())


def _python(project: Project) -> _Proposal | None:
    if project.folder and not _is_python_project("", project):
        return None
    tests = list(islice(project.python_tests(), _SAMPLE))
    settings = "\n".join(map(project.text, PYTHON_MANIFESTS))
    if _leaves_tests_to_its_parts(project, settings):
        return None
    uses_pytest = _uses_pytest(project)
    if needs_pytest_django(project) or not (uses_pytest or tests):
        return None
    texts = [text for text in map(project.text, tests) if "def test" in text]
    if uses_pytest or not texts or any("pytest" in text or "unittest" not in text for text in texts):
        searched = re.search(r"(?m)^testpaths *=(\s*\[[^\]]*|.*(?:\n[ \t].*)*)", settings)

        def takes_in(inner: Project, _: _Proposal) -> bool:
            if not any(inner.python_tests()):
                return True
            if searched:
                top = inner.folder.removeprefix(project.folder).partition("/")[0]
                return not {top, ".", "*", "**"}.isdisjoint(re.findall(r"(?<![\w/.*-])[\w.*-]+", searched[1]))
            return not inner.has(*PYTHON_LOCKS)

        # With -m, a project that is not installed can be imported.
        return _Proposal(f"{project.python} -m pytest --junitxml={{report}}", takes_in=takes_in)
    start = posixpath.commonpath([posixpath.dirname(path) for path in project.python_tests()])
    is_found = not start or project.has(f"{start.partition('/')[0]}/__init__.py")
    discover = "" if is_found else f" discover -s {shell_word(start)}"
    return _Proposal(f"{project.python} -m unittest{discover}")


def _javascript(project: Project) -> _Proposal | None:
    if project.folder and not project.has("package.json"):
        return None
    is_workspace = project.is_node_workspace
    found = _from_scripts(project) or (None if is_workspace else _from_packages(project))

    def takes_in(inner: Project, proposal: _Proposal) -> bool:
        assert found
        is_separate = not is_workspace and any(map(inner.script, _TEST_SCRIPTS))
        is_named = f" {inner.folder.removeprefix(project.folder)}" in project.script("test")
        return proposal.runner == found.runner and (is_named or not is_separate)

    return found and found._replace(takes_in=takes_in)


def _from_scripts(project: Project) -> _Proposal | None:
    called = dict.fromkeys(re.findall(r"\btest:[\w:-]*\w", project.script("test")))
    parts = [name for name in called if _runner_in(project, name) in _SCRIPT_RUNNERS]
    if parts[1:]:
        first, *more = map(project.run_script, parts)
        return _Proposal(first, runner=_runner_in(project, parts[0]), more=tuple(more))
    for name in _TEST_SCRIPTS:
        runner = _runner_in(project, name)
        if runner == "node" and project.script(name).startswith("node "):
            # Through npm, it could not be narrowed to one test.
            return _Proposal(project.with_packages(project.script(name)), runner=runner)
        # Another language's runner is proposed for that language, and Playwright for its settings.
        if runner in _SCRIPT_RUNNERS:
            return _Proposal(project.run_script(name), runner=runner)
    # As in `vitest run && playwright test`, where no more arguments reach it.
    for call in project.calls_of("test"):
        named = [name for name in _BY_PACKAGE if name in (call.program, *call.arguments)]
        if named and call.folder == Path():
            return _Proposal(project.with_packages(_BY_PACKAGE[named[0]]), runner=named[0])
    return None


def _runner_in(project: Project, script: str) -> str:
    """The one runner that a script calls, in its own folder, and at its end, where more arguments reach it."""
    # `runner_of` passes over a call that takes no arguments, and here each one counts.
    calls = [call for call in project.calls_of(script) if runner_of(call._replace(end=0))]
    is_reached = len(calls) == 1 and calls[0].takes_arguments and calls[0].folder == Path()
    return calls[0].program if is_reached else ""


def _from_packages(project: Project) -> _Proposal | None:
    """Where no script says how the tests are run."""
    inner = project.inner_folders("package.json")
    scripts = [
        path for path in project.test_files() if language_of(path) in ("javascript", "typescript", "tsx")
    ]
    own = [path for path in scripts if not path.startswith(inner)]
    if scripts and not own:
        return None
    if name := next((name for name in _BY_PACKAGE if name in project.packages), None):
        return _Proposal(project.with_packages(_BY_PACKAGE[name]), runner=name)
    texts = [project.text(path) for path in own[:_SAMPLE]]
    if any("bun:test" in text for text in texts):
        return _Proposal("bun test", runner="bun")
    if any("node:test" in text for text in texts):
        return _Proposal(project.with_packages("node --test"), runner="node")
    # Bun's `test` and `expect` need no import.
    units = [text for text in texts if "@playwright/" not in text]
    is_buns = project.package_manager == "bun" and units and not re.search("vitest|@jest/", "".join(units))
    return _Proposal("bun test", runner="bun") if is_buns else None


def _playwright(project: Project) -> _Proposal | None:
    if _runner_in(project, "test") == "playwright":
        command = project.run_script("test")
    elif project.has(*(f"playwright.config.{ending}" for ending in ("ts", "js", "mjs", "cjs", "mts"))):
        command = project.with_packages("npx playwright test")
    else:
        return None
    return _Proposal(command, takes_in=lambda inner, _: not inner.has("package.json"))


def _go(project: Project) -> _Proposal | None:
    # `./...` stops at another module.
    return _Proposal("go test ./...", takes_in=lambda inner, _: False) if project.has("go.mod") else None


def _cargo(project: Project) -> _Proposal | None:
    if not project.has("Cargo.toml"):
        return None
    if "[workspace]" in project.text("Cargo.toml"):
        return _Proposal("cargo test --workspace")
    # A desktop app's shell, such as src-tauri/, takes minutes to build and may have no tests.
    sources = (project.text(path) for path in project.files() if path.endswith(".rs"))
    is_tested = not project.folder or any("test]" in source for source in sources)
    return _Proposal("cargo test") if is_tested else None


def _jvm(project: Project) -> _Proposal | None:
    if project.has("pom.xml"):
        maven = "./mvnw" if project.has("mvnw") else "mvn"
        return _Proposal(f"{maven} test -Dmaven.test.failure.ignore", "**/target/surefire-reports/TEST-*.xml")
    if project.has(*GRADLE_FILES):
        gradle = "./gradlew" if project.has("gradlew") else "gradle"
        return _Proposal(f"{gradle} cleanTest test --continue", "**/build/test-results/**/TEST-*.xml")
    return None


def _dotnet(project: Project) -> _Proposal | None:
    if (settings := project.dotnet_settings()) is None:
        return None
    # Microsoft.Testing.Platform has no `--logger`, and there xUnit has a reporter of its own.
    is_xunits = "xunit.v3" in settings and "Extensions.TrxReport" not in settings
    option = "--report-xunit-trx" if is_xunits else "--report-trx"
    if "Microsoft.Testing.Platform" not in project.nearest("global.json")[1]:
        is_bridged = re.search(r"(?i)<TestingPlatformDotnetTestSupport>\s*true", settings)
        option = f"-- {option}" if is_bridged else "--logger trx"
    return _Proposal(f"dotnet test {option} --results-directory {{report}}")


def propose_suite(snapshot: Snapshot) -> tuple[SuiteCommand, ...]:
    """A command for each language of each project in the repository. Empty where no tests are in sight."""
    projects = projects_in(snapshot)
    return tuple(
        SuiteCommand(project.from_the_root(run), one.report and project.folder + one.report)
        for propose in (_python, _javascript, _playwright, _go, _cargo, _jvm, _dotnet)
        for project, one in _without_repeats(projects, propose)
        for run in (one.run, *one.more)
    )


def _without_repeats(
    projects: list[Project], propose: Callable[[Project], _Proposal | None]
) -> Iterator[tuple[Project, _Proposal]]:
    kept: dict[str, _Proposal] = {}
    for project in projects:
        if (proposal := propose(project)) is None:
            continue
        outer = (one for folder, one in kept.items() if project.folder.startswith(folder))
        if not any(one.takes_in(project, proposal) for one in outer):
            kept[project.folder] = proposal
            yield project, proposal
