"""One call of a git hook. It runs at every commit, so it does without click."""

import os
import sys
from dataclasses import replace

from enforcer.check import CheckOptions, Report, run_check
from enforcer.core.git import Repository
from enforcer.integrations.git_hooks.scopes import commit_scopes, push_scopes
from enforcer.reporters import text
from enforcer.reporters.terminal import wants_colour


def run_hook(hook: str, remote: str | None = None) -> int:
    """Returns the exit code."""
    with Repository.discover() as repository:
        if hook == "pre-push":
            listing = sys.stdin.buffer.read().decode(errors="surrogateescape") if remote else ""
            scopes = push_scopes(repository, remote, listing, os.environ)
        else:
            scopes = commit_scopes(repository, os.environ)
        for options in scopes:
            report = _verdict(repository, options)
            if not report.ok and options.staged and _is_approved_now(repository, options):
                report = _verdict(repository, options)
            # A commit that leaves the lists alone should not hear from Enforcer.
            if report.findings or report.notices or any(entry.changed for entry in report.contracts):
                sys.stdout.write(text.render(report, colour=wants_colour()) + "\n")
                sys.stdout.flush()
            if not report.ok:
                return 1
    return 0


def _verdict(repository: Repository, options: CheckOptions) -> Report:
    report = run_check(repository, replace(options, replay_elsewhere=True))
    # An open request is shown by the commit that files it, and not again by every later one.
    report = replace(report, requests=tuple(request for request in report.requests if request.new))
    if report.ok:
        return report
    from enforcer.integrations.git_hooks.verdict import reconsider

    return reconsider(repository, report, options.staged)


def _is_approved_now(repository: Repository, options: CheckOptions) -> bool:
    # An editor or a script that takes git's output for itself would hang on a question.
    if not sys.stderr.isatty():
        return False
    from enforcer.integrations.git_hooks.offer import offer_approval

    return offer_approval(repository, options, os.environ, wants_colour())
