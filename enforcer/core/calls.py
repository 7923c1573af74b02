"""The programs that a shell command starts, seen through launchers such as `npx`, `uv run` and `npm test`."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from enforcer.artifacts.text import dig, text_of
from enforcer.core import limits, shell
from enforcer.core.patterns import regex

# Programs that run the rest of their line on this machine, with this environment.
_LAUNCHERS = regex(
    r"env|exec|command|time|timeout|nice|nohup|stdbuf|xvfb-run|cross-env|dotenv|c8|nyc|npx|pnpx|bunx|uvx"
    r"|npm|pnpm|yarn|(?:python|pypy)[\d.]*|py|uv|poetry|pdm|pipenv|hatch|rye|pixi|pipx|conda|coverage"
)
_NEED_RUN = ("uv", "poetry", "pdm", "pipenv", "hatch", "rye", "pixi", "pipx", "conda", "coverage")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn")
_FOLDER_OPTIONS = ("--directory", "--prefix", "--cwd", "--dir", "-C", "--chdir")
# Options of launchers whose value is the next word.
_VALUED = regex(
    r"--(?:with(?:-editable|-requirements)?|from|spec|package|python|project|(?:only-)?group|extra|env-file|name"
    r"|source|rcfile|include|omit|data-file|reporter|filter|workspace)|-[pwenukWXF]"
)
_SETTING = regex(r"[A-Za-z_]\w*=.*|[\d.]+[smh]?")  # a variable, or the duration that `timeout` takes
_DEEPEST_SCRIPT = 3


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    # Goes before the first text that is inserted there.
    joint: str = ""


@dataclass(frozen=True)
class Call:
    """One program's start, and where in the command its arguments can be changed."""

    program: str
    arguments: tuple[str, ...]
    folder: Path
    # Of the program's word, then of each argument. Empty where a script of package.json holds them.
    spans: tuple[tuple[int, int], ...]
    end: int
    # What must stand before more arguments: npm's `--`.
    joint: str = ""
    # It stands after `||`, or in an `if`, so it may rightly never start.
    is_optional: bool = False
    # What it prints goes to a file or another program.
    is_piped: bool = False
    # The first word of its command: the launcher, or else the program as it is written.
    opening: str = ""
    # Those that the command sets for it.
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_direct(self) -> bool:
        return bool(self.spans)

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.arguments)

    def value_of(self, option: str) -> str | None:
        for word, following in reversed(list(pairwise((*self.arguments, "")))):
            if word.partition("=")[0] == option:
                return following if word == option else word.partition("=")[2]
        return None

    def operands(self, *flags: str) -> list[int]:
        """The positions of the arguments that are surely neither options nor their values.

        `flags` are the subcommands, and the options that take no value.
        """
        return [
            position
            for position, (before, word) in enumerate(pairwise(("", *self.arguments)))
            if not word.startswith("-")
            and not (word in flags and position == 0)
            and (not before.startswith("-") or "=" in before or before in (*flags, "--"))
        ]

    def without(self, *flags: str) -> list[Edit]:
        return [
            self.swap(position)
            for position, word in enumerate(self.arguments)
            if word in flags and self.is_direct
        ]

    def add(self, *words: str) -> Edit:
        """Gives it more options: at the end, but before any `--`."""
        if self.is_direct and "--" in self.arguments:
            return self.insert(self.arguments.index("--"), *words)
        return self.append(*words)

    def append(self, *words: str) -> Edit:
        return Edit(self.end, self.end, f" {_joined(words)}", self.joint)

    def insert(self, position: int, *words: str) -> Edit:
        """Puts words before the argument at that position."""
        at = self.spans[position][1]
        return Edit(at, at, f" {_joined(words)}")

    def swap(self, position: int, *words: str) -> Edit:
        """Puts words in place of the argument at that position, or of the program at -1."""
        return Edit(*self.spans[position + 1], _joined(words))


def _joined(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def edited(script: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place keep their order."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [script[position : edit.start], edit.joint if edit.start > position else "", edit.text]
        position = edit.end
    return "".join(pieces) + script[position:]


def calls_in(script: str, folder: Path, depth: int = 0) -> Iterator[Call]:
    outer: list[Path] = []  # the folders to which closing brackets return
    position = 0
    for command in shell.parse(script):
        if command.nested or not command.words:
            continue
        for character in script[position : command.spans[0][0]]:
            if character == "(":
                outer.append(folder)
            elif character == ")" and outer:
                folder = outer.pop()
        position = command.spans[-1][1]
        if command.program in ("cd", "pushd") and len(folder.parts) < limits.NESTING:
            folder = Path(os.path.normpath(folder / command.words[-1]))
        elif call := _unwrapped(command, folder, depth):
            is_optional = command.before == "||" or command.words[0] in ("then", "else", "elif")
            is_piped = (
                call.is_piped or command.after == "|" or any(not to.isdigit() for to in command.outputs)
            )
            variables = {**dict(command.assignments), **call.variables}
            opening = next(
                (word for word in command.words if shell.program_name(word) == command.program), ""
            )
            yield replace(
                call, opening=opening, is_optional=is_optional, is_piped=is_piped, variables=variables
            )


def _unwrapped(command: shell.Command, folder: Path, depth: int) -> Call | None:
    words, launcher, waiting = command.words, "", False
    numbered = iter(enumerate(words))
    for index, word in numbered:
        name = shell.program_name(word).removesuffix(".cmd").partition("@")[0]
        option, equals, value = word.partition("=")
        if launcher and option in _FOLDER_OPTIONS:
            folder = Path(os.path.normpath(folder / (value if equals else next(numbered, (0, ""))[1])))
        elif launcher and word.startswith("-"):
            waiting = waiting and word != "-m"
            if _VALUED.fullmatch(word) and (launcher, word) not in (("coverage", "-p"), ("python", "-u")):
                next(numbered, None)
        elif word in shell.KEYWORDS or _SETTING.fullmatch(word):
            continue
        elif word in ("run", "run-script", "exec", "tool") and launcher:
            waiting = False
            launcher = "npx" if word == "exec" else launcher
        elif waiting:
            return None
        elif launcher in _PACKAGE_MANAGERS and (body := _package_script(folder, word)) is not None:
            return _through_script(body, launcher, command, index, folder, depth)
        elif name == "node" and (script := _node_script(words, index)):
            spans = tuple(command.spans[script:])
            program = shell.program_name(words[script]).partition(".")[0]
            return Call(program, tuple(words[script + 1 :]), folder, spans, spans[-1][1])
        elif _LAUNCHERS.fullmatch(name):
            launcher = "python" if name.startswith("py") else name
            waiting = launcher in (*_NEED_RUN, "python")
        else:
            spans = tuple(command.spans[index:])
            return Call(name, tuple(words[index + 1 :]), folder, spans, spans[-1][1])
    return None


def _node_script(words: list[str], node: int) -> int | None:
    """The position of the package's program in `node --experimental-vm-modules node_modules/jest/bin/jest.js`."""
    script = next((index for index in range(node + 1, len(words)) if not words[index].startswith("-")), None)
    is_program = script and "node_modules/" in words[script] and "bin/" in words[script]
    return script if is_program else None


def _package_script(folder: Path, name: str) -> str | None:
    try:
        package = json.loads(text_of((folder / "package.json").read_bytes()))
    except (OSError, ValueError, RecursionError):
        return None
    body = dig(package, "scripts", "test" if name == "t" else name)
    return body if isinstance(body, str) else None


def _through_script(
    body: str, manager: str, command: shell.Command, index: int, folder: Path, depth: int
) -> Call | None:
    """More arguments reach only the program at the script's very end."""
    in_workspaces = ("-w", "-ws", "--workspace", "--workspaces", "-r", "--recursive", "--filter", "-F")
    own = command.words[: command.words.index("--")] if "--" in command.words else command.words
    if depth >= _DEEPEST_SCRIPT or any(word.partition("=")[0] in in_workspaces for word in own):
        return None
    last = list(calls_in(body, folder, depth + 1))[-1:]
    if not last or last[0].end < len(body.rstrip()) or last[0].joint:
        return None
    given = command.words[index + 1 :]
    joint = " --" if manager == "npm" and "--" not in given else ""
    arguments = (*last[0].arguments, *(word for word in given if word != "--" and not joint))
    return replace(last[0], arguments=arguments, spans=(), end=command.spans[-1][1], joint=joint)
