"""`enforcer verify` and `attach`."""

import os
import shlex
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path

import click

from enforcer.check.configuration import open_working_tree
from enforcer.cli.output import contract_option, say
from enforcer.commands.attach import attach
from enforcer.commands.progress.queue import next_criterion
from enforcer.commands.progress.verdict import survey
from enforcer.commands.verify import (
    Batch,
    Result,
    Target,
    contradicted,
    coverage,
    remarks,
    require_suite,
    tests_called,
)
from enforcer.contracts.model import Contract
from enforcer.contracts.selection import select_contract, select_criterion
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.progress import progress
from enforcer.core.scratch import writable_state_folder
from enforcer.core.text import counted, listed, one_line
from enforcer.evidence.attempts import WorkingChecks
from enforcer.evidence.receipts import Receipt, criterion_folder, receipt_path
from enforcer.evidence.recording import failure_folder, require_final, warnings_for

_MOST_LOCKS = 10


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
@click.option(
    "--suite", is_flag=True, help="Run the test suite once, for every criterion that has tests in it."
)
@click.option(
    "--test",
    "typed",
    multiple=True,
    metavar="FILE::NAME",
    help="Bind this test of the suite to ID. Repeatable.",
)
@click.option("--jobs", "-j", type=click.IntRange(1), default=1, help="How many checks run at once.")
@contract_option
@click.pass_context
def verify_command(
    ctx: click.Context,
    names: tuple[str, ...],
    everything: bool,
    suite: bool,
    typed: tuple[str, ...],
    jobs: int,
    contract: str | None,
    words: list[str] | None,
) -> None:
    """Run a criterion's check, write a receipt, and set its status.

    With no ID, the criterion is the one that `enforcer next` shows. A COMMAND or --test serves a criterion
    that has no check of its own, and is locked once its first pass is committed.
    """

    if bool(names) + everything + suite > 1:
        raise EnforcerError("--all and --suite take no ID, and exclude each other.", "Give one of the three.")
    if words is not None and not names:
        raise EnforcerError("A command needs a criterion to prove.", "Name it: enforcer verify ID -- COMMAND")
    if typed and (len(names) != 1 or words is not None):
        raise EnforcerError(
            "--test takes one ID, and no command.", "Name the criterion: enforcer verify ID --test FILE::NAME"
        )
    with Repository.discover() as repository:
        snapshot, config = open_working_tree(repository)
        if typed:
            require_suite(config)
        checks = WorkingChecks(repository, config, snapshot)
        unchecked: list[str] = []
        if suite:
            counts = _suite(checks, select_contract(snapshot, config, contract))
        else:
            if everything:
                targets, unchecked = _all(checks, select_contract(snapshot, config, contract))
            else:
                targets = _named(snapshot, config, names, contract) or _next(repository, contract)
            tests = [name for each in typed for name in tests_called(checks.planner.index, each)]
            batch = Batch(checks, _shell_command(words, repository), jobs, tests=tests)
            counts = Counter(map(_word, _run(checks, batch, targets)))
    if words and "passed" in counts:
        say("Once committed, this command is locked. It must be one that fails without the work.")
    if typed and "passed" in counts:
        say("Once committed, these tests are bound to it and locked. Replay shows whether they prove it.")
    if unchecked:
        say(f"No check to run for {listed(unchecked)}. Prove each with: enforcer verify ID -- COMMAND")
        counts["with no check"] = len(unchecked)
    if counts.total() > 1:
        say(", ".join(f"{counts[word]} {word}" for word in sorted(counts, key=lambda word: word != "passed")))
    ctx.exit(1 if counts["failed"] else 0 if counts.keys() <= {"passed", "waiting", "with no test"} else 2)


def _run(
    checks: WorkingChecks, batch: Batch, targets: list[Target], is_one_run: bool = False
) -> list[Result]:
    done: list[Result] = []
    with closing(batch.run(targets)) as results:
        while len(done) < len(targets):
            # The bar is taken down for each result, which would otherwise be printed across it.
            with progress("Verifying") as advance:
                advance(len(done), len(targets))
                new = list(results if is_one_run else islice(results, 1))
            if new[0].refusal and len(targets) == 1 and not is_one_run:
                raise new[0].refusal
            say(
                "\n".join(
                    _in_brief(each) if is_one_run else _in_full(each, checks.repository) for each in new
                )
            )
            done += new
    receipts = {
        receipt_path(each.contract, each.criterion): each.receipt
        for each in done
        if each.receipt and each.receipt.result == "pass"
    }
    for warning in warnings_for(checks.repository, checks.config, receipts):
        say(f"  warning: {warning}")
    for file in dict.fromkeys(file for each in done if each.decision for file in each.decision.kept):
        what = "browser's trace" if file.suffix == ".zip" else "whole log"
        say(f"The {what} is in {os.path.relpath(file)}, and is not committed.")
    return done


def _suite(checks: WorkingChecks, contract: Contract) -> Counter[str]:
    found = coverage(checks, contract)
    batch = Batch(checks, None, jobs=1, whole_suite=True)
    results = _run(checks, batch, found.bound, is_one_run=True)
    runs = [run.result() for run in batch.runs.values()]
    for result in contradicted(checks, contract, found, runs):
        say(_in_brief(result))
        results.append(result)
    for remark in remarks(checks, contract, found, runs, results):
        say(remark)
    if not results:
        raise EnforcerError(
            f"No test names a criterion of {contract.path}, so the suite was not run.",
            "Put the id in a test's name, or in a `criterion: ID` comment above it. "
            "For passes that have tests already, run `enforcer adopt`.",
        )
    return Counter(map(_word, results)) + Counter({"with no test": len(found.without_a_test)})


def _shell_command(words: list[str] | None, repository: Repository) -> str | None:
    """One word is a whole shell line. Checks run at the root, so a subfolder becomes part of the command."""
    if not words:
        return None if words is None else ""
    line = words[0] if len(words) == 1 else shlex.join(words)
    folder = Path.cwd().resolve().relative_to(repository.root.resolve())
    return f"cd {shlex.quote(folder.as_posix())} && {line}" if folder.parts and line.strip() else line


def _named(snapshot: Snapshot, config: Config, names: tuple[str, ...], path: str | None) -> list[Target]:
    found = (select_criterion(snapshot, config, name, path) for name in names)
    return list({(contract.path, entry.position): (contract, entry) for contract, entry in found}.values())


def _next(repository: Repository, path: str | None) -> list[Target]:
    report, entry = survey(repository, path)
    require_final(entry.contract)
    criterion = next_criterion(report, entry)
    if criterion is None or criterion.passing:
        # `next` stops offering a self-reported pass once a test names it, and that test has yet to run.
        unrun = [
            entry.contract.criteria[position - 1]
            for position, proof in sorted(entry.proofs.items())
            if proof.awaits_replay and (proof.level == "attached" or proof.project_wide)
        ]
        criterion = next_criterion(report, entry, unrun) or criterion
    if criterion:
        return [(entry.contract, criterion)]
    raise EnforcerError(
        f"{entry.path} has no open criterion that is ready; `enforcer status` shows where it stands.",
        "To run a check again, pass its ID, or --all.",
    )


def _all(checks: WorkingChecks, contract: Contract) -> tuple[list[Target], list[str]]:
    """Those with a check, and the labels of open ones with none."""

    require_final(contract)
    targets, unchecked = [], []
    for criterion in contract.criteria:
        if criterion.state != "skip" and checks.known(contract, criterion):
            targets.append((contract, criterion))
        elif criterion.state == "open":
            unchecked.append(criterion.label)
    if not targets:
        raise EnforcerError(
            f"No criterion in {contract.path} has a check to run.",
            "Prove one with `enforcer verify ID -- COMMAND`, or set `suite` under [verify] in enforcer.toml.",
        )
    return targets, unchecked


def _word(result: Result) -> str:
    if result.refusal or not result.decision:
        return "waiting" if result.decision else "not run"
    return "passed" if result.decision.result.passed else "failed"


def _in_brief(result: Result) -> str:
    _, criterion, _, decision, refusal = result
    title = f"{one_line(criterion.label)}  {one_line(criterion.claim, 80)}"
    if refusal or decision is None:
        return f"{_word(result)}  {title}\n  {refusal}\n  {refusal and refusal.remedy}"
    if decision.result.passed:
        return f"pass  {title}{'  (flaky: it passed only on a retry)' if decision.flaky else ''}"
    return f"FAIL  {title}\n  {decision.result.detail}"


def _in_full(result: Result, repository: Repository) -> str:
    contract, criterion, receipt, decision, _ = result
    lines = [_in_brief(result)]
    if receipt is None or decision is None:
        return lines[0]
    if decision.result.passed:
        weaker = " (the project-wide check, which is weaker proof)" if receipt.source == "project" else ""
        lines.append(f"  {decision.result.detail}{weaker}")
        lines.append(f"  recorded in {criterion_folder(contract, criterion)}")
    else:
        lines += [f"    {line}" for line in decision.excerpt.splitlines()]
        folder = writable_state_folder(repository.git_dir) / failure_folder(contract, criterion)
        lines.append(f"  recorded in {os.path.relpath(folder)}{os.sep}, which is not committed")
    if receipt.result == "pass" and "run" in (receipt.verification or ()):
        lines += _what_it_locks(receipt)
    return "\n".join(lines)


def _what_it_locks(receipt: Receipt) -> list[str]:
    """A command may run far more than the test that its user had in mind."""
    ids = [test.id for test in receipt.tests]
    if not ids:
        return [] if receipt.locks else ["  It locks no test or file, so what it runs can still be changed."]
    lines = [f"  It locks {counted(len(ids), 'test')}:", *(f"    {name}" for name in ids[:_MOST_LOCKS])]
    return (
        [*lines, f"    … and {len(rest)} more, which its receipt lists"]
        if (rest := ids[_MOST_LOCKS:])
        else lines
    )


@click.command()
@click.argument("name", metavar="ID")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@contract_option
def attach_command(name: str, files: tuple[Path, ...], contract: str | None) -> None:
    """Record screenshots, logs or reports as evidence, and set the status.

    Each file is opened and judged first, then copied to .enforcer/evidence/.
    """

    with Repository.discover() as repository:
        snapshot, config = open_working_tree(repository)
        chosen, criterion = select_criterion(snapshot, config, name, contract)
        receipt = attach(repository, config, chosen, criterion, files)
        say(f"pass  {one_line(criterion.label)}  {one_line(criterion.claim, 80)}")
        for path in receipt.artifacts:
            say(f"  {path}")
        for warning in warnings_for(repository, config, {receipt_path(chosen, criterion): receipt}):
            say(f"  warning: {warning}")
