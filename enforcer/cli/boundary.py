"""The one error boundary. The hooks pass through it too, so click is loaded only for a failure."""

import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from enforcer.core.errors import EnforcerError
from enforcer.core.text import printable

COULD_NOT_CHECK = 2


def exit_with(command: Callable[[], int | None]) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        sys.exit(command())
    except (Exception, KeyboardInterrupt) as error:
        _fail(error)
    finally:
        # The process is ending, and collecting those objects would add a tenth to its time.
        gc.freeze()
    sys.exit(COULD_NOT_CHECK)


def _fail(error: Exception | KeyboardInterrupt) -> None:
    import click

    from enforcer.cli.failures import explain, option_values

    error = click.Abort() if isinstance(error, KeyboardInterrupt) else error
    is_expected = isinstance(error, click.ClickException | click.Abort | EnforcerError | OSError)
    if os.environ.get("ENFORCER_DEBUG") and not is_expected:
        raise error
    cause, remedy = explain(error)
    if isinstance(error, click.ClickException):
        error.show()
    else:
        for line in (f"enforcer: {cause}", remedy):
            click.echo(printable(" ".join(line.splitlines())), err=True)
    if option_values(sys.argv[1:], "--format")[-1:] == ["json"]:
        from enforcer.reporters.json import render_failure

        # The failure may be that nobody reads standard output any more.
        with suppress(OSError):
            click.echo(render_failure(cause, remedy))
