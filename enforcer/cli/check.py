import os
import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from enforcer.check import CheckOptions, run_check
from enforcer.cli.output import format_option, held_out_option, say, show
from enforcer.cli.report_files import ReportFile, ReportingCommand, output_option, write_reports
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository, bases


def parse_shard(ctx: click.Context, parameter: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", value)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("write it as I/N, with I from 1 to N, such as 2/4.")
    return int(match[1]), int(match[2])


@click.command("check", cls=ReportingCommand)
@click.option("--staged", is_flag=True, help="Check the index against HEAD, as the commit hook does.")
@click.option("--base", metavar="REF", help="Compare with the merge base of REF. Default: the branch point.")
@click.option("--head", metavar="REF", help="Check this commit instead of the working tree.")
@click.option("--fix", is_flag=True, help="Restore locked text and set unproven passes back.")
@click.option("--replay", is_flag=True, help="Run each new pass's check again, in a clean copy.")
@click.option("--replay-all", is_flag=True, help="Replay every pass, to catch regressions.")
@click.option("--shard", metavar="I/N", callback=parse_shard, help="Replay only this share of the checks.")
@held_out_option("Also replay the tests in this folder, and show nothing of them.")
@click.option("--require-done", is_flag=True, help="Fail unless every criterion is proven.")
@click.option("--strict-approval", is_flag=True, help="Accept only signed amendments, as CI should.")
@format_option
@output_option
def check_command(
    staged: bool,
    base: str | None,
    head: str | None,
    fix: bool,
    replay: bool,
    replay_all: bool,
    shard: tuple[int, int] | None,
    held_out: Path | None,
    require_done: bool,
    strict_approval: bool,
    format_name: str,
    files: list[ReportFile],
) -> None:
    """Compare every contract with its base, and refuse what was dropped, softened or passed unproven."""

    if shard and not (replay or replay_all):
        raise EnforcerError(
            "--shard divides the replay, and none was asked for.", "Add --replay or --replay-all."
        )
    options = CheckOptions(
        staged=staged,
        base=base,
        head=head,
        replay="all" if replay_all else "new" if replay else "none",
        shard=shard,
        held_out=held_out,
        require_done=require_done,
        strict_approval=strict_approval,
        needs_base=bases.is_ci(),
    )
    with Repository.discover() as repository:
        if fix:
            from enforcer.commands.fix.repairs import repair

            for path, backup in repair(repository, options):
                line = f"Fixed {path}." + (f" What it held is in {backup}" if backup else "")
                say(line.replace("\n", "\\n"), err=True)
        if os.environ.get("GITLAB_CI") and not (staged or base or head or fix):
            from enforcer.integrations.gitlab.job import check_pipeline

            report = check_pipeline(repository, os.environ, options, partial(run_check, repository))
        else:
            report = run_check(repository, options)
        if not staged:
            from enforcer.integrations.webhook import notify

            report = replace(report, notices=(*report.notices, *notify(report.config, report)))
        write_reports(report, files)
        show(report, format_name)
    sys.exit(0 if report.ok else 1)
