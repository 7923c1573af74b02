import sys
from pathlib import Path

import click

from enforcer.check.configuration import open_working_tree
from enforcer.cli.output import format_option, show
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.integrations.webhook import notify
from enforcer.reporters import gates
from enforcer.reporters.terminal import wants_colour
from enforcer.rules.gates.judge import configured_judge
from enforcer.rules.gates.verdicts import run_gates
from enforcer.traces.files import read_run, supplement
from enforcer.traces.model import Trace
from enforcer.traces.records import keep_reflections, standing


@click.command()
@click.argument("path", metavar="TRACE")
@click.option("--goal", help="For a transcript: the request, in place of the one that it infers.")
@click.option("--expect", metavar="FIELD=VALUE", multiple=True, help="For a transcript: an expected field.")
@click.option(
    "--result", metavar="FIELD=VALUE", multiple=True, help="For a transcript: a field of the result."
)
@format_option
def gate_command(
    path: str, goal: str | None, expect: tuple[str, ...], result: tuple[str, ...], format_name: str
) -> None:
    """Put a run through the decomposition, planning and outcome gates.

    TRACE is a text or JSON trace, or a coding agent's transcript; - is standard input.
    """

    trace = supplement(_read(path), goal, expect, result)
    config, git_dir = Config(), None
    if repository := _repository():
        with repository:
            config, git_dir = open_working_tree(repository)[1], repository.git_dir
            keep_reflections(repository, trace)
    judge = configured_judge(config, git_dir)
    run = run_gates(trace, _shown(path, repository), judge).graded(config)
    notices = [
        *trace.remarks,
        *filter(None, [standing(git_dir, trace).strip()]),
        *(judge.warnings if judge else ()),
    ]
    notices += notify(config, gates.as_report(run, notices), "gate")
    if format_name == "text":
        click.echo(gates.as_text(run, notices, wants_colour()))
    elif format_name == "json":
        click.echo(gates.as_json(run, notices))
    else:
        show(gates.as_report(run, notices), format_name)
    sys.exit(1 if run.failed else 0)


def _read(path: str) -> Trace:

    try:
        with click.open_file(path, "rb") as file:
            return read_run(file, path)
    except OSError as error:
        raise EnforcerError(
            f"Cannot read {path}: {error.strerror}.", "Give the path of one trace."
        ) from error
    except DocumentError as error:
        raise EnforcerError(
            f"{path}, line {error.line}: {error.problem}.", "Correct it; docs/gates.md describes the format."
        ) from error


def _repository() -> Repository | None:
    """A trace can be gated anywhere."""
    try:
        return Repository.discover()
    except EnforcerError:
        return None


def _shown(path: str, repository: Repository | None) -> str:
    """Annotations and SARIF need paths from the repository's root."""
    file = Path(path).resolve()
    if path != "-" and repository and file.is_relative_to(repository.root.resolve()):
        return file.relative_to(repository.root.resolve()).as_posix()
    return path
