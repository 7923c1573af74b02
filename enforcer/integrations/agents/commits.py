"""Before `git commit` or `git push`: the check that git's own hook would make, since that may never run."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from enforcer.check import CheckOptions, run_check
from enforcer.core.agents.model import Agent, Reply
from enforcer.core.calls import Call, shell_texts
from enforcer.core.git import Repository
from enforcer.core.git.repository import read_file
from enforcer.core.git.snapshot import against_index
from enforcer.core.patterns import regex
from enforcer.integrations.agents.commands import GitCall, possible_steps, read_git
from enforcer.integrations.agents.damage import describe
from enforcer.integrations.agents.memory import find_root
from enforcer.integrations.git_hooks.hook import push_scopes
from enforcer.integrations.git_hooks.verdict import reconsider

_EVERYTHING = [":/"]
_CLUSTER = regex(r"^-[^mFCStu]*.?")

# Commands whose effect on the commit is known beforehand: they change nothing, or they only stage files.
_FORESEEN = (
    *("", "cd", "pwd", "echo", "printf", "cat", "ls", "head", "tail", "grep", "wc", "date", "sleep"),
    *("true", "test", "[", "set", "export", "exit", "fi", "}"),
)
_FORESEEN_GIT = ("add", "stage", "commit", "push", "status", "diff", "log", "show", "fetch", "rev-parse")


def check_commits(script: str, start: Path, agent: Agent) -> Reply | None:
    """Everything is judged as it stands now, before the first command of the script has run."""
    added: list[tuple[Path, GitCall]] = []
    unforeseen = None
    for step in possible_steps(script):
        git = read_git(step)
        place = _place(start, str(step.folder), *(git.folders if git else ()))
        root = find_root(place)
        if git and git.action in ("add", "stage"):
            added.append((place, git))
        elif git and git.action in ("commit", "push") and root and not _only_looks(git):
            with Repository.discover(root) as repository:
                here = [(where, call) for where, call in added if find_root(where) == root]
                if text := _objection(repository, [*here, (place, git)], unforeseen, agent):
                    return Reply("refuse", text)
        if not _is_foreseen(step, git):
            unforeseen = unforeseen or (f"git {git.action}" if git else step.command.program or ">")
    return None


def _place(start: Path, *folders: str) -> Path:
    """A folder that is named by a variable, or not yet made, is taken to be where the script starts."""
    place = start.joinpath(*map(os.path.expanduser, folders))
    return place.resolve() if os.path.isdir(place) else start  # noqa: PTH112 (it never raises)


def _only_looks(git: GitCall) -> bool:
    is_undone = any(option.startswith("--no-d") for option in git.options)
    return not is_undone and _has_option(git, "hn" if git.action == "push" else "h", "--help", "--dry-run")


def _is_foreseen(step: Call, git: GitCall | None) -> bool:
    if any(not target.isdigit() and target != "/dev/null" for target in step.command.outputs):
        return False
    if git is None:
        return step.command.program in _FORESEEN or bool(shell_texts(step))
    if git.action in ("checkout", "switch"):
        return git.options in (["-b"], ["-c"]) and len(git.operands) == 1
    if git.action in ("branch", "config", "remote"):
        return not _has_option(git, "fmMcC", "--force", "--move", "--copy")
    return git.action in _FORESEEN_GIT


def _objection(
    repository: Repository, calls: list[tuple[Path, GitCall]], unforeseen: str | None, agent: Agent
) -> str | None:
    """`calls` are the script's `git add`s so far, then the commit or push itself."""
    git = calls[-1][1]
    alone = f"Run `git {git.action}` as a command of its own."
    if git.action == "push":
        scopes = list(_push_scopes(repository, git))
    elif repository.ask("ls-files", "--unmerged"):
        # What the commit would hold cannot be worked out while the index has conflicts.
        unsettled = f"Enforcer: settle the merge's conflicts and stage them with `git add` first. {alone}"
        return None if agent.runs_git_hooks else unsettled
    else:
        scopes = [CheckOptions(staged=True, edits=_would_commit(repository, calls))]
    for options in scopes:
        report = run_check(repository, replace(options, replay_elsewhere=True))
        if not report.ok:
            report = reconsider(repository, report, options.staged)
        if errors := [finding for finding in report.findings if finding.severity == "error"]:
            opening = f"Enforcer: this {git.action} would break the contract, so nothing was run."
            if unforeseen:
                opening += f" If `{unforeseen}` repairs that, run it first. {alone}"
            return describe(" ".join([opening, *report.notices]), errors)
        if unforeseen and report.contracts and not agent.runs_git_hooks:
            return (
                f"Enforcer: nothing was run. {agent.title} runs no git hooks, so a {git.action} is checked "
                f"beforehand, and `{unforeseen}` could still change what it holds. {alone}"
            )
    return None


def _would_commit(repository: Repository, calls: list[tuple[Path, GitCall]]) -> dict[str, bytes | None]:
    """The files to lay over the index. `calls` are each `git add`, then the commit, with their folders."""
    *adds, (place, commit) = calls
    paths: set[str] = set()
    for where, add in adds:
        others = [] if _has_option(add, "u", "--update") else ["--others"]
        if others and not _has_option(add, "f", "--force"):
            others.append("--exclude-standard")
        paths |= _listed(repository, where, ["--modified", *others], _pathspecs(add) or _EVERYTHING)
    named = _pathspecs(commit)
    if named or _has_option(commit, "a", "--all"):
        paths |= _listed(repository, place, ["--modified"], named or _EVERYTHING)
    left_out: dict[str, bytes | None] = {}
    if named and named != _EVERYTHING and not _has_option(commit, "i", "--include"):
        # Such a commit holds only what it names, whatever else is staged.
        base, _, staged = against_index(repository, repository.resolve("HEAD"))
        kinds = ["--cached", "--others", *(["--with-tree=HEAD"] if base.commit else [])]
        only = _listed(repository, place, kinds, named)
        paths &= only
        left_out = {path: base.read(path) for path in staged - only}
    files = {path: repository.root / path for path in paths}
    return left_out | {
        path: read_file(file) if file.is_file() and not file.is_symlink() else None
        for path, file in files.items()
        if not file.is_dir()
    }


def _pathspecs(git: GitCall) -> list[str]:
    """The paths that it names. With a variable or a file of paths among them, that may be every path."""
    unknown = any(mark in word for word in git.operands for mark in "$`{~")
    return _EVERYTHING if unknown or _has_option(git, "", "--pathspec-from-file") else git.operands


def _listed(repository: Repository, place: Path, kinds: list[str], pathspecs: list[str]) -> set[str]:
    listing = repository.ask("-C", str(place), "ls-files", "-z", "--full-name", *kinds, "--", *pathspecs)
    return set((listing or "").split("\0")[:-1])


def _push_scopes(repository: Repository, git: GitCall) -> Iterator[CheckOptions]:
    if _has_option(git, "d", "--delete") or repository.resolve("HEAD") is None:
        return
    remote, *specs = git.operands or [
        repository.ask("config", f"branch.{repository.branch}.remote") or "origin"
    ]
    if _has_option(git, "", "--all", "--branches", "--mirror"):
        specs = (repository.ask("for-each-ref", "--format=%(refname)", "refs/heads") or "").split()
    elif not specs and not _has_option(git, "", "--tags"):
        specs = ["HEAD"]
    for spec in specs:
        source, _, target = spec.removeprefix("+").partition(":")
        if not source or repository.resolve(f"refs/tags/{target or source}"):
            continue
        # A branch that the script has yet to make, or names by a variable, starts as the current one.
        commit = repository.resolve(source) or repository.commit("HEAD")
        is_current = source in ("HEAD", "@") or "$" in source
        ref = target or (is_current and repository.branch) or source
        ref = ref if ref.startswith("refs/") else f"refs/heads/{ref}"
        displaced = repository.resolve(f"refs/remotes/{remote}/{ref.removeprefix('refs/heads/')}")
        yield from push_scopes(repository, remote, f"- {commit} {''.join(ref.split())} {displaced or 0}", {})


def _has_option(git: GitCall, letters: str, *names: str) -> bool:
    """Letters may stand in a cluster such as `-am`, up to the first that takes a value."""
    for option in git.options:
        cluster = "" if option.startswith("--") else _CLUSTER.findall(option)[0]
        if option.partition("=")[0] in names or set(letters).intersection(cluster):
            return True
    return False
