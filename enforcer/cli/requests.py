"""The REQUEST argument that `new` and `mode` share."""

import sys

import click

from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.traces.model import LONGEST_TEXT

request_argument = click.argument("words", metavar="REQUEST", nargs=-1, required=True)


def read_request(words: tuple[str, ...]) -> str:
    """The words as typed, or standard input for `-`."""
    try:
        content = (
            sys.stdin.buffer.read() if words == ("-",) else " ".join(words).encode(errors="surrogateescape")
        )
        request = decode(content).text.replace("\r\n", "\n").strip()
    except DocumentError as error:
        raise EnforcerError(
            f"The request cannot be read: {error.problem}.", "Pass it as UTF-8 text."
        ) from error
    if not any(character.isalnum() for character in request):
        raise EnforcerError("The request is empty.", "Give it in quotes, or as - to read standard input.")
    if len(request) > LONGEST_TEXT:
        raise EnforcerError(
            f"The request is over the limit of {LONGEST_TEXT:,} characters.", "Split it into several."
        )
    return request
