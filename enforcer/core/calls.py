"""The programs that a shell script starts, seen through launchers such as `npx`, `uv run` and `npm test`."""

import json
import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from enforcer.core import limits
from enforcer.core.launchers import INTERPRETERS, LAUNCHERS, SHELLS, Interpreter, Launcher
from enforcer.core.patterns import regex
from enforcer.core.shell import ASSIGNMENT, Command, parse, program_name
from enforcer.core.text import Splice, spliced

_DEEPEST = 5
# Scripts of package.json that call each other many times would otherwise multiply without end.
_MOST_PACKAGE_SCRIPTS = 100
_MOVES = ("cd", "pushd", "popd")
_PYTHON = regex(r"(?:python|pypy)[\d.]*[wt]?|py")
_PYTHON_MODULE = regex(r"-[bBdEiIOPqsSuvx]*m(.*)")
_HATCH_ENVIRONMENT = regex(r"^[\w.-]+:")
_LOOKED_UP = regex(r"(?:\$\(|`)(?:which|command -v|type -[pP]) ([^\s)`]+)[)`]")
_PINNED = regex(r"(?<=.)(?:@|==|>=).*")
_SCRIPT_ENDINGS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx", ".rb", ".ps1")
_INSTALLED = regex(
    r"^/(?:usr|s?bin|opt)/|node_modules/|(?:env[^/]{0,20}|\.[nt]ox/[^/]{1,40})/(?:bin|Scripts)/"
)
# Programs that run the value of one of these options as shell text.
_TEXT_OPTION = regex(r"-[a-zA-Z]{0,9}c|--?[Cc]ommand|--run")
_RUN_TEXT = (*SHELLS, "script", "su", "nix-shell")
# Programs that are given each of their commands as one quoted argument.
_RUN_EACH_ARGUMENT = ("concurrently", "hyperfine", "parallel")

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_NPM_SHORTHANDS = {"test": "test", "t": "test", "start": "start"}
_OWN_COMMANDS = ("install", "i", "ci", "add", "remove", "update", "upgrade", "why", "link", "publish")
_IN_WORKSPACES = (
    "-w",
    "-ws",
    "--workspace",
    "--workspaces",
    "-r",
    "--recursive",
    "--filter",
    "-F",
)


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    # Goes before the first text that is inserted there.
    joint: str = ""


class Call(NamedTuple):
    """One program's start, and where in the command its arguments can be changed."""

    program: str
    arguments: tuple[str, ...]
    folder: Path
    # The simple command that starts it, with its launchers and redirections.
    command: Command
    # The variables that the command sets for it.
    variables: Mapping[str, str]
    # Of the program's word, then of each argument. Empty where they cannot be edited in place, as
    # in `sh -c '...'`, in `$(...)`, behind `xargs`, or in a script of package.json.
    spans: tuple[tuple[int, int], ...] = ()
    # Where more arguments can be added. None where they would not reach it.
    end: int | None = None
    # The file that it runs, as written: `tests/login.py` in `python -u tests/login.py`.
    script: str | None = None
    # NAME in `python -m NAME`.
    module: str | None = None
    # What must stand before more arguments: npm's `--`.
    joint: str = ""
    # It stands after `||`, or in an `if`, so it may rightly never start.
    is_optional: bool = False
    # What it prints goes to a file or another program.
    is_piped: bool = False

    @property
    def is_direct(self) -> bool:
        return bool(self.spans)

    @property
    def takes_arguments(self) -> bool:
        return self.end is not None

    @property
    def opening(self) -> str:
        """The word that the shell looks up: the first launcher, or else the program as it is written."""
        return self.command.words[self.command.start]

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
        assert self.end is not None
        return Edit(self.end, self.end, f" {shlex.join(words)}", self.joint)

    def insert(self, position: int, *words: str) -> Edit:
        """Puts words before the argument at that position."""
        at = self.spans[position][1]
        return Edit(at, at, f" {shlex.join(words)}")

    def swap(self, position: int, *words: str) -> Edit:
        """Puts words in place of the argument at that position, or of the program at -1."""
        return Edit(*self.spans[position + 1], shlex.join(words))


def edited(script: str, edits: Iterable[Edit]) -> str:
    """Of several insertions at one place, only the first gets its joint."""
    ordered = sorted(edits, key=lambda edit: (edit.start, edit.end))
    ends = [0, *(edit.end for edit in ordered)]
    splices = (
        Splice(edit.start, edit.end, (edit.joint if edit.start > end else "") + edit.text)
        for edit, end in zip(ordered, ends, strict=False)
    )
    return spliced(script, splices)


def _read_disk(path: Path) -> str:
    content = path.read_bytes()
    return content.decode(json.detect_encoding(content), errors="replace")


def read_nothing(_path: Path) -> str:
    """A `read_text` for callers that do not follow the scripts of package.json."""
    return ""


def calls_in(
    script: str, folder: Path = Path(), read_text: Callable[[Path], str] = _read_disk
) -> Iterator[Call]:
    """Each program that the script would start from `folder`. `read_text` reads package.json."""
    return (call for call in steps_in(script, folder, read_text) if call.program not in ("", *_MOVES))


def steps_in(
    script: str, folder: Path = Path(), read_text: Callable[[Path], str] = _read_disk
) -> Iterator[Call]:
    """As `calls_in`, and also each `cd`, and each command that only assigns or redirects (program "")."""
    return _Walk(read_text).steps(script, folder, 0)


def call_of(command: Command) -> Call:
    """The program that one simple command starts, without the scripts that it hands on."""
    return _Line(command, Path()).call()


class _Walk:
    """Follows a script into the scripts that it starts."""

    def __init__(self, read_text: Callable[[Path], str]) -> None:
        self.read_text = read_text
        self.package_scripts_left = _MOST_PACKAGE_SCRIPTS

    def steps(self, script: str, folder: Path, depth: int) -> Iterator[Call]:
        # The stack of folders in each subshell that has moved.
        stacks: dict[tuple[int, ...], tuple[Path, ...]] = {(): (folder,)}
        previous: Call | None = None
        for command in parse(script):
            subshell = command.subshells
            while subshell not in stacks:
                subshell = subshell[:-1]
            line = _Line(command, stacks[subshell][-1])
            call = line.call()
            if call.program in _MOVES:
                stacks[command.subshells] = _moved(stacks[subshell], call)
            if previous and command.before == "|" and call.program in SHELLS and not call.script:
                line.texts.append(_printed_by(previous))
            previous = call
            yield from self.followed(line, call, depth + 1) if depth < _DEEPEST else [call]

    def followed(self, line: "_Line", call: Call, depth: int) -> Iterator[Call]:
        name = line.script_name
        scripts = self.package_scripts(name.folder) if name else {}
        if name and name.name in scripts:
            manager = line.call_at(name.manager_at)
            yield from self.inside(manager, scripts.get(f"pre{name.name}", ""), name.folder, depth)
            given = line.words[name.at + 1 :]
            yield from self.package_script(manager, given, scripts[name.name], name.folder, depth)
            yield from self.inside(manager, scripts.get(f"post{name.name}", ""), name.folder, depth)
            return
        yield call
        for text in (*line.texts, *shell_texts(call)):
            yield from self.inside(call, text, call.folder, depth)

    def inside(self, outer: Call, text: str, folder: Path, depth: int) -> Iterator[Call]:
        return (_inside(outer, inner) for inner in self.steps(text, folder, depth))

    def package_scripts(self, folder: Path) -> dict[str, str]:
        if not self.package_scripts_left:
            return {}
        self.package_scripts_left -= 1
        try:
            scripts = json.loads(self.read_text(folder / "package.json").removeprefix("\ufeff"))["scripts"]
            return {name: body for name, body in scripts.items() if isinstance(body, str)}
        except (OSError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
            return {}

    def package_script(
        self, manager: Call, given: list[str], body: str, folder: Path, depth: int
    ) -> Iterator[Call]:
        """The words `given` after the script's name reach only the program at the script's very end.

        That program stands for the whole command. Where there is none, the package manager does.
        """
        joint = " --" if manager.program == "npm" and "--" not in given else ""
        if manager.program == "npm":
            given = [] if joint else given[given.index("--") + 1 :]
        is_reached = False
        for inner in self.steps(body, folder, depth):
            call = _inside(manager, inner)
            if inner.end == len(body.rstrip()) and not inner.joint:
                arguments = (*inner.arguments, *(word for word in given if word != "--"))
                call = call._replace(
                    arguments=arguments, command=manager.command, end=manager.end, joint=joint
                )
                is_reached = True
            yield call
        if not is_reached:
            yield manager


def shell_texts(call: Call) -> list[str]:
    """The text that the program runs as a shell script."""
    if call.program == "eval":
        return [" ".join(call.arguments)]
    if call.program == "cmd" and call.arguments and call.arguments[0].lower() == "/c":
        return [" ".join(call.arguments[1:])]
    if call.program in _RUN_EACH_ARGUMENT:
        return [word for word in call.arguments if " " in word]
    if call.program not in _RUN_TEXT:
        return []
    texts = [call.command.stdin]
    for position, word in enumerate(call.arguments):
        if _TEXT_OPTION.fullmatch(word):
            following = call.arguments[position + 1 :]
            if call.program in ("pwsh", "powershell"):
                texts.append(" ".join(following))
            else:
                texts.append(next((text for text in following if not text.startswith("-")), ""))
            break
    return [text for text in texts if text]


def _printed_by(call: Call) -> str:
    """What `echo`, `printf` or `cat <<END` prints."""
    if call.program in ("echo", "printf"):
        return " ".join(word for word in call.arguments if word not in ("-e", "-n")).replace("\\n", "\n")
    return call.command.stdin if call.program == "cat" else ""


def _inside(outer: Call, inner: Call) -> Call:
    return inner._replace(
        spans=(),
        end=None,
        joint="",
        is_optional=outer.is_optional or inner.is_optional,
        is_piped=outer.is_piped or inner.is_piped,
        variables={**outer.variables, **inner.variables},
    )


def _moved(stack: tuple[Path, ...], call: Call) -> tuple[Path, ...]:
    target = call.arguments[-1] if call.arguments else "~"
    if call.program == "popd" or target == "-":
        return stack[:-1] or stack
    # `cd` keeps the folder that it leaves only for `cd -`, so `popd` must not return to it.
    kept = stack if call.program == "pushd" or len(stack) == 1 else stack[:-1]
    return (*kept[-limits.NESTING :], _entered(stack[-1], target))


def _entered(folder: Path, target: str) -> Path:
    if len(folder.parts) >= limits.NESTING:
        return folder
    return Path(os.path.normpath(target if target.startswith("~") else folder / target))


class _ScriptName(NamedTuple):
    """A word that may name a script of package.json, as `unit` does in `npm run unit`."""

    name: str
    at: int
    manager_at: int
    folder: Path


class _Line:
    """Reads one simple command from the left, past each launcher, up to the program."""

    def __init__(self, command: Command, folder: Path) -> None:
        self.command = command
        # A copy, in which a word such as `-mpytest` is cut down to the program's name.
        self.words = list(command.words)
        self.folder = folder
        self.variables = dict(command.assignments)
        self.is_editable = not command.nested
        self.module_at: int | None = None
        self.texts: list[str] = []  # the shell text that its launchers run
        self.script_name: _ScriptName | None = None

    def call(self) -> Call:
        at = self.command.start
        while at < len(self.words) and (following := self.launched_by(at)) is not None:
            at = following
        return self.call_at(at)

    def call_at(self, at: int) -> Call:
        command, words = self.command, self.words[at:]
        spans = tuple(command.spans[at:]) if self.is_editable else ()
        is_module = at == self.module_at
        return Call(
            _name(words[0]) if words else "",
            tuple(words[1:]),
            self.folder,
            command,
            self.variables,
            spans,
            end=spans[-1][1] if spans else None,
            script=_script(words) if words and not is_module else None,
            module=words[0] if is_module else None,
            is_optional=command.before == "||" or any(w in ("then", "else", "elif") for w in self.words[:1]),
            is_piped=command.after == "|" or any(not target.isdigit() for target in command.outputs),
        )

    def launched_by(self, at: int) -> int | None:
        """The position of the program that the word at `at` starts, if that word is a launcher."""
        name = _name(self.words[at])
        if _PYTHON.fullmatch(name):
            return self.python_module(at)
        if name == "node":
            return self.node_package(at)
        if name not in LAUNCHERS:
            return None
        launcher = LAUNCHERS[name]
        following = self.past_options(at, name, launcher)
        if following is None:
            return None
        if name == "hatch":
            self.words[following] = _HATCH_ENVIRONMENT.sub("", self.words[following])
        if launcher.uses_shell and " " in self.words[following]:
            self.texts.append(" ".join(self.words[following:]))
            return None
        if not launcher.is_transparent:
            self.is_editable = False
        return following

    def past_options(self, start: int, name: str, launcher: Launcher) -> int | None:
        verb, operands, folder = "", launcher.operands, self.folder
        is_module = False
        numbered = ((at, self.words[at]) for at in range(start + 1, len(self.words)))
        for at, word in numbered:
            option, equals, value = word.partition("=")
            if option in f"{launcher.valued} {launcher.folder} {launcher.text}".split():
                value = value if equals else next(numbered, (0, ""))[1]
                if option in launcher.folder.split():
                    folder = _entered(folder, value)
                elif option in launcher.text.split():
                    self.texts.append(" ".join([value, *(rest for _, rest in numbered)]))
            elif word in launcher.idle.split():
                return None
            elif word.startswith("-") or (name == "hatch" and word.startswith("+")):
                is_module = is_module or word in launcher.module.split()
            elif ASSIGNMENT.match(word) and not value.startswith("="):
                self.variables[option] = value
            elif not verb and word in launcher.verbs.split():
                verb = word
            elif (name, word) == ("uv", "tool") or (name == "mise" and "--" in self.words[at:]):
                continue  # `uv tool run`, and the tools in `mise exec node@22 -- ...`
            elif operands and (verb or not launcher.verbs):
                operands -= 1
            else:
                is_program = name not in _PACKAGE_MANAGERS or self.note_script_name(
                    name, verb, start, at, folder
                )
                if not is_program or (launcher.verbs and not verb and not launcher.implies_verb):
                    return None
                self.folder = folder
                self.module_at = at if is_module else None
                return at
        return None

    def note_script_name(self, manager: str, verb: str, start: int, at: int, folder: Path) -> bool:
        """Notes a word that may name a script. Returns whether it may name a program instead."""
        if verb in ("exec", "x", "dlx"):
            return True
        name = self.words[at]
        if not verb and name in _OWN_COMMANDS:
            return False
        own = self.words[start:at]
        if manager == "npm":
            # npm reads its own options after the script's name too.
            own = self.words[start:]
            own = own[: own.index("--")] if "--" in own else own
            for word, following in pairwise([*own[at - start :], ""]):
                if word.partition("=")[0] == "--prefix":
                    folder = _entered(folder, word.partition("=")[2] or following)
        if not verb and manager != "bun":
            name = _NPM_SHORTHANDS.get(name, "" if manager == "npm" else name)
        is_here = not any(word.partition("=")[0] in _IN_WORKSPACES for word in own)
        if name and is_here and (verb or manager != "bun") and self.script_name is None:
            self.script_name = _ScriptName(name, at, start, folder)
        return manager != "npm"

    def python_module(self, start: int) -> int | None:
        at = _past_options(self.words, start, INTERPRETERS["python"])
        found = _PYTHON_MODULE.fullmatch(self.words[at]) if at < len(self.words) else None
        if found is None or (not found[1] and at + 1 == len(self.words)):
            return None
        if found[1]:
            # In `-mpytest`, the name has no word of its own that could be replaced.
            self.words[at] = found[1]
            self.is_editable = False
        self.module_at = at if found[1] else at + 1
        return self.module_at

    def node_package(self, start: int) -> int | None:
        """Reads `node --experimental-vm-modules node_modules/jest/bin/jest.js` as a call of `jest`."""
        at = _past_options(self.words, start, INTERPRETERS["node"])
        path = self.words[at] if at < len(self.words) else ""
        return at if "node_modules/" in path and "bin/" in path else None


def _name(word: str) -> str:
    """The program's name, without its folder, ending or pinned version."""
    if looked_up := _LOOKED_UP.fullmatch(word):
        word = looked_up[1]
    name = _PINNED.sub("", program_name(word).removesuffix(".cmd"))
    return name.partition(".")[0] if "node_modules/" in word else name


def _past_options(words: Sequence[str], start: int, interpreter: Interpreter) -> int:
    """The position of the interpreter's first operand, or of the option that stands in for one."""
    valued, inline = interpreter.valued.split(), interpreter.inline.split()
    is_shell = interpreter is INTERPRETERS["sh"]
    at = start + 1
    while at < len(words) and words[at].startswith(("-", "+")) and words[at] != "-":
        word = words[at]
        if interpreter is INTERPRETERS["python"] and _PYTHON_MODULE.fullmatch(word):
            break
        # In a cluster such as `-euo pipefail` or `-lc TEXT`, the last letter takes the value.
        if (
            (is_shell or interpreter is INTERPRETERS["python"])
            and word[1:].isalpha()
            and word[1:2] not in "WX"
        ):
            word = word[0] + word[-1]
        if word in inline:
            break
        at += 2 if word in valued else 1
    return at


def _script(words: Sequence[str]) -> str | None:
    """The file that these words run: an interpreter's operand, or the program itself."""
    name = _name(words[0])
    interpreter = INTERPRETERS.get("python" if _PYTHON.fullmatch(name) else name)
    if interpreter is None:
        path = words[0].replace("\\", "/")
        is_file = ("/" in path and not path.startswith("@")) or path.endswith(_SCRIPT_ENDINGS)
        return words[0] if is_file and not _INSTALLED.search(path) else None
    at = _past_options(words, 0, interpreter)
    if interpreter.verb:
        if interpreter.verb not in words[at : at + 1]:
            return None
        at = _past_options(words, at, interpreter)
    if at >= len(words) or words[at].startswith("-"):
        return None
    return words[at] if name != "bun" or words[at].endswith(_SCRIPT_ENDINGS) else None
