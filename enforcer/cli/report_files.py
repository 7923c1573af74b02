"""`--output FORMAT=PATH`: further reports of the same run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from enforcer.cli.failures import explain
from enforcer.core.files import write_atomically
from enforcer.reporters import FORMATS, render, render_failure

if TYPE_CHECKING:
    from enforcer.check.report import Report


class ReportFile(NamedTuple):
    format_name: str
    path: Path


def _parse(ctx: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[ReportFile]:
    files = []
    for value in values:
        name, _, path = value.partition("=")
        if name not in FORMATS or not path:
            raise click.BadParameter(f"write it as FORMAT=PATH. The formats are {', '.join(FORMATS)}.")
        if Path(path).exists() and not Path(path).is_file():
            raise click.BadParameter(f"{path} is not a file. For standard output, use --format.")
        files.append(ReportFile(name, Path(path)))
    if len({file.path.absolute() for file in files}) < len(files):
        raise click.BadParameter("give each format a file of its own.")
    return files


output_option = click.option(
    "--output",
    "files",
    metavar="FORMAT=PATH",
    multiple=True,
    callback=_parse,
    help="Also write the report to this file, in that format. Repeatable.",
)


def write_reports(report: "Report", files: Sequence[ReportFile]) -> None:
    for name, path in files:
        _write(path, render(report, name))


@contextmanager
def failures_written(files: Sequence[ReportFile]) -> Iterator[None]:
    """A run that could not check says so in each file, or removes it: an older report must not stand."""
    try:
        yield
    except Exception as error:
        for name, path in files:
            _write(path, render_failure(*explain(error), name))
        raise


def _write(path: Path, text: str | None) -> None:
    # The checked branch may have laid a link where CI writes its report.
    if text is None or path.is_symlink():
        path.unlink(missing_ok=True)
    if text is not None:
        write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))
