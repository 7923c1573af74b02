"""One call of a git hook, and what it has to check. It runs at every commit, so it does without click."""

import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from enforcer.check import CheckOptions, Report, run_check
from enforcer.check.starting_point import adoption
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.bases import default_branch
from enforcer.reporters import text
from enforcer.reporters.terminal import wants_colour


class Push(NamedTuple):
    commit: str
    ref: str  # on the remote
    displaced: str | None  # what the remote has there now


def run_hook(hook: str, remote: str | None = None) -> int:
    """Checks what git is about to commit or push, and returns the exit code."""
    with Repository.discover() as repository:
        if hook == "pre-push":
            listing = sys.stdin.buffer.read().decode(errors="surrogateescape") if remote else ""
            scopes = push_scopes(repository, remote, listing, os.environ)
        else:
            scopes = _commit_scopes(repository, os.environ)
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


def _commit_scopes(repository: Repository, environment: Mapping[str, str]) -> list[CheckOptions]:
    # Git names the index to each commit hook. Without that, someone typed `pre-commit run`.
    if "PRE_COMMIT" not in environment or "GIT_INDEX_FILE" in environment:
        return [CheckOptions(staged=True)]
    if "PRE_COMMIT_FROM_REF" in environment:
        return _manual_scopes(repository, environment)
    # `--all-files` cannot be told from a plain run, and in CI it has nothing staged.
    staged = repository.ask("diff", "--cached", "--quiet") is None
    return ([CheckOptions(staged=True)] if staged else []) + _manual_scopes(repository, environment)


def push_scopes(
    repository: Repository, remote: str | None, listing: str, environment: Mapping[str, str]
) -> list[CheckOptions]:
    """Git passes the remote and lists the refs on standard input. pre-commit passes one ref, in variables."""
    if remote is not None:
        pushes = list(_read_pushes(listing))
    elif remote := environment.get("PRE_COMMIT_REMOTE_NAME"):
        commit = environment.get("PRE_COMMIT_TO_REF") or environment["PRE_COMMIT_LOCAL_BRANCH"]
        pushes = [
            Push(commit, environment["PRE_COMMIT_REMOTE_BRANCH"], environment.get("PRE_COMMIT_FROM_REF"))
        ]
    else:
        return _manual_scopes(repository, environment)
    # Tags and notes are never merged, and a commit of zeros deletes the ref.
    return [
        _push_scope(repository, remote, push)
        for push in pushes
        if push.commit.strip("0") and not push.ref.startswith(("refs/tags/", "refs/notes/"))
    ]


def _manual_scopes(repository: Repository, environment: Mapping[str, str]) -> list[CheckOptions]:
    if start := environment.get("PRE_COMMIT_FROM_REF"):
        return [CheckOptions(base=start, head=environment.get("PRE_COMMIT_TO_REF"))]
    if repository.is_shallow and default_branch(repository) is None:
        raise EnforcerError(
            "This shallow clone has no default branch to compare with, so the branch was not checked.",
            "Fetch the whole history first: `fetch-depth: 0` in actions/checkout.",
        )
    return [CheckOptions()]


def _read_pushes(listing: str) -> Iterator[Push]:
    for line in filter(str.strip, listing.splitlines()):
        # The local name comes first, and may hold spaces: `HEAD@{1 day ago}`.
        fields = line.rsplit(maxsplit=3)
        if len(fields) != 4:
            raise EnforcerError(
                f"The pre-push hook cannot read this line of its input: {line}",
                "Pass git's standard input on to `enforcer git-hook pre-push` unchanged.",
            )
        yield Push(*fields[1:])


def _push_scope(repository: Repository, remote: str, push: Push) -> CheckOptions:
    head = repository.commit(push.commit)
    displaced = repository.resolve(push.displaced) if push.displaced else None
    default = repository.ask("symbolic-ref", "--quiet", f"refs/remotes/{remote}/HEAD")
    default = default or default_branch(repository) or ""
    branch = push.ref.removeprefix("refs/heads/")
    is_default = default in (push.ref, f"refs/remotes/{remote}/{branch}", f"refs/remotes/origin/{branch}")
    if default and not is_default and (repository.is_shallow or repository.merge_base(default, head)):
        # The whole branch, as its pull request will be judged: an earlier push may have skipped the hook.
        rewritten = displaced and repository.merge_base(displaced, head) != displaced
        return CheckOptions(
            base=default, head=head, earlier_heads=(displaced,) if displaced and rewritten else ()
        )
    if displaced:
        return CheckOptions(exact_base=displaced, head=head)
    if default.startswith("refs/remotes/") and repository.merge_base(default, head):
        return CheckOptions(base=default, head=head)
    # A whole history is new to this remote. What came before Enforcer cannot be put right any more.
    return CheckOptions(exact_base=adoption(repository, head) or "", head=head)
