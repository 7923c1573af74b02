"""Commands are written for a POSIX shell, so that one policy serves every system. This starts them on Windows too."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from enforcer.core.patterns import regex
from enforcer.core.shell import ASSIGNMENT, BACKSLASHED_PATH, Command, parse
from enforcer.core.text import Splice, spliced

# A virtual environment keeps its programs in `bin`, and on Windows in `Scripts`.
_IN_ENVIRONMENT = regex(r"""(["']?(?:.*/)?\.?v?env\d*)/(?:bin|Scripts)/([\w-]+)(?:\.exe)?(["']?)""")
_SCRIPT = "ENFORCER_SCRIPT"


def with_local_paths(script: str, on_windows: bool) -> str:
    """Respells the paths of programs that each system keeps elsewhere, or calls by another name."""
    splices = []
    for command in parse(script):
        for position, (word, (start, end)) in enumerate(zip(command.words, command.spans, strict=True)):
            new = written = script[start:end]
            if BACKSLASHED_PATH.fullmatch(written) and (on_windows or "/" in word):
                new = written.replace("\\", "/")
            if found := _IN_ENVIRONMENT.fullmatch(new):
                name = "python" if on_windows and found[2] == "python3" else found[2]
                new = f"{found[1]}/{'Scripts' if on_windows else 'bin'}/{name}{found[3]}"
            elif on_windows and word == "python3" and position == command.start:
                new = "python"  # there, `python3` only opens the Microsoft Store
            if new != written:
                splices.append(Splice(start, end, new))
    return spliced(script, splices)


def shell_start(script: str, env: Mapping[str, str]) -> tuple[str | list[str], Mapping[str, str]]:
    """What to start on Windows, and its environment. A string is for cmd.exe."""
    script = with_local_paths(script, on_windows=True)
    if (shell := _git_shell()) is None:
        return for_cmd(script), env
    # In a variable, since that shell does not unquote its command line as other programs do.
    own = {_SCRIPT: script, "PATH": f"{shell.parent};{env.get('PATH', '')}"}
    return [str(shell), "-c", f'eval "unset {_SCRIPT}; ${_SCRIPT}"'], {**env, **own}


@cache
def _git_shell() -> Path | None:
    """The shell of Git for Windows, which runs git's hooks too. Its smallest edition has none."""
    programs = subprocess.run(["git", "--exec-path"], capture_output=True).stdout.decode().strip()
    shells = (folder / "usr/bin/sh.exe" for folder in Path(programs).parents)
    return next((shell for shell in shells if shell.is_file()), None)


def for_cmd(script: str) -> str:
    """Respells quotes, variables, lists and subshells. Anything else is left for cmd.exe to refuse."""
    words = sorted(
        word for command in parse(script) if not command.nested for word in _words(command, script)
    )
    pieces, done = [], 0
    for start, end, text in (*words, Splice(len(script), len(script), "")):
        # In cmd.exe, a `cd` outlasts the brackets around it.
        between = script[done:start].replace("(", "(pushd . && ").replace(")", " && popd)")
        pieces += [re.sub(r";|\r?\n", "&", between).replace("/dev/null", "NUL"), text]
        done = end
    return "".join(pieces).strip("& ")


def _words(command: Command, script: str) -> Iterator[Splice[str]]:
    for position, (word, (start, end)) in enumerate(zip(command.words, command.spans, strict=True)):
        if "'" not in script[start:end]:
            word = re.sub(r"\$\{?([A-Za-z_]\w*)\}?", r"%\1%", word).replace("%PWD%", "%CD%")
        if position < command.start and ASSIGNMENT.match(word):
            yield Splice(start, end, f'set "{word}"' + (" &&" if position + 1 < len(command.words) else ""))
            continue
        if position == command.start or command.program == "cd":
            word = word.replace("/", "\\")
        if not re.fullmatch(r"[\w%@+=:,./\\-]+", word):
            # Doubling a quote keeps cmd.exe inside the quotes, where a backslash before it would not.
            word = '"' + re.sub(r'(?<!\\)(\\*+)("|\Z)', r"\1\1\2\2", word) + '"'
        yield Splice(start, end, word)


@contextmanager
def job() -> Iterator[Callable[[int], None]]:
    """Yields `add(pid)`. When the block or Enforcer ends, Windows ends that process and all that it started."""
    if sys.platform != "win32":
        raise NotImplementedError
    import ctypes

    kernel, handle_type = ctypes.WinDLL("kernel32"), ctypes.c_void_p
    kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = handle_type
    handle = handle_type(kernel.CreateJobObjectW(None, None))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION (class 9), with JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE among its flags.
    limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))(0, 0, 0, 0, 0x2000)
    kernel.SetInformationJobObject(handle, 9, limits, ctypes.sizeof(limits))

    def add(pid: int) -> None:
        # With the rights PROCESS_SET_QUOTA and PROCESS_TERMINATE.
        process = handle_type(kernel.OpenProcess(0x0101, False, pid))
        kernel.AssignProcessToJobObject(handle, process)
        kernel.CloseHandle(process)

    try:
        yield add
    finally:
        kernel.CloseHandle(handle)
