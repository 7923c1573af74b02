import sys

import click

from enforcer.cli.output import format_option, progress, show
from enforcer.cli.report_files import ReportFile, ReportingCommand, output_option, write_reports
from enforcer.commands.audit import audit
from enforcer.core.git import Repository


@click.command("audit", cls=ReportingCommand)
@click.option("--head", metavar="REF", default="HEAD", help="Audit the history of this commit.")
@format_option
@output_option
def command(head: str, format_name: str, files: list[ReportFile]) -> None:
    """Show which commits dropped, softened or skipped a criterion, and how many passes have evidence."""

    with Repository.discover() as repository:
        with progress("Reading commits") as advance:
            report = audit(repository, advance, head)
        write_reports(report, files)
        show(report, format_name)
    sys.exit(0 if report.ok else 1)
