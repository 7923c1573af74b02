"""`enforcer verify`."""

import os
import shlex
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from enforcer.check.configuration import open_working_tree
from enforcer.cli.output import contract_option, progress, say
from enforcer.commands.progress.order import next_criterion
from enforcer.commands.progress.surveying import survey
from enforcer.commands.verify.batch import Batch, Result, Target
from enforcer.commands.verify.choosing import known_check
from enforcer.commands.verify.readiness import require_final, warnings_for
from enforcer.contracts.selection import select_contract, select_criterion
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.text import listed, one_line
from enforcer.rules.evidence.receipts import criterion_folder
from enforcer.runners.model import last_lines


class _WithCommand(click.Command):
    """Click drops `--`, and here it is what tells the ids from the command."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:split])
        ctx.params["words"] = args[split + 1 :] if split < len(args) else None
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND]"]


@click.command(cls=_WithCommand)
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every criterion that has a check, passing ones too.")
@click.option("--jobs", "-j", type=click.IntRange(1), default=1, help="How many checks run at once.")
@contract_option
@click.pass_context
def command(
    ctx: click.Context,
    names: tuple[str, ...],
    everything: bool,
    jobs: int,
    contract: str | None,
    words: list[str] | None,
) -> None:
    """Run a criterion's check, write a receipt, and set its status.

    With no ID, the criterion is the one that `enforcer next` shows. A COMMAND serves a criterion that has
    no check of its own, and is locked once it is committed.
    """

    if names and everything:
        raise EnforcerError("--all takes no ID.", "Give either --all or the ids.")
    if words is not None and not names:
        raise EnforcerError("A command needs a criterion to prove.", "Name it: enforcer verify ID -- COMMAND")
    with Repository.discover() as repository:
        snapshot, config = open_working_tree(repository)
        if everything:
            targets, unchecked = _all(snapshot, config, contract)
        else:
            targets, unchecked = _named(snapshot, config, names, contract) or _next(repository, contract), []
        batch = Batch(repository, config, _shell_command(words, repository), jobs, keep_current=everything)
        counts: Counter[str] = Counter()
        with closing(batch.run(targets)) as results:
            for done in range(len(targets)):
                # The bar is taken down for each result, which would otherwise be printed across it.
                with progress("Verifying") as advance:
                    advance(done, len(targets))
                    result = next(results)
                if result.refusal and len(targets) == 1:
                    raise result.refusal
                counts[_show(repository, config, result)] += 1
        if words and counts.keys() != {"not run"}:
            say("Once committed, this command is locked. It must be one that fails without the work.")
    if unchecked:
        say(f"No check to run for {listed(unchecked)}. Prove each with: enforcer verify ID -- COMMAND")
        counts["with no check"] = len(unchecked)
    if counts.total() > 1:
        say(", ".join(f"{counts[word]} {word}" for word in sorted(counts, key=lambda word: word != "passed")))
    ctx.exit(1 if counts["failed"] else 0 if counts.keys() <= {"passed"} else 2)


def _shell_command(words: list[str] | None, repository: Repository) -> str | None:
    """One word is a whole shell line. Checks run at the root, so a subfolder becomes part of the command."""
    if not words:
        return None if words is None else ""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    line = words[0] if len(words) == 1 else join(words)
    folder = Path.cwd().resolve().relative_to(repository.root.resolve())
    return f"cd {join([folder.as_posix()])} && {line}" if folder.parts and line.strip() else line


def _named(snapshot: Snapshot, config: Config, names: tuple[str, ...], path: str | None) -> list[Target]:

    found = (select_criterion(snapshot, config, name, path) for name in names)
    return list({(contract.path, entry.position): (contract, entry) for contract, entry in found}.values())


def _next(repository: Repository, path: str | None) -> list[Target]:

    report, entry = survey(repository, path)
    require_final(entry.contract)
    if criterion := next_criterion(report, entry):
        return [(entry.contract, criterion)]
    raise EnforcerError(
        f"{entry.path} has no open criterion that is ready; `enforcer status` shows where it stands.",
        "To run a check again, pass its ID, or --all.",
    )


def _all(snapshot: Snapshot, config: Config, path: str | None) -> tuple[list[Target], list[str]]:
    """Those with a check, and the labels of open ones with none."""

    contract = select_contract(snapshot, config, path)
    require_final(contract)
    targets, unchecked = [], []
    for criterion in contract.criteria:
        if criterion.state != "skip" and known_check(snapshot.repository, config, contract, criterion):
            targets.append((contract, criterion))
        elif criterion.state == "open":
            unchecked.append(criterion.label)
    if not targets:
        raise EnforcerError(
            f"No criterion in {contract.path} has a check to run.",
            "Prove one with `enforcer verify ID -- COMMAND`, or set `run` under [verify] in enforcer.toml.",
        )
    return targets, unchecked


def _show(repository: Repository, config: Config, result: Result) -> str:
    """Prints it, and returns the word that it is counted under."""

    contract, criterion, receipt, outcome, refusal = result
    title = f"{one_line(criterion.label)}  {one_line(criterion.claim, 80)}"
    if receipt is None or outcome is None:
        say(f"not run  {title}\n  {refusal}\n  {refusal and refusal.remedy}")
        return "not run"
    weaker = " (the project-wide check, which is weaker proof)" if receipt.source == "project" else ""
    lines = [f"{'pass' if outcome.passed else 'FAIL'}  {title}", f"  {outcome.detail}{weaker}"]
    if not outcome.passed:
        lines += [f"    {line}" for line in last_lines(outcome.log).splitlines()]
    lines.append(f"  recorded in {criterion_folder(contract, criterion)}")
    lines += [f"  warning: {text}" for text in warnings_for(repository, config, contract, criterion, receipt)]
    say("\n".join(lines))
    return "passed" if outcome.passed else "failed"
