"""`enforcer doctor --try`: the set-up, the server and the suite, run in a clean copy as CI will run them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import tomlkit

from enforcer.artifacts.results import ReportedTest
from enforcer.core.config import SuiteCommand, VerifySettings
from enforcer.core.errors import EnforcerError
from enforcer.core.git.snapshot import Sides, Snapshot
from enforcer.core.network import HttpClient, NetworkError
from enforcer.core.paths import CONFIG_PATH
from enforcer.core.patterns import regex
from enforcer.core.scratch import scratch_folder
from enforcer.core.signals import interruptible
from enforcer.core.text import counted, listed, one_line
from enforcer.evidence import dependencies
from enforcer.evidence.inventory import Inventory
from enforcer.evidence.workspace import CleanCopy
from enforcer.integrations.doctor import GuardLine
from enforcer.integrations.toolchains import setup_command, toolchains_of
from enforcer.runners.model import RunResult, Site, cleaned
from enforcer.runners.server import carry_out
from enforcer.runners.suites.suite import run_suite

_COMPLAINT = regex(r"(?i)error|fatal|not found|no such|cannot|can't|could not|missing|no module")
_LACKING = regex(r"No module named|Cannot find (?:module|package)|Executable doesn't exist")
_NO_PROGRAM = regex(r": (?:command )?not found|is not recognized")
_NO_SERVICE = regex(r"ECONNREFUSED|Connection ?[Rr]efused")
_ASSERTION = regex(r"(?i)assert|expect")
_FIRST_COMPLAINTS, _LAST_LINES = 4, 8


def try_in_a_clean_copy(files: Snapshot, settings: VerifySettings) -> Iterator[GuardLine]:
    """`files` is the working tree, so that a policy can be tried before it is committed."""
    new = files.repository.ask("ls-files", "-zo", "--exclude-standard") or ""
    # `init` has only just written the policy, its instructions and the hidden files.
    paths = filter(None, new.split("\0"))
    if untracked := [path for path in paths if not (path[0] == "." or path.endswith((".md", CONFIG_PATH)))]:
        detail = f"the copy has files that CI will not, as git does not track them: {listed(untracked, 3)}"
        yield GuardLine("clean copy", "unsure", detail, "Commit them.")
    # With no set-up at all, the copy would borrow the dependencies that are installed here. CI has none to lend.
    with _clean_site(files, replace(settings, setup=settings.setup or "exit 0")) as (site, failure):
        yield _setup_line(files, settings, failure)
        if failure:
            return
        if settings.server:
            yield _server_line(files, settings, site)
        for command in settings.suites:
            yield _suite_line(files, settings, command, site)


@contextmanager
def _clean_site(
    files: Snapshot, settings: VerifySettings, with_ignored: bool = False
) -> Iterator[tuple[Site, RunResult | None]]:
    """Also gives the set-up's failure. `with_ignored` adds what the working tree has and git ignores."""
    with interruptible(), scratch_folder() as scratch:
        copy = CleanCopy(scratch, files, settings, is_reused=False)
        if not with_ignored:
            # An environment that is activated in this shell.
            folders, root = copy.env["PATH"].split(os.pathsep), files.repository.root
            others = (
                at for at in folders if not Path(at).is_relative_to(root) or Path(at).is_relative_to(scratch)
            )
            copy.env["PATH"] = os.pathsep.join(others)
        failure = copy.prepare(copy.ignored_files() if with_ignored else {})
        unchanged = Sides(files, files, frozenset())
        yield Site(copy.repository, settings, copy.env, lambda: unchanged, lambda _: False), failure


def _setup_line(files: Snapshot, settings: VerifySettings, failure: RunResult | None) -> GuardLine:
    if failure:
        remedy = f"Correct `setup` in {CONFIG_PATH}, or commit what it needs."
        return GuardLine("setup", "broken", _with_log(failure.detail, failure.log), remedy)
    if settings.setup:
        return GuardLine("setup", "ok", f"`{one_line(settings.setup, 60)}` ran in a clean copy")
    if adding := _add_setup(files):
        return GuardLine("setup", "off", "none is named, so CI installs no dependencies", adding)
    return GuardLine("setup", "ok", "none is named, and the project lists no dependencies")


def _add_setup(files: Snapshot) -> str | None:
    command = setup_command(toolchains_of(files))
    return (
        command and f"Add this under [verify] in {CONFIG_PATH}: {tomlkit.dumps({'setup': command}).strip()}"
    )


def _remedy(files: Snapshot, settings: VerifySettings, cause: str, otherwise: str) -> str:
    """A set-up is the cure only for something that is not installed."""
    is_lacking = _LACKING.search(cause) or _NO_PROGRAM.search(cause)
    return (is_lacking and not settings.setup and _add_setup(files)) or otherwise


def _server_line(files: Snapshot, settings: VerifySettings, site: Site) -> GuardLine:
    assert settings.server
    try:
        result = carry_out(_open_first_page, site, wants_server=True)
    except EnforcerError as error:
        return GuardLine("server", "broken", error.cause, error.remedy)
    if result.passed:
        return GuardLine("server", "ok", f"`{one_line(settings.server.run, 60)}` {result.detail}")
    remedy = (
        f"Correct [verify.server] in {CONFIG_PATH}, or have `setup` make what the app needs. The server must "
        "listen at `url`, and gets its port as {port} and $PORT."
    )
    detail = _with_log(result.detail, result.log)
    return GuardLine("server", "broken", detail, _remedy(files, settings, detail, remedy))


def _open_first_page(site: Site) -> RunResult:
    assert site.server_url and site.settings.server
    try:
        status = HttpClient(site.settings.server.timeout).send(site.server_url, follow=False).status
    except NetworkError as error:
        return RunResult(False, f"the app server stopped answering: {error}")
    # An API may have no page at its root.
    if status < 500:
        return RunResult(True, f"answered with {status} in a clean copy")
    return RunResult(False, f"the app server answered with {status}")


def _suite_line(files: Snapshot, settings: VerifySettings, command: SuiteCommand, site: Site) -> GuardLine:
    shown = f"`{one_line(command.run, 60)}`"
    try:
        result = run_suite(replace(site, settings=replace(site.settings, suite=command)))
        failed = [test for test in result.tests or () if test.status == "failed"]
        if result.passed and _passes(result) and not failed:
            return GuardLine("suite", "ok", f"{shown} ran in a clean copy: {result.detail}")
        if not result.passed:
            detail = _with_log(result.detail, result.log)
        else:
            detail = f"{shown} in a clean copy: {result.detail}" + _first_failure(failed or result.tests)
        if needed := _ignored_but_needed(files, replace(settings, suite=command), result):
            remedy = _remedy(files, settings, detail, "Have `setup` make or install what it needs.")
            detail += f"\nIt does better with what git ignores, which CI will not have: {listed(needed)}"
            return GuardLine("suite", "broken", detail, remedy)
    except EnforcerError as error:
        return GuardLine("suite", "broken", error.cause, error.remedy)
    if result.passed and failed and not _cannot_work(result, failed):
        detail += f"\nThe suite works, but {counted(len(failed), 'test proves', 'tests prove')} nothing yet."
        return GuardLine("suite", "unsure", detail)
    if not result.tests and result.passed and not Inventory(files).paths:
        return GuardLine("suite", "unsure", f"{shown} started, and the project has no tests yet")
    remedy = f"Correct `suite` or `setup` in {CONFIG_PATH}, or the tests."
    return GuardLine("suite", "broken", detail, _remedy(files, settings, detail, remedy))


def _passes(result: RunResult) -> set[str]:
    return {test.id for test in result.tests or () if test.status == "passed"}


def _cannot_work(result: RunResult, failed: list[ReportedTest]) -> bool:
    """A test whose assertion fails may only await its work. One that cannot load or start is another matter."""
    if any(map(_did_not_start, failed)):
        return True
    return not _passes(result) and not any(_ASSERTION.search(test.message) for test in failed)


def _did_not_start(test: ReportedTest) -> bool:
    return not test.name or bool(_LACKING.search(test.message) or _NO_SERVICE.search(test.message))


def _first_failure(tests: Sequence[ReportedTest] | None) -> str:
    """Of tests that failed, or were all skipped."""
    first = max(tests or (), key=_did_not_start, default=None)
    return f"\n{first.id}: {first.message}" if first else ""


def _ignored_but_needed(files: Snapshot, settings: VerifySettings, clean: RunResult) -> list[str]:
    """What the working tree has and git ignores, if more tests pass once the copy has it too."""
    ignored = [*dependencies.installed(files), *dependencies.ignored_files(files)]
    if not ignored or clean.timed_out:
        return []
    with _clean_site(files, replace(settings, setup=None), with_ignored=True) as (site, _):
        return ignored if _passes(run_suite(site)) - _passes(clean) else []


def _with_log(detail: str, log: str) -> str:
    """Some programs print their usage or a stack after the cause, so the end of a log is not enough."""
    lines = [line.rstrip()[:200] for line in cleaned(log).splitlines() if line.strip()]
    complaints = list(filter(_COMPLAINT.search, lines[:-_LAST_LINES]))[:_FIRST_COMPLAINTS]
    gap = ["..."] if len(lines) > len(complaints) + _LAST_LINES else []
    return "\n".join(
        [detail, *(f"| {line.removeprefix('| ')}" for line in (*complaints, *gap, *lines[-_LAST_LINES:]))]
    )
