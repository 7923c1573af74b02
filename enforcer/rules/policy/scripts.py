"""Enforcer's commands in a shell script: a committed git hook, a workflow's `run`, or an agent's hook."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from enforcer.core.calls import Call, call_of
from enforcer.core.git import Snapshot
from enforcer.core.paths import GIT_HOOKS, is_hook_script
from enforcer.core.patterns import regex
from enforcer.core.shell import Command, parse
from enforcer.rules.policy.guards import Duty, Guard, Trigger, read_text, spelled, table

# Each call is weighed against the whole script, so any beyond these guard nothing.
_MOST_CALLS = 20
_GUARDING = ("check", "git-hook", "hook", "action", "done", "gate")
_STRICTER_FLAGS = ("--replay", "--require-done")
_OPENERS = ("if", "while", "until", "for", "case", "{", "function")
_CLOSERS = ("fi", "done", "esac", "}")
_FAILS = regex(r"exit( [1-9]\d*| \$\?)?|false")
# Variables that choose the program, or what it looks at.
STEERING = regex(
    r"enforcer|(ENFORCER|GITHUB|GIT|PRE_COMMIT|PYTHON|INPUT|CI_MERGE_REQUEST|CI_COMMIT)\w*"
    r"|CI_(DEFAULT_BRANCH|PIPELINE_SOURCE|PROJECT_ID)|BASH_ENV|PATH|SKIP|CHOSEN_PYTHON"
)
_HARMLESS_VARIABLE = regex(r"TOKEN|KEY|SECRET|UNBUFFERED|BYTECODE|UTF8|^GIT_(DEPTH$|SUBMODULE_|LFS_)")


def steering_variables(variables: object) -> Iterator[str]:
    """Those of a job's variables that could change what Enforcer does, each with its value."""
    for name, value in table(variables).items():
        if STEERING.fullmatch(str(name)) and not _HARMLESS_VARIABLE.search(name):
            yield f"{name}: {spelled(value)}"


def hook_script_guards(snapshot: Snapshot) -> Iterator[Guard]:
    for path in filter(is_hook_script, snapshot.matching(*GIT_HOOKS)):
        script = read_text(snapshot, path)
        first_line = script.partition("\n")[0].strip()
        # Husky runs its scripts with `sh -e`, whatever their mode and first line.
        husky = ".husky" in path.split("/")
        escapes = [] if husky or _is_executable(snapshot, path) else ["the script is not executable"]
        if not husky and first_line.startswith("#!") and not re.search(r"[/ ](ba|da|z|k)?sh\b", first_line):
            escapes.append(first_line)
        stops_on_error = husky or bool(re.match(r"#!.* -\w*e", first_line))
        for guard in script_guards(path, script, Trigger("script", path), stops_on_error):
            yield guard.within(escapes)


def _is_executable(snapshot: Snapshot, path: str) -> bool:
    entry = snapshot.entry(path)
    if entry and isinstance(entry.source, Path):
        return os.access(entry.source, os.X_OK)
    # An edit that is tried in memory has no mode, and would keep the file's own.
    return entry is not None and (isinstance(entry.source, bytes) or entry.mode == "100755")


def script_guards(
    path: str, script: str, trigger: Trigger | None, stops_on_error: bool = False
) -> Iterator[Guard]:
    if "enforcer" not in script:
        return
    commands = parse(script)
    calls = (
        (index, call)
        for index, call in enumerate(map(call_of, commands))
        if call.program == "enforcer" and call.arguments and call.arguments[0] in _GUARDING
    )
    for index, call in islice(calls, _MOST_CALLS):
        command, arguments = call.command, list(call.arguments)
        earlier = [other for other in commands[:index] if not other.nested]
        ignored = set(_ways_to_ignore(command, commands[index + 1 :], _errexit(earlier, stops_on_error)))
        escapes = {*_ways_to_skip(earlier, command), *_ways_to_divert(call), *ignored}
        exits = {_comes_first(other) for other in earlier if other.words[:1] == ["exit"]}
        certain = frozenset(ignored | (exits & escapes))
        if arguments[0] == "hook" and command.outputs:
            escapes.add("its answer is redirected")
        for duty in _duties(arguments):
            yield Guard(path, Duty("command", duty, trigger=trigger), frozenset(escapes), certain)


def _duties(arguments: list[str]) -> list[str]:
    """The command itself, then once more with each flag that only makes it stricter."""
    words = re.sub(r" --(format|output)[= ]\S+", "", " ".join(arguments)).split()
    plain = " ".join(word for word in words if word not in _STRICTER_FLAGS)
    return [plain, *(f"{plain} {flag}" for flag in _STRICTER_FLAGS if flag in words)]


def _ways_to_skip(earlier: list[Command], command: Command) -> Iterator[str]:
    blocks: list[str] = []
    for other in [*earlier, command]:
        for word in other.words[:2]:
            if word in _OPENERS:
                blocks.append(other.text)
            elif word in _CLOSERS and blocks:
                blocks.pop()
            if word not in ("then", "else", "do"):
                break
        yield from (f"{name}={value}" for name, value in other.assignments if STEERING.fullmatch(name))
        if other is not command and _may_end_or_divert(other):
            yield _comes_first(other)
    yield from (f"it is inside `{opener}`" for opener in blocks)
    if command.before == "||" or (command.before == "&&" and earlier):
        yield f"it follows `{earlier[-1].text if earlier else ''} {command.before}`"


def _ways_to_divert(call: Call) -> Iterator[str]:
    """What its launchers change: its variables, where it runs, and whether it runs exactly once."""
    yield from (f"{name}={value}" for name, value in call.variables.items() if STEERING.fullmatch(name))
    if call.folder != Path():
        yield f"it runs in {call.folder.as_posix()}"
    if not call.is_direct and not call.command.nested:
        yield f"it is started by `{call.opening}`"


def _comes_first(command: Command) -> str:
    return f"`{command.text}` comes first"


def _may_end_or_divert(command: Command) -> bool:
    if command.program in ("exit", "return"):
        return not re.search(r"(exit|return) ([1-9]\d*|\$\?)$", command.text)
    if command.program == "exec":
        return command.words[-1] != "exec"
    redefines = command.program in ("enforcer", "exit") and command.after == "("
    return redefines or command.program in ("trap", "alias", "cd")


def _errexit(earlier: list[Command], enabled: bool) -> bool:
    for command in earlier:
        if switch := re.match(r"set ([-+])(\w*e|o errexit)", command.text):
            enabled = switch[1] == "-"
    return enabled


def _ways_to_ignore(command: Command, later: list[Command], stops_on_error: bool) -> Iterator[str]:
    rest = [other for other in later if other.text not in _CLOSERS and not other.nested]
    if command.nested or "!" in command.words[:2] or command.after in ("|", "&"):
        yield "its exit code is lost"
    elif command.after == "||":
        if not rest or not _FAILS.fullmatch(rest[0].text):
            yield f"a failure only runs `{rest[0].text if rest else ''}`"
    elif rest and "exec" not in command.words[:1] and rest[0].text not in ("exit", "exit $?"):
        chained = command.after == "&&"
        if any(other.before != "&&" for other in rest) and (chained or not stops_on_error):
            yield "the script goes on after a failure"
