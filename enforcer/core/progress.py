"""Shows how far long work has come, on a terminal's standard error and nowhere else."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_Item = TypeVar("_Item")
# A loop that ends sooner than this shows no bar, and does not wait for one to load.
_SECONDS_OF_SILENCE = 0.5


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), transient=True)


@contextmanager
def _bar(title: str) -> Iterator["TaskID"]:
    """Work within other work gets a line below it."""
    bars = _bars()
    with ExitStack() as stack:
        if not bars.tasks:
            stack.enter_context(bars)
        task = bars.add_task(title, total=None)
        stack.callback(bars.remove_task, task)
        yield task


@contextmanager
def progress(title: str, silence: float = 0) -> Iterator[Callable[[int, int], None]]:
    """Yields `advance(done, total)`. The bar appears at the first call after `silence` seconds."""
    is_watched, due, task = sys.stderr.isatty(), time.monotonic() + silence, None

    def advance(done: int, total: int) -> None:
        nonlocal task
        if is_watched and time.monotonic() >= due:
            task = stack.enter_context(_bar(title)) if task is None else task
            _bars().update(task, completed=done, total=total)

    with ExitStack() as stack:
        yield advance


def tracked(
    title: str, items: Iterable[_Item], total: int, silence: float = _SECONDS_OF_SILENCE
) -> Iterator[_Item]:
    with progress(title, silence) as advance:
        for done, item in enumerate(items):
            advance(done, total)
            yield item
