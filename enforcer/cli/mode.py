import click

from enforcer.cli.output import say
from enforcer.cli.requests import read_request, request_argument
from enforcer.commands.mode import choose_mode
from enforcer.core.text import one_line


@click.command()
@request_argument
def command(words: tuple[str, ...]) -> None:
    """Print NATIVE (just do it) or ALGORITHM (write the criteria first), then why.

    A REQUEST of - is read from standard input.
    """

    mode = choose_mode(read_request(words))
    say("\n".join([mode.name, *mode.reasons]))
    if len(mode.parts) > 1:
        for number, part in enumerate(mode.parts, 1):
            say(f"  {number}. {one_line(part.text)}")
    if mode.name == "ALGORITHM":
        say('Start the list with `enforcer new "REQUEST"`.')
