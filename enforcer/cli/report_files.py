"""`--output FORMAT=PATH`: further reports of the same run."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from enforcer.cli.failures import explain, option_values
from enforcer.contracts.names import dialect_by_name
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.git import Repository
from enforcer.core.git.history import literal
from enforcer.core.paths import OWN_FOLDER, may_be_policy
from enforcer.reporters import FORMATS, render, render_failure

if TYPE_CHECKING:
    from enforcer.check.report import Report


# How a report of each format starts or, for the two that have no heading, ends.
_OPENING = (
    r'\{\s*"schema_version": \d+,\s*"ok": '
    r"|## (\S+ Enforcer: |Enforcer audit\n)"
    r'|\{"\$schema": "[^"]*sarif.{0,200}"driver": \{"name": "Enforcer"'
    r"|\s*<!doctype html>.{0,1000}<title>Enforcer: "
    r'|<\?xml[^>]*>\s*<testsuites name="Enforcer"'
    r'|\[\n\{"type": "issue", "engine_name": "enforcer"'
)
_LAST_LINE = (
    r"(Enforcer: )?([Nn]o|[\d,]+) errors?(, [\d,]+ (warning|note)s?)*\.( There is no list.*| `--format json`.*)?"
    r"|[\d,]+ of [\d,]+ pass(es have| has) evidence(; a person vouched for \d+ more)?\."
    r"|Nothing is marked as passing\.|No contract is left\.|No contract found \(.* in enforcer\.toml\."
)
# As `mktemp` leaves a file, and GitLab's report with no findings. A user's tracked file may look the same.
_BLANK = ("", "[]\n")
_UNFINISHED = ("The check has not finished: it is still running, or was stopped.", "Run it again.")


class ReportFile(NamedTuple):
    format_name: str
    path: Path


class ReportingCommand(click.Command):
    """A command with `--output`. However it ends, no report of an earlier run stands."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        files = []
        if set(ctx.help_option_names).isdisjoint(args):
            for value in option_values(args, "--output"):
                with suppress(click.BadParameter):
                    files.append(_report_file(value))
        # Nothing can be written after `kill -9`, so each file tells of a failure until there is a report.
        _write_failures(files, *_UNFINISHED)
        with _failures_written(files):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_written(ctx.params["files"]):
            return super().invoke(ctx)


def _parse(ctx: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[ReportFile]:
    files = [_report_file(value) for value in values]
    if len({os.path.realpath(file.path) for file in files}) < len(files):
        raise click.BadParameter("give each format a file of its own.")
    return files


def _report_file(value: str) -> ReportFile:
    name, _, given = value.partition("=")
    if name not in FORMATS or not given:
        raise click.BadParameter(f"write it as FORMAT=PATH. The formats are {', '.join(FORMATS)}.")
    path = Path(given)
    if path.exists() and not path.is_file():
        raise click.BadParameter(f"{given} is not a file. For standard output, use --format.")
    if not _is_free(path):
        raise click.BadParameter(
            f"{given} is not an earlier report of Enforcer's, nor a free place for one, so it was left as it is. "
            "Choose another path."
        )
    return ReportFile(name, path)


def _is_free(path: Path) -> bool:
    """Whether a report can go there with nothing lost, and be taken for nothing else."""
    target = Path(os.path.realpath(path))
    place = Path(os.path.realpath(path.parent), path.name)
    if {".git", OWN_FOLDER.rstrip("/")} & {part.lower() for part in (*target.parts, *place.parts)}:
        return False
    text = target.read_text(encoding="utf-8", errors="replace") if target.is_file() else ""
    if text not in _BLANK:
        last_line = text.rstrip().rpartition("\n")[2]
        return bool(re.match(_OPENING, text, re.DOTALL) or re.fullmatch(_LAST_LINE, last_line))
    if path.is_symlink() and not text:
        return False
    with suppress(EnforcerError), Repository.discover() as repository:
        root = repository.root.resolve()
        if target.is_relative_to(repository.git_dir.resolve()):
            return False
        if target.is_relative_to(root):
            name = target.relative_to(root).as_posix()
            is_tracked = repository.ask("ls-files", "--", literal(name))
            return not (is_tracked or may_be_policy(name) or dialect_by_name(name))
    return True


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
def _failures_written(files: Sequence[ReportFile]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _write_failures(files, *explain(error))
        raise


def _write_failures(files: Sequence[ReportFile], cause: str, remedy: str) -> None:
    """Says so in each file, or removes the file where its format cannot."""
    for name, path in files:
        _write(path, render_failure(cause, remedy, name))


def _write(path: Path, text: str | None) -> None:
    # The checked branch may have laid a link where CI writes its report.
    if text is None or path.is_symlink():
        path.unlink(missing_ok=True)
    if text is not None:
        write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))
