"""Before a shell command: no skipping the git hooks, and no approving one's own changes."""

import posixpath
import shlex
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from enforcer.core.agents.model import Reply
from enforcer.core.calls import Call, read_nothing, shell_texts, steps_in
from enforcer.core.launchers import SHELLS
from enforcer.core.patterns import regex
from enforcer.core.shell import ASSIGNMENT, program_name
from enforcer.integrations.agents.protected import ASK, why_protected

_ENFORCER = ("enforcer", "enforcer.__main__")
_PRE_COMMIT = ("pre-commit", "pre_commit", "prek")
_WATCHED = ("git", *_ENFORCER, *_PRE_COMMIT, *SHELLS)
# Programs whose arguments are text or files. Any other program may be a launcher that we do not know.
_START_NOTHING = (
    *("echo", "printf", "logger", "say", "notify-send", "grep", "egrep", "fgrep", "rg", "ag", "ack", "pgrep"),
    *("man", "help", "info", "tldr", "apropos", "which", "type", "whereis", "gh", "glab", "sed", "awk", "jq"),
    *("cat", "head", "tail", "less", "wc", "ls", "diff", "touch", "mkdir", "rm", "cp", "mv", "tee"),
    *("test", "[", "[[", ":", "true", "false", "for", "case", "git", *_ENFORCER, *_PRE_COMMIT),
)
_RUNS_TEXT = ("-c", "--command", "--cmd", "--run", "--exec")
_MOST_GUESSES = 5
_DEEPEST_GUESS = 2

_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
# In a cluster such as `-am`, whatever follows an option that takes a value is that value.
_TAKES_VALUE = {
    "commit": regex(
        r"-[aeinopqsvz]*[mFcCt]|--(message|file|author|date|trailer|fixup|squash|template|cleanup"
        r"|re(use|edit)-message)"
    ),
    "merge": regex(r"-[mFsX]|--(message|file|strategy(-option)?)"),
    "push": regex(r"-[a-z]*o|--(push-option|repo|receive-pack|exec)"),
}

_SKIPS_HOOKS = (
    f"This would skip the git hooks that guard the contract. Leave them on and fix what they report. {ASK}"
)
_HOOKED = ("commit", "push", "merge", "pull", "am")
# Git accepts any unambiguous prefix of a long option.
_NO_VERIFY = ("--no-veri", "--no-verif", "--no-verify")
_SHORT_NO_VERIFY = regex(r"-[aeiopqsvz]*n")
_IN_PLACE = regex(r"-[Eanprsuz0]*i|--in-place")
# A mode that leaves the owner able to run the file.
_RUNNABLE = regex(r"[ua]*\+[rw]*x[rw]*|0?[57][0-7][0-7]")


class GitCall(NamedTuple):
    action: str
    options: list[str]
    operands: list[str]
    # The names that `-c` sets, and the folders that `-C` enters.
    settings: list[str]
    folders: list[str]


def possible_steps(script: str, folder: Path = Path(), depth: int = 0) -> Iterator[Call]:
    """Each step of the script, preceded by what it would start if it were a launcher.

    No table holds every launcher, so `wrapper --flag git commit -n` is taken to run git.
    """
    for step in steps_in(script, folder, read_nothing):
        if depth < _DEEPEST_GUESS and step.program not in _START_NOTHING and not shell_texts(step):
            for text in islice(_commands_among(step.arguments), _MOST_GUESSES):
                for guess in possible_steps(text, step.folder, depth + 1):
                    yield guess._replace(variables={**step.variables, **guess.variables})
        yield step


def _commands_among(words: tuple[str, ...]) -> Iterator[str]:
    """The words from each watched program on, with the variables set before it; and the text after `-c`."""
    assignments: list[str] = []
    for position, (before, word) in enumerate(pairwise(("", *words))):
        if program_name(word) in _WATCHED:
            yield shlex.join(["env", *assignments, *words[position:]])
        elif before in _RUNS_TEXT and " " in word:
            yield word
        elif ASSIGNMENT.match(word):
            assignments.append(word)


def read_git(call: Call) -> GitCall | None:
    if call.program != "git":
        return None
    words = iter(call.arguments)
    action, settings, folders = "", [], []
    for action in words:
        if not action.startswith("-"):
            break
        value = next(words, "") if action in _GIT_OPTIONS_WITH_VALUE else action
        if action == "-C":
            folders.append(value)
        else:
            settings.append(value.removeprefix("--config-env=").partition("=")[0])
    git = GitCall(action, [], [], settings, folders)
    for word in words:
        if word == "--":
            git.operands.extend(words)
        else:
            (git.options if word.startswith("-") else git.operands).append(word)
            if action in _TAKES_VALUE and _TAKES_VALUE[action].fullmatch(word):
                next(words, None)
    return git


def check_command(script: str) -> Reply | None:
    reason = next(_objections(script), None)
    return Reply("refuse", f"Enforcer: {reason}") if reason else None


def commits_or_pushes(script: str) -> bool:
    calls = map(read_git, possible_steps(script))
    return any(git and git.action in ("commit", "push") for git in calls)


def _objections(script: str) -> Iterator[str]:
    for call in possible_steps(script):
        if _skips_hooks(call):
            yield _SKIPS_HOOKS
        if call.program in _ENFORCER and (why := _why_for_a_person(call.arguments)):
            yield f"{why} {ASK}"
        yield from filter(None, _protected_targets(call))


def _why_for_a_person(arguments: tuple[str, ...]) -> str | None:
    action = next((word for word in arguments if not word.startswith("-")), "")
    given = {word.partition("=")[0] for word in arguments}
    # After another option, a flag may be that option's value: `--reason --help`.
    flags = {word for before, word in pairwise(arguments) if not before.startswith("-") or "=" in before}
    if flags & {"--help", "-h"} and "--" not in arguments:
        return None
    if action == "amend" or (action == "init" and "--signing-key" in given):
        return "Only a person approves a change to the contract, or enrols a key to do so."
    if action == "review" and ("--list" not in flags or given & {"--accept", "--reject", "--sign"}):
        return "Only a person answers what is up for review. `enforcer review --list` shows it."
    if action == "init" and "--uninstall" in given:
        return "Only a person removes the guards."
    return None


def _skips_hooks(call: Call) -> bool:
    git = read_git(call)
    # Husky is commonly switched off for an install, which commits nothing.
    reaches_git = git is not None or call.program in ("", "export")
    for name, value in call.variables.items():
        if (
            (name in ("SKIP", "PREK_SKIP") and "enforcer" in value)
            or (name in ("HUSKY", "LEFTHOOK") and value in ("0", "false") and reaches_git)
            or (name.startswith("GIT_CONFIG") and "hookspath" in value.lower())
        ):
            return True
    if call.program in _PRE_COMMIT and call.arguments[:1] == ("uninstall",):
        return True
    return git is not None and _git_skips_hooks(git)


def _git_skips_hooks(git: GitCall) -> bool:
    if git.action == "config":
        unsets = any("unset" in word for word in (*git.options, *git.operands))
        return any(map(_steers_hooks, git.operands if unsets else git.operands[:-1]))
    return git.action in _HOOKED and (
        any(map(_steers_hooks, git.settings))
        or any(option in _NO_VERIFY for option in git.options)
        or (git.action == "commit" and any(map(_SHORT_NO_VERIFY.match, git.options)))
    )


def _steers_hooks(setting: str) -> bool:
    return setting.lower() in ("core.hookspath", "enforcer.path")


def _protected_targets(call: Call) -> Iterator[str | None]:
    written, removed = _targets(call)
    for files, removing in (([*call.command.outputs, *written], False), (removed, True)):
        for file in files:
            # In `2>&1`, the target is a descriptor.
            if not file.isdigit():
                yield why_protected(
                    posixpath.normpath(posixpath.join(call.folder.as_posix(), file)), removing
                )


def _targets(call: Call) -> tuple[list[str], list[str]]:
    """The files that its arguments say it writes, and those that it removes or disables."""
    program, words = call.program, call.arguments
    files = [word for word in words if not word.startswith("-")]
    if program in ("cp", "mv", "ln", "install", "rsync"):
        into = [folder for flag, folder in pairwise(words) if flag in ("-t", "--target-directory")]
        return into or files[-1:], files if program == "mv" else []
    if program == "tee" or (program in ("sed", "perl") and any(map(_IN_PLACE.match, words))):
        return files, []
    disables = program == "chmod" and not any(map(_RUNNABLE.fullmatch, words))
    return [], files if disables or program in ("rm", "unlink", "truncate") else []
