"""`enforcer run` and `enforcer loop`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from enforcer.cli.output import contract_option, format_option, say, show
from enforcer.core.git import Repository
from enforcer.core.text import printable
from enforcer.loops import files, tasks
from enforcer.loops.agent import PRESETS, AgentProgram
from enforcer.loops.contract_run import run_contract
from enforcer.loops.loop_run import run_loops
from enforcer.loops.session import LoopResult, Setup

Command = Callable[..., None]

_FILE = click.Path(path_type=Path)


def running_options(cap_help: str) -> Callable[[Command], Command]:
    options = (
        click.option(
            "--agent",
            metavar="COMMAND",
            required=True,
            help=f"{', '.join(PRESETS)}, or a shell command that reads its prompt on standard input.",
        ),
        click.option("--max-cycles", type=click.IntRange(1), default=25, show_default=True, help=cap_help),
        click.option(
            "--timeout",
            metavar="SECONDS",
            type=click.FloatRange(0, min_open=True),
            default=1800,
            show_default=True,
            help="How long one step of the agent may take.",
        ),
        click.option("--restart", is_flag=True, help="Start afresh instead of resuming an interrupted run."),
    )

    def decorate(function: Command) -> Command:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


class PersonAtTerminal:
    def confirm(self, question: str) -> bool:
        return click.confirm(printable(question), default=False)

    def answer(self, question: str) -> str:
        return str(click.prompt(printable(question), default="", show_default=False, prompt_suffix=" "))


def drive(
    work: "Callable[[Setup], LoopResult]", agent: str, max_cycles: int, timeout: float, restart: bool
) -> None:

    # A pipe is not a person: `yes |` must not pass a gate.
    person = PersonAtTerminal() if sys.stdin and sys.stdin.isatty() else None
    with Repository.discover() as repository:
        outcome = work(Setup(repository, AgentProgram(agent, timeout), max_cycles, restart, say, person))
    say(outcome.summary)
    if outcome.paused:
        say("Run the same command to go on from here.")
    sys.exit(0 if outcome.met else 1)


@click.command()
@running_options("The most cycles in the whole run.")
@contract_option
@click.option("--commit", is_flag=True, help="Commit after each criterion whose check passes.")
@click.option(
    "--agent-checks", is_flag=True, help="Let the agent write the check of a criterion that has none."
)
def run_command(contract: str | None, commit: bool, agent_checks: bool, **options: Any) -> None:
    """Have an agent work through the contract. Exits 0 only at `all N/N verified`."""

    drive(lambda setup: run_contract(setup, contract, commit=commit, agent_checks=agent_checks), **options)


@click.group()
def loop_command() -> None:
    """Check, show or run loop files."""


@loop_command.command("check")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=_FILE)
@format_option
def check(paths: tuple[Path, ...], format_name: str) -> None:
    """Report bad syntax, invented steps, and loops that cannot see that they are done."""
    report = files.check_files(paths)
    show(report, format_name)
    sys.exit(0 if report.ok else 1)


@loop_command.command("show")
@click.argument("path", metavar="FILE", type=_FILE)
@click.option("--format", "format_name", type=click.Choice(["text", "json"]), default="text")
def describe(path: Path, format_name: str) -> None:
    """Print each loop's goal, checks and effective cycle, and which level set that cycle."""
    file = files.load(path)
    if format_name == "json":
        click.echo(json.dumps(tasks.as_data(files.shown(path), file), indent=2))
    else:
        say("\n".join(tasks.as_lines(files.shown(path), file)))


@loop_command.command("run")
@click.argument("path", metavar="FILE", type=_FILE)
@running_options("The most cycles for each loop or stage.")
def run(path: Path, **options: Any) -> None:
    """Have an agent work until Enforcer sees each goal met. Exits 0 only then."""

    drive(lambda setup: run_loops(setup, path), **options)
