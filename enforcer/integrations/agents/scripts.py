"""An agent's shell script as the commands that it runs, and the folder that each runs in."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.core.shell import Command, parse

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
_DEEPEST = 5


class GitCall(NamedTuple):
    action: str
    options: list[str]
    operands: list[str]
    # The names that `-c` sets, and the folders that `-C` enters.
    settings: list[str]
    folders: list[str]


def walk(script: str, folder: str = "", depth: int = 0) -> Iterator[tuple[Command, str]]:
    """Each command, with where the script has gone by `cd`. What it hands to another shell follows it."""
    for command in parse(script):
        if (arguments := command.arguments_of("cd")) is not None:
            folder = posixpath.join(folder, *arguments[-1:])
        yield command, folder
        for inner in command.inner_scripts() if depth < _DEEPEST else ():
            yield from walk(inner, folder, depth + 1)


def read_git(command: Command) -> GitCall | None:
    if (arguments := command.arguments_of("git")) is None:
        return None
    words = iter(arguments)
    action, settings, folders = "", [], []
    for action in words:
        if not action.startswith("-"):
            break
        value = next(words, "") if action in _GIT_OPTIONS_WITH_VALUE else action
        if action == "-C":
            folders.append(value)
        else:
            settings.append(value.removeprefix("--config-env=").partition("=")[0])
    call = GitCall(action, [], [], settings, folders)
    for word in words:
        if word == "--":
            call.operands.extend(words)
        else:
            (call.options if word.startswith("-") else call.operands).append(word)
            if action in _TAKES_VALUE and _TAKES_VALUE[action].fullmatch(word):
                next(words, None)
    return call
