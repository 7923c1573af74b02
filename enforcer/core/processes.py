"""Running other programs, so that none hangs Enforcer, fills its memory or outlives it."""

import atexit
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, Self

import psutil

from enforcer.core import limits, windows
from enforcer.core.errors import EnforcerError
from enforcer.core.masking import reread_variables
from enforcer.core.signals import interruptible, uninterrupted

Command = str | Sequence[str]  # a string goes to a POSIX shell, on Windows too
Listener = Callable[[bytes], None]
_GRACE_SECONDS = 3
_running: set["Process"] = set()
_cancelled = threading.Event()


class Finished(NamedTuple):
    exit_code: int | None  # None: it ran out of time. Negative: a signal ended it
    output: str  # standard output, and standard error unless that was kept apart
    errors: str
    seconds: float
    is_cut: bool = False  # the middle of `output` went unread

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def timed_out(self) -> bool:
        return self.exit_code is None

    @property
    def ending(self) -> str:
        """Completes "The command ..."."""
        if self.exit_code is None:
            return f"timed out after {round(self.seconds, 1):g} s"
        if self.exit_code < 0:
            return f"was ended by signal {-self.exit_code}"
        return f"exited with {self.exit_code}"


class _Capture(threading.Thread):
    """Drains a pipe. Past the limit it keeps the start and the end, where summaries are."""

    def __init__(self, pipe: IO[bytes], limit: int, listener: Listener | None) -> None:
        super().__init__(daemon=True)
        self._pipe, self._half, self._listener = pipe, limit // 2, listener
        self._kept = bytearray()
        self.dropped = 0
        self.start()

    def run(self) -> None:
        with self._pipe:
            while chunk := self._pipe.read(65536):
                self._kept += chunk
                if (excess := len(self._kept) - 2 * self._half) > 0:
                    del self._kept[self._half : self._half + excess]
                    self.dropped += excess
                if self._listener:
                    with suppress(OSError):
                        self._listener(chunk)

    @property
    def text(self) -> str:
        kept = bytes(self._kept)
        if self.dropped:
            kept = _without_middle(kept, self._half, self.dropped)
        return kept.decode(errors="replace")


def _without_middle(content: bytes, half: int, dropped: int = 0) -> bytes:
    # Whole lines go, since half a line could hold half a secret that masking would then miss.
    start, end = content[:half].rpartition(b"\n")[0], content[-half:].partition(b"\n")[2]
    return b"%b\n[%d bytes of output left out]\n%b" % (
        start,
        dropped + len(content) - len(start) - len(end),
        end,
    )


def shortened(output: str, most_bytes: int = limits.MEGABYTE) -> str:
    """The start and the end of a log, once the whole of it has been judged."""
    content = output.encode(errors="replace")
    if len(content) <= most_bytes:
        return output
    return _without_middle(content, most_bytes // 2).decode(errors="replace")


def _feed(pipe: IO[bytes], content: bytes) -> None:
    with suppress(OSError), pipe:
        remaining = memoryview(content)
        while remaining:
            remaining = remaining[pipe.write(remaining) :]


@contextmanager
def _ended_with_us() -> Iterator[Callable[[int], None]]:
    """After `kill -9` no code of ours runs. A shell waits on a pipe of ours, and ends the group if that closes.

    It starts first and is then told the group, since a kill while it started would leave the program running.
    """
    watcher = None
    ending = f"kill -s TERM -- -$group && sleep {_GRACE_SECONDS} && kill -s KILL -- -$group"
    script = f'read -r group && [ "$group" ] && ! read -r _ && {ending}'
    quiet = subprocess.DEVNULL
    with suppress(OSError):
        watcher = subprocess.Popen(
            script,
            shell=True,
            cwd="/",
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        )

    def watch(group: int) -> None:
        if watcher and watcher.stdin:
            with suppress(OSError):
                os.write(watcher.stdin.fileno(), b"%d\n" % group)

    try:
        yield watch
    finally:
        if watcher:
            watcher.communicate(b"\n")


class Process:
    """A program that runs, in a process group of its own, for the length of a `with` block.

    `env` is the whole environment; None inherits it. `listener` gets standard output as it arrives.
    """

    def __init__(
        self,
        command: Command,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        stdin: str = "",
        limit: int = limits.MEGABYTE,
        separate_errors: bool = False,
        listener: Listener | None = None,
    ) -> None:
        self._command, self._cwd, self._env, self._stdin = command, cwd, env, stdin
        self._limit, self._separate_errors, self._listener = limit, separate_errors, listener
        self._captures: list[_Capture] = []
        # A shell command waits for a first line of input, which is sent once its watcher knows of it.
        self._is_gated = isinstance(command, str) and sys.platform != "win32"

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(interruptible())
            # A signal between the start and the callback would leave the program running.
            with uninterrupted():
                watch = stack.enter_context(windows.job() if sys.platform == "win32" else _ended_with_us())
                self._child = child = self._start()
                watch(child.pid)
                _running.add(self)
                stack.callback(self.end)
            assert child.stdout
            self._captures.append(_Capture(child.stdout, self._limit, self._listener))
            if child.stderr:
                self._captures.append(_Capture(child.stderr, self._limit, None))
            if child.stdin:
                content = (b"\n" if self._is_gated else b"") + self._stdin.encode(errors="replace")
                threading.Thread(target=_feed, args=(child.stdin, content), daemon=True).start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        reread_variables()

    def _start(self) -> "subprocess.Popen[bytes]":
        raise_if_cancelled()
        command, env = self._command, self._env
        try:
            if isinstance(command, str) and sys.platform == "win32":
                command, env = windows.shell_start(command, os.environ if env is None else env)
            elif isinstance(command, str):
                gate = 'read -r _ && exec "$@"' + ("" if self._stdin else " </dev/null")
                script = windows.with_local_paths(command, on_windows=False)
                command = ["/bin/sh", "-c", gate, "sh", "/bin/sh", "-c", script]
            return subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=self._cwd,
                env=env,
                bufsize=0,
                stdin=subprocess.PIPE if self._stdin or self._is_gated else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if self._separate_errors else subprocess.STDOUT,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except (OSError, ValueError) as error:
            name = self._command if isinstance(self._command, str) else self._command[0]
            raise EnforcerError(
                f"Cannot start `{name}`: {getattr(error, 'strerror', None) or error}.",
                "Check that the program is installed and on PATH, and that its folder exists.",
            ) from error

    @property
    def output(self) -> str:
        return self._captures[0].text

    @property
    def is_cut(self) -> bool:
        return self._captures[0].dropped > 0

    @property
    def errors(self) -> str:
        return self._captures[1].text if self._separate_errors else ""

    def wait(self, timeout: float | None = None) -> int | None:
        """The exit code, or None if it is still running after that many seconds."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            raise_if_cancelled()
            remaining = deadline - time.monotonic()
            with suppress(subprocess.TimeoutExpired):
                return self._child.wait(max(0, min(remaining, 0.1)))
            if remaining <= 0:
                return None

    def end(self) -> None:
        """Ask it and all that it started to stop, then make them."""
        strays = []
        try:
            strays = self._descendants() if self._child.poll() is None else []
            self._signal(strays, force=False)
            deadline = time.monotonic() + _GRACE_SECONDS
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_GRACE_SECONDS)
            for capture in self._captures:
                capture.join(max(0, deadline - time.monotonic()))
        finally:
            self._signal(strays, force=True)
            self._child.wait()
            _running.discard(self)

    def _descendants(self) -> list[psutil.Process]:
        """Some of them, such as browsers, have left the process group."""
        with suppress(psutil.Error):
            return psutil.Process(self._child.pid).children(recursive=True)
        return []

    def _signal(self, strays: list[psutil.Process], force: bool) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self._child.kill()
            else:
                os.killpg(self._child.pid, signal.SIGKILL if force else signal.SIGTERM)
        for stray in strays:
            with suppress(psutil.Error):
                (stray.kill if force else stray.terminate)()


def run(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    timeout: float | None = None,
    limit: int = limits.MEGABYTE,
    separate_errors: bool = False,
    listener: Listener | None = None,
) -> Finished:
    """Run to the end or the timeout. Either way, nothing that it started is left running."""
    started = time.monotonic()
    with Process(
        command,
        cwd=cwd,
        env=env,
        stdin=stdin,
        limit=limit,
        separate_errors=separate_errors,
        listener=listener,
    ) as process:
        exit_code = process.wait(timeout)
        seconds = time.monotonic() - started
    return Finished(exit_code, process.output, process.errors, seconds, process.is_cut)


@contextmanager
def cancelling() -> Iterator[None]:
    """Ctrl-C reaches only the main thread. Within this block, it reaches the processes of every thread."""
    _cancelled.set()
    try:
        yield
    finally:
        _cancelled.clear()


def is_cancelled() -> bool:
    return _cancelled.is_set()


def raise_if_cancelled() -> None:
    if is_cancelled():
        raise KeyboardInterrupt


@atexit.register
def _end_all() -> None:
    for process in list(_running):
        process.end()
