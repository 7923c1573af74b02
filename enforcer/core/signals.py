"""Ctrl-C, `kill` and a closed terminal."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold a signal back until the block has ended."""
    held: list[int] = []
    numbers = (
        number
        for number in _signals("SIGINT", "SIGTERM", "SIGHUP")
        if signal.getsignal(number) not in (None, signal.SIG_IGN)
    )
    handlers = {number: signal.signal(number, lambda caught, _: held.append(caught)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])


def _signals(*names: str) -> list[int]:
    """Those that this system has. Only the main thread may handle any."""
    is_main = threading.current_thread() is threading.main_thread()
    return [getattr(signal, name) for name in names if is_main and hasattr(signal, name)]


def _interrupt(*_: object) -> None:
    raise KeyboardInterrupt


@contextmanager
def interruptible() -> Iterator[None]:
    """Treat `kill` and a closed terminal like Ctrl-C, so that `with` blocks clean up."""
    numbers = [
        number for number in _signals("SIGTERM", "SIGHUP") if signal.getsignal(number) == signal.SIG_DFL
    ]
    for number in numbers:
        signal.signal(number, _interrupt)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
