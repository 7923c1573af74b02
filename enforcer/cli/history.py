"""`enforcer audit` and `digest`, which sum up a history."""

import sys

import click

from enforcer.check.configuration import open_working_tree
from enforcer.cli.output import format_option, say, show
from enforcer.cli.report_files import ReportFile, ReportingCommand, output_option, write_reports
from enforcer.commands.audit import audit
from enforcer.commands.digest import digest, parse_since
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.integrations.webhook import deliver, webhook_of
from enforcer.reporters import digest as reporter
from enforcer.reporters.json import dump
from enforcer.reporters.terminal import wants_colour


@click.command("audit", cls=ReportingCommand)
@click.option("--head", metavar="REF", default="HEAD", help="Audit the history of this commit.")
@format_option
@output_option
def audit_command(head: str, format_name: str, files: list[ReportFile]) -> None:
    """Show which commits dropped, softened or skipped a criterion, and how many passes have evidence."""

    with Repository.discover() as repository:
        report = audit(repository, head)
        write_reports(report, files)
        show(report, format_name)
    sys.exit(0 if report.ok else 1)


@click.command()
@click.option("--since", default="7d", show_default=True, help="A period such as 24h, 7d or 2w, or a date.")
@click.option("--send", is_flag=True, help="Also send it to the webhook.")
@click.option("--format", "format_name", type=click.Choice(["text", "json", "markdown"]), default="text")
def digest_command(since: str, send: bool, format_name: str) -> None:
    """Sum up a period of this branch: progress, failures by gate, amendments and reflections."""

    with Repository.discover() as repository:
        webhook = webhook_of(open_working_tree(repository)[1]) if send else None
        if send and webhook is None:
            raise EnforcerError(
                "There is no webhook to send to.",
                "Set ENFORCER_WEBHOOK_URL, or commit `[webhook] url` to enforcer.toml on the default branch.",
            )
        summary = digest(repository, parse_since(since))
    if format_name == "json":
        click.echo(dump(reporter.as_data(summary)))
    elif format_name == "markdown":
        click.echo(reporter.as_markdown(summary))
    else:
        click.echo(reporter.as_text(summary, wants_colour()))
    if webhook:
        for warning in deliver(webhook, "digest", reporter.as_text(summary), reporter.as_data(summary)):
            say(warning, err=True)
