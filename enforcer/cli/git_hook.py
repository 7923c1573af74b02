"""`enforcer git-hook`: what git and pre-commit call."""

import os
import sys
from dataclasses import replace

import click

from enforcer.check import run_check
from enforcer.cli.output import show
from enforcer.core.git import Repository
from enforcer.core.paths import GIT_HOOKS
from enforcer.integrations.git_hooks.scopes import commit_scopes, push_scopes


@click.command("git-hook")
@click.argument("hook", type=click.Choice(GIT_HOOKS))
@click.argument("remote", required=False)
@click.argument("url", required=False)
def command(hook: str, remote: str | None, url: str | None) -> None:
    """Check a commit or a push, as a git hook. `init` sets this up."""
    with Repository.discover() as repository:
        if hook == "pre-push":
            listing = sys.stdin.buffer.read().decode(errors="surrogateescape") if remote else ""
            scopes = push_scopes(repository, remote, listing, os.environ)
        else:
            scopes = commit_scopes(repository, os.environ)
        for options in scopes:
            report = run_check(repository, replace(options, replay_elsewhere=True))
            if not report.ok:
                from enforcer.integrations.git_hooks.verdict import reconsider

                report = reconsider(repository, report, options.staged)
            # A commit that leaves the lists alone should not hear from Enforcer.
            if report.findings or report.notices or any(entry.changed for entry in report.contracts):
                show(report, "text")
            if not report.ok:
                sys.exit(1)
