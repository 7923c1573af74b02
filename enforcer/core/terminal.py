"""The person at the keyboard: whether there is one, their keys, and their editor."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.git.bases import is_ci

# Set in the shells that coding agents start, some of which have a terminal. The last is `enforcer run`'s.
AGENT_VARIABLES = (
    *("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_CI", "CURSOR_AGENT", "GEMINI_CLI"),
    *("OPENCODE", "COPILOT_CLI", "CLINE_ACTIVE", "AI_AGENT", "ENFORCER_CRITERION"),
)
_TAKES_A_LINE = ("vi", "vim", "nvim", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe", "editor")
_ESCAPE, _END_OF_INPUT = b"\x1b", (b"", b"\x04")


def is_unattended(environment: Mapping[str, str]) -> bool:
    return is_ci(environment) or any(map(environment.get, AGENT_VARIABLES))


@contextmanager
def controlling_terminal() -> Iterator[int | None]:
    """The terminal that this process may read, whatever its standard input is. Git gives a hook none."""
    descriptor, is_ours = None, False
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open("/dev/tty", os.O_RDWR)
            # A job in the background would be stopped as soon as it read.
            is_ours = os.tcgetpgrp(descriptor) == os.getpgrp()
    try:
        yield descriptor if is_ours else None
    finally:
        if descriptor is not None:
            os.close(descriptor)


class Terminal:
    """Reads a byte at a time, so that keys which were typed ahead reach the question they were meant for."""

    def __init__(self, keyboard: int, screen: int) -> None:
        self._keyboard, self._screen = keyboard, screen

    def write(self, text: str) -> None:
        with open(self._screen, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as screen:
            screen.write(text)

    def key(self, prompt: str, choices: str | None = None, fresh: bool = False) -> str:
        """Waits for one of `choices`, or for any key. `fresh` discards what was typed before the prompt."""
        with self._single_keys(fresh):
            self.write(prompt)
            while (key := self._next_key()) not in (choices or key):
                pass
        self.write(f"{key if key.isalnum() else ''}\n")
        return key

    def line(self, prompt: str) -> str:
        self.write(prompt)
        typed = b""
        while (byte := self._byte()) != b"\n":
            typed += byte
        return typed.decode(errors="replace").strip()

    def _byte(self) -> bytes:
        with suppress(OSError):
            if (byte := os.read(self._keyboard, 1)) not in _END_OF_INPUT:
                return byte
        raise EOFError

    def _next_key(self) -> str:
        if sys.platform == "win32":
            import click

            return click.getchar()
        import select

        byte = self._byte()
        # An arrow key arrives as an escape and letters, which must not be taken for decisions.
        while byte == _ESCAPE and select.select([self._keyboard], [], [], 0.02)[0]:
            self._byte()
        return byte.decode(errors="replace")

    @contextmanager
    def _single_keys(self, fresh: bool) -> Iterator[None]:
        if sys.platform == "win32":
            yield
            return
        import termios

        before, mode = termios.tcgetattr(self._keyboard), termios.tcgetattr(self._keyboard)
        mode[3] &= ~(termios.ICANON | termios.ECHO)
        mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
        termios.tcsetattr(self._keyboard, termios.TCSAFLUSH if fresh else termios.TCSANOW, mode)
        try:
            yield
        finally:
            termios.tcsetattr(self._keyboard, termios.TCSANOW, before)


def edit_copy(editor: str, name: str, content: bytes, line: int) -> bytes:
    """What the person saves in a copy of a file. `editor` is a shell command, as it is for git."""
    program = Path((editor.split() or [""])[0]).name
    with tempfile.TemporaryDirectory(prefix="enforcer-") as folder:
        file = Path(folder, name)
        file.write_bytes(content)
        arguments = [f"+{line}", str(file)] if program in _TAKES_A_LINE else [str(file)]
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        if status := subprocess.run(f"{editor} {join(arguments)}", shell=True).returncode:
            raise EnforcerError(
                f"The editor, {editor}, exited with {status}, so the edit was not taken.",
                "If it did not start, set EDITOR to one that does.",
            )
        return file.read_bytes()
