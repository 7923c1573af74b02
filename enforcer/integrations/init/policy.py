"""The `enforcer.toml` that `init` writes."""

from collections.abc import Sequence
from typing import Any

import tomlkit

from enforcer.check.report import Report
from enforcer.core.config import Backend, ServerSettings, SuiteCommand, parse_config
from enforcer.core.errors import EnforcerError
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.paths import CONFIG_PATH
from enforcer.core.text import listed
from enforcer.integrations.git_hooks.verdict import has_policy
from enforcer.integrations.init.additions import toml_like
from enforcer.integrations.init.plan import SetupPlan
from enforcer.integrations.projects import projects_in
from enforcer.integrations.servers import propose_server
from enforcer.integrations.suites import needs_pytest_django, propose_suite
from enforcer.runners.suites.suite import why_no_report
from enforcer.runners.suites.tree import ProjectTree

_OPENING = """\
# Enforcer's policy. Tighten it freely; loosening it takes a person's approval.
version = 1

[contracts]
# Guard the requirements of spec-kit, Kiro, OpenSpec, GSD and BMAD.
spec_tools = true
"""
_SERVER = """
# Started for each browser check and each HTTP check.
[verify.server]
"""
_BACKEND = """
# The app calls this one, so it is started first.
[verify.server.backend]
"""
_LEVEL = """\
[evidence]
# A log or a screenshot is enough. Delete the next line to demand a real check or a person's word.
level = "attached"
"""
# Stored policies have these lines.
_RERUN = """\
# `enforcer done` runs the checks again.
rerun = true
"""
_GENTLE = """\
# A gentle start: the wording is locked, and a pass without evidence only warns.
# Delete the next line to demand evidence.
evidence-missing = "warning"
"""
_INHERITED = """\
# Some passes have no evidence yet. Once they have, make this an error:
# evidence-inherited = "error"
"""
_CLEAN = """\
# Every pass has evidence, so one without can only have got round the check.
evidence-inherited = "error"
"""


def plan_policy(
    plan: SetupPlan, report: Report, gentle: bool, suites: Sequence[str], setup: str | None
) -> None:
    """`setup` is the command that installs the project's dependencies."""
    given = _checked(plan, suites)
    if not plan.inside(CONFIG_PATH).exists():
        unproven = any(entry.proven < entry.passing for entry in report.contracts)
        rules = _GENTLE if gentle else _INHERITED if unproven else _CLEAN
        verify = _verify_table(plan, given) + _setup_lines(setup) + _server_tables(plan)
        plan.write(CONFIG_PATH, f"{_OPENING}\n{verify}\n{_ending(rules)}")
        return
    text = before = plan.read(CONFIG_PATH).text
    config = parse_config(text.encode())
    head, _, rules = text.partition("[rules]\n")
    if gentle and rules in (_INHERITED, _CLEAN) and not has_policy(plan.repository, "HEAD"):
        text = head + _ending(_GENTLE)
    elif gentle and config.rules.get("evidence-missing", "error") == "error":
        plan.notes.append(f"{CONFIG_PATH} exists and was kept, so --gentle changed nothing.")
    if given and not config.verify.suites:
        text = _with_suite(text, given)
    elif given and given != config.verify.suites:
        plan.notes.append(
            f"{CONFIG_PATH} has a suite, which was kept. To change it, put this there:\n"
            + _line("suite", _suite_value(given))
        )
    if setup and not config.verify.setup:
        plan.notes.append(
            "Replay runs in a clean copy, without the project's dependencies. If your checks need them, add "
            f"this under [verify] in {CONFIG_PATH}, and approve it with `enforcer amend`:\n"
            + _line("setup", setup)
        )
    if not config.verify.server and (server := propose_server(working_snapshot(plan.repository))):
        plan.notes.append(
            f"This looks like a web app. For browser checks, add this under [verify] in {CONFIG_PATH}, and "
            "approve it with `enforcer amend`:\n" + _line("server", _inline(server))
        )
    if text != before:
        plan.write(CONFIG_PATH, text)


def _ending(rules: str) -> str:
    return (f"{_LEVEL}\n" if rules == _GENTLE else "") + f"[rules]\n{rules}"


def is_as_init_wrote_it(text: str) -> bool:
    """Whether every line is one that `init` writes, whatever its commands are."""
    templates = (
        _OPENING,
        _RERUN,
        _LEVEL,
        _GENTLE,
        _INHERITED,
        _CLEAN,
        _setup_lines("-"),
        _SERVER,
        _BACKEND,
        "[verify]\n[rules]\n\n",
    )
    known = {line for template in templates for line in template.splitlines()}
    lines = text.splitlines()
    is_known = all(
        line in known or line.startswith(("suite = ", "setup = ", "run = ", "url = ")) for line in lines
    )
    return is_known and lines[:1] == _OPENING.splitlines()[:1]


def _checked(plan: SetupPlan, suites: Sequence[str]) -> tuple[SuiteCommand, ...]:
    commands = tuple(SuiteCommand(command.strip()) for command in dict.fromkeys(suites))
    for command in commands:
        if problem := why_no_report(command, ProjectTree(plan.repository)):
            raise EnforcerError(f"--suite {problem}.", "Such as: --suite 'pytest --junitxml={report}'")
    return commands


def _verify_table(plan: SetupPlan, given: tuple[SuiteCommand, ...]) -> str:
    files = working_snapshot(plan.repository)
    suite = given or propose_suite(files)
    if not given:
        plan.notes += [
            f"The tests of {project.folder}manage.py are left out, as Django's runner writes no report. Set up "
            f"pytest-django, and add `{project.from_the_root('pytest')}` to `suite` in {CONFIG_PATH}."
            for project in filter(needs_pytest_django, projects_in(files))
        ]
    if not suite:
        plan.notes.append(
            "No test suite was found. Once there is one, name it:\nenforcer init --suite COMMAND"
        )
    elif not given:
        commands = listed([f"`{command.run}`" for command in suite])
        plan.notes.append(
            f"The test suite is taken to be {commands}. If that is wrong, correct it in {CONFIG_PATH}."
        )
    return "[verify]\n" + (f"{_line('suite', _suite_value(suite))}\n" if suite else "")


def _setup_lines(setup: str | None) -> str:
    return (
        f"# Installs the dependencies into replay's clean copy.\n{_line('setup', setup)}\n" if setup else ""
    )


def _server_tables(plan: SetupPlan) -> str:
    if (server := propose_server(working_snapshot(plan.repository))) is None:
        return ""
    tables = {_SERVER: server, _BACKEND: server.backend} if server.backend else {_SERVER: server}
    commands = " with ".join(f"`{each.run}`" for each in tables.values())
    plan.notes.append(
        f"The app is taken to be served by {commands}. To see that it starts in a clean copy, as it must in CI:"
        "\nenforcer doctor --try"
    )
    return "".join(head + tomlkit.dumps({"run": each.run, "url": each.url}) for head, each in tables.items())


def _inline(server: Backend) -> Any:
    value = tomlkit.inline_table()
    value.update(run=server.run, url=server.url)
    if isinstance(server, ServerSettings) and server.backend:
        value["backend"] = _inline(server.backend)
    return value


def _with_suite(text: str, suite: tuple[SuiteCommand, ...]) -> str:
    document = tomlkit.parse(text)
    document.setdefault("verify", tomlkit.table())["suite"] = _suite_value(suite)
    return toml_like(text, document.as_string())


def _suite_value(suite: tuple[SuiteCommand, ...]) -> Any:
    """An array keeps its tables inline, so the value fits on one line."""
    values = tomlkit.array()
    for command in suite:
        values.append({"run": command.run, "report": command.report} if command.report else command.run)
    return values[0] if len(values) == 1 else values


def _line(key: str, value: Any) -> str:
    return tomlkit.dumps({key: value}).rstrip()
