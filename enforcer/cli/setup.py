"""`enforcer init` and `doctor`."""

import json
import os
import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from enforcer.cli.output import say
from enforcer.core.agents import AGENTS
from enforcer.core.git import Repository
from enforcer.core.paths import SIGNERS_PATH
from enforcer.integrations.agents.readiness import is_set_up, is_used
from enforcer.integrations.agents.session import RULES_FOR_AGENTS
from enforcer.integrations.doctor import describe, diagnose
from enforcer.integrations.init.agents import files_to_instruct, files_with_paragraph
from enforcer.integrations.init.setup import InitOptions, initialise, usual_key
from enforcer.integrations.init.uninstall import uninstall
from enforcer.reporters.phrases import progress


@click.command("init")
@click.option("--gentle", is_flag=True, help="Lock the wording now; only warn of a pass without evidence.")
@click.option(
    "--suite",
    "suites",
    multiple=True,
    metavar="COMMAND",
    help="The command that runs the tests. Repeatable. By default, proposed from the project's files.",
)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(list(AGENTS), case_sensitive=False),
    help="Add hooks to this coding agent's project settings. Repeatable.",
)
@click.option(
    "--instructions/--no-instructions",
    default=None,
    help="Put the rules for agents into AGENTS.md, CLAUDE.md or GEMINI.md. At a terminal, it asks.",
)
@click.option(
    "--pre-commit/--no-pre-commit",
    default=None,
    help="Use the pre-commit framework. By default, only where the repository does.",
)
@click.option("--git-hooks/--no-git-hooks", default=True, help="Check commits, merges and pushes.")
@click.option("--workflow/--no-workflow", default=True, help="Write the GitHub workflows, or the GitLab job.")
@click.option(
    "--ci", type=click.Choice(["github", "gitlab"]), help="Where CI runs. By default, the remote says."
)
@click.option(
    "--hardened", is_flag=True, help="Write workflows that a pull request cannot edit. Needs --owner."
)
@click.option("--owner", metavar="@NAME", help="The code owner who must review changes to the policy.")
@click.option(
    "--source",
    metavar="OWNER/enforcer@REV",
    help="Where CI and pre-commit fetch Enforcer, also as GIT_URL@REV. By default, where it came from.",
)
@click.option(
    "--signing-key", type=click.Path(dir_okay=False, path_type=Path), help="Enrol an SSH key for amendments."
)
@click.option("--uninstall", "is_uninstall", is_flag=True, help="Remove what `init` added, and nothing else.")
def init_command(is_uninstall: bool, **flags: Any) -> None:
    """Set up the policy, git hooks, workflows and agent hooks. Keeps what is there; safe to repeat."""
    options = InitOptions(**flags)
    if is_uninstall and options != InitOptions():
        raise click.UsageError("--uninstall removes everything that `init` added, and takes no other option.")
    if options.hardened and not options.workflow:
        raise click.UsageError("--hardened writes workflows, so it cannot go with --no-workflow.")
    with Repository.discover() as repository:
        if is_uninstall:
            _show(*uninstall(repository), "Nothing of `init`'s was left to remove.")
            return
        if sys.stdin.isatty() and sys.stdout.isatty():
            options = _with_what_is_accepted(options, repository.root)
        report, done, notes = initialise(repository, options)
        for entry in report.contracts:
            say(f"{entry.path}: {progress(entry)}")
        if report.contracts:
            say()
        _show(done, notes, "Enforcer was already set up; no file changed.")
        if not files_with_paragraph(repository.root):
            say("Tell your agent this. `enforcer init --instructions` puts it where agents read it:\n")
            say(_wrapped(RULES_FOR_AGENTS, "  ") + "\n")
        if done:
            say("Commit the new files. This is what `enforcer doctor` now says:\n")
        say(describe(diagnose(repository, os.environ, Path.cwd())))


def _show(done: list[str], notes: list[str], if_nothing: str) -> None:
    say(("\n".join(done) or if_nothing) + "\n")
    for note in notes:
        prose, _, to_type = note.partition("\n")
        say(_wrapped(prose, "* ") + (f"\n      {to_type}" if to_type else ""))
    if notes:
        say()


def _with_what_is_accepted(options: InitOptions, root: Path) -> InitOptions:
    """Offers the person a key, hooks for the agents that the repository uses, and the paragraph."""
    if not options.signing_key and not (root / SIGNERS_PATH).exists() and (key := usual_key()):
        question = f"Enrol {key} to sign amendments? Only if your agent cannot use that key unattended"
        options = replace(options, signing_key=key if click.confirm(question) else None)
    for agent in () if options.agents else AGENTS.values():
        question = f"This repository uses {agent.title}. Add Enforcer's hooks to {agent.settings[0]}?"
        if is_used(agent, root) and not is_set_up(agent, root) and click.confirm(question, default=True):
            options = replace(options, agents=(*options.agents, agent.name))
    lacking = sorted(set(files_to_instruct(root, options.agents)).difference(files_with_paragraph(root)))
    if options.instructions is None and lacking:
        question = f"Add the paragraph that asks agents for evidence to {' and '.join(lacking)}?"
        options = replace(options, instructions=click.confirm(question, default=True) or None)
    return options


def _wrapped(text: str, lead: str) -> str:
    return textwrap.fill(
        text, 100, initial_indent=lead, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )


@click.command("doctor")
@click.option(
    "--format", "format_name", type=click.Choice(["text", "json"]), default="text", help="How to write it."
)
def doctor_command(format_name: str) -> None:
    """Say which guards can fire in this clone and this shell. Exits with 1 if one that is set up cannot."""
    with Repository.discover() as repository:
        lines = diagnose(repository, os.environ, Path.cwd())
    ok = all(line.state != "broken" for line in lines)
    if format_name == "json":
        click.echo(
            json.dumps({"version": 1, "ok": ok, "guards": [line._asdict() for line in lines]}, indent=2)
        )
    else:
        say(describe(lines))
    sys.exit(0 if ok else 1)
