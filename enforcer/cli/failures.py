"""What to tell of a command that could not do its job."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

import click

from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask


def explain(error: Exception) -> tuple[str, str]:
    """The cause and the remedy."""
    if isinstance(error, EnforcerError):
        return mask(error.cause), error.remedy
    if isinstance(error, click.ClickException):
        return error.format_message(), "Correct the command. `--help` lists what it takes."
    if isinstance(error, click.Abort):
        return "Interrupted.", "Run the command again to go on."
    if isinstance(error, OSError):
        return (
            f"{error.filename or 'System error'}: {error.strerror or error}.",
            "Put that right and try again.",
        )
    return (
        f"Enforcer crashed, so nothing was checked: {type(error).__name__}: {mask(str(error))}",
        "Run it again with ENFORCER_DEBUG=1 and report the traceback.",
    )


def option_values(arguments: Sequence[str], option: str) -> list[str]:
    """Read from the words themselves, since the failure may be that they do not parse."""
    options = takewhile("--".__ne__, arguments)
    words = [part for word in options for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return [value for name, value in pairwise(words) if name == option]
