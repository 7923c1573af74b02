"""Before a shell command: no skipping the git hooks, and no approving one's own changes."""

import posixpath
from collections.abc import Iterator
from itertools import pairwise

from enforcer.core.agents.model import Reply
from enforcer.core.patterns import regex
from enforcer.core.shell import Command, parse
from enforcer.integrations.agents.protected import ASK, why_protected

_SKIPS_HOOKS = (
    f"This would skip the git hooks that guard the contract. Leave them on and fix what they report. {ASK}"
)
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_HOOKED = ("commit", "push", "merge", "pull", "am")
_TAKES_VALUE = regex(r"-[a-z]*[mFcCt]|--(message|file|author|date|trailer|fixup|squash|template)")
# In a cluster such as `-anm`, whatever follows an option that takes a value is that value.
_SHORT_NO_VERIFY = regex(r"-[aeiopqsvz]*n")
_IN_PLACE = regex(r"-[Eanprsuz0]*i|--in-place")
# A mode that leaves the owner able to run the file.
_RUNNABLE = regex(r"[ua]*\+[rw]*x[rw]*|0?[57][0-7][0-7]")
_DEEPEST = 5


def check_command(script: str) -> Reply | None:
    reason = next(_objections(script, 0), None)
    return Reply("refuse", f"Enforcer: {reason}") if reason else None


def _objections(script: str, depth: int) -> Iterator[str]:
    folder = ""
    for command in parse(script):
        if (arguments := command.arguments_of("cd")) is not None:
            folder = posixpath.join(folder, *arguments[-1:])
        if _skips_hooks(command):
            yield _SKIPS_HOOKS
        if _approves(command.arguments_of("enforcer") or []):
            yield f"Only a person approves a change to the contract, or enrols a key to do so. {ASK}"
        yield from filter(None, _protected_targets(command, folder))
        for inner in command.inner_scripts() if depth < _DEEPEST else ():
            yield from _objections(inner, depth + 1)


def _approves(arguments: list[str]) -> bool:
    if "--help" in arguments or "-h" in arguments:
        return False
    enrols = arguments[:1] == ["init"] and any(word.startswith("--signing-key") for word in arguments)
    return arguments[:1] == ["amend"] or enrols


def _skips_hooks(command: Command) -> bool:
    git = command.arguments_of("git")
    # Husky is commonly switched off for an install, which commits nothing.
    reaches_git = git is not None or command.program in ("", "export")
    for name, value in command.assignments:
        if (
            (name == "SKIP" and "enforcer" in value)
            or (name in ("HUSKY", "LEFTHOOK") and value in ("0", "false") and reaches_git)
            or (name.startswith("GIT_CONFIG") and "hookspath" in value.lower())
        ):
            return True
    if (command.arguments_of("pre-commit") or [])[:1] == ["uninstall"]:
        return True
    return git is not None and _git_skips_hooks(git)


def _git_skips_hooks(arguments: list[str]) -> bool:
    words = iter(arguments)
    overridden = False
    action = ""
    for action in words:
        if not action.startswith("-"):
            break
        setting = next(words, "") if action in _GIT_OPTIONS_WITH_VALUE else action
        overridden |= _steers_hooks(setting.removeprefix("--config-env=").partition("=")[0])
    if action == "config":
        return _sets_hooks(list(words))
    if action not in _HOOKED:
        return False
    for word in words:
        if word == "--":
            break
        # Git accepts any unambiguous prefix of a long option.
        if word in ("--no-veri", "--no-verif", "--no-verify") or (
            action == "commit" and _SHORT_NO_VERIFY.match(word)
        ):
            return True
        if _TAKES_VALUE.fullmatch(word):
            next(words, None)
    return overridden


def _steers_hooks(setting: str) -> bool:
    return setting.lower() in ("core.hookspath", "enforcer.path")


def _sets_hooks(arguments: list[str]) -> bool:
    unsets = any("unset" in word for word in arguments)
    return any(map(_steers_hooks, arguments if unsets else arguments[:-1]))


def _protected_targets(command: Command, folder: str) -> Iterator[str | None]:
    """`folder` is where the script has gone with `cd`."""
    written, removed = _targets(command)
    for files, removing in (([*command.outputs, *written], False), (removed, True)):
        for file in files:
            # In `2>&1`, the target is a descriptor.
            if not file.isdigit():
                yield why_protected(posixpath.normpath(posixpath.join(folder, file)), removing)


def _targets(command: Command) -> tuple[list[str], list[str]]:
    """The files that its arguments say it writes, and those that it removes or disables."""
    program, words = command.program, command.words
    files = [word for word in words[1:] if not word.startswith("-")]
    if program in ("cp", "mv", "ln", "install", "rsync"):
        into = [folder for flag, folder in pairwise(words) if flag in ("-t", "--target-directory")]
        return into or files[-1:], files if program == "mv" else []
    if program == "tee" or (program in ("sed", "perl") and any(map(_IN_PLACE.match, words))):
        return files, []
    disables = program == "chmod" and not any(map(_RUNNABLE.fullmatch, words))
    return [], files if disables or program in ("rm", "unlink", "truncate") else []
