"""`enforcer init`."""

import os
import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from enforcer.cli.output import say
from enforcer.commands.progress.instructions import rules_for_agents
from enforcer.core.agents import AGENTS
from enforcer.core.git import Repository
from enforcer.core.paths import PRE_COMMIT_CONFIG, PREK_CONFIG, SIGNERS_PATH, VENDOR_FOLDER
from enforcer.integrations.agents.readiness import is_set_up, is_used
from enforcer.integrations.doctor import describe, diagnose
from enforcer.integrations.init.agents import files_with_paragraph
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
    default=True,
    help="Put the rules for agents into AGENTS.md, CLAUDE.md or GEMINI.md.",
)
@click.option(
    "--pre-commit/--no-pre-commit",
    default=None,
    help="Use pre-commit or prek. By default, only where the repository does.",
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
    "--vendor",
    is_flag=True,
    help=f"Put the Action into {VENDOR_FOLDER}, for CI to run from there. The default where no source is known.",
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
    if options.vendor and options.source is not None:
        raise click.UsageError("--vendor and --source each say where CI finds Enforcer. Give one of them.")
    with Repository.discover() as repository:
        if options.source and not (options.workflow or _may_use_pre_commit(options, repository.root)):
            raise click.UsageError("With --no-workflow and no pre-commit entry, nothing would use --source.")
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
            say(_wrapped(rules_for_agents(has_server=False)[0], "  ") + "\n")
        if done:
            say("Commit the new files. This is what `enforcer doctor` now says:\n")
        say(describe(diagnose(repository, os.environ, Path.cwd())))
        if any(entry.contract.has_statuses and entry.proven < entry.passing for entry in report.contracts):
            say("\nNext: `enforcer adopt` finds out which of the passes are true.")


def _may_use_pre_commit(options: InitOptions, root: Path) -> bool:
    is_configured = any((root / path).exists() for path in (PRE_COMMIT_CONFIG, PREK_CONFIG))
    return options.git_hooks and (is_configured if options.pre_commit is None else options.pre_commit)


def _show(done: list[str], notes: list[str], if_nothing: str) -> None:
    say(("\n".join(done) or if_nothing) + "\n")
    for note in notes:
        prose, _, to_type = note.partition("\n")
        say(_wrapped(prose, "* ") + (f"\n      {to_type}" if to_type else ""))
    if notes:
        say()


def _with_what_is_accepted(options: InitOptions, root: Path) -> InitOptions:
    """Offers the person a key, and hooks for the agents that the repository uses."""
    if not options.signing_key and not (root / SIGNERS_PATH).exists() and (key := usual_key()):
        question = f"Enrol {key} to sign amendments? Only if your agent cannot use that key unattended"
        options = replace(options, signing_key=key if click.confirm(question) else None)
    for agent in () if options.agents else AGENTS.values():
        question = f"This repository uses {agent.title}. Add Enforcer's hooks to {agent.settings[0]}?"
        if is_used(agent, root) and not is_set_up(agent, root) and click.confirm(question, default=True):
            options = replace(options, agents=(*options.agents, agent.name))
    return options


def _wrapped(text: str, lead: str) -> str:
    return textwrap.fill(
        text, 100, initial_indent=lead, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
