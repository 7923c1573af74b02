"""The verdict of `done` and `status` on one contract, and its words."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from enforcer.check import CheckOptions
from enforcer.check.completion import in_hand, obstacle, unfinished
from enforcer.check.report import ContractReport, Report
from enforcer.commands.progress.order import requested
from enforcer.commands.progress.surveying import DEFAULT_OPTIONS, survey
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.git import Repository
from enforcer.core.text import counted, listed, one_line
from enforcer.reporters import phrases
from enforcer.reporters.grouping import group
from enforcer.reporters.terminal import Pen, page
from enforcer.rules.amendments.ledger import amendment_paths, read_amendment
from enforcer.rules.evidence.model import reaches
from enforcer.rules.evidence.store import ArtifactStore
from enforcer.rules.wording.passes import open_dependencies

_MOST_LISTED = 10


@dataclass(frozen=True)
class Verdict:
    report: Report
    entry: ContractReport

    @cached_property
    def skips(self) -> list[Criterion]:
        return [self.entry.contract.criteria[position - 1] for position in sorted(self.entry.approved_skips)]

    @cached_property
    def inherited_skips(self) -> set[int]:
        """The positions of the skips that the base had, and that no amendment ever approved."""
        base, head = self.entry.base, self.report.snapshot
        if not (self.skips and base and head):
            return set()
        approved = set()
        for path in amendment_paths(head):
            with suppress(DocumentError):
                changes = read_amendment(path, head.read(path) or b"").changes
                approved |= {
                    change.subject
                    for change in changes
                    if change.aspect == "skip" and change.contract == self.entry.contract.key
                }
        had = {subject(entry) for entry in base.criteria if entry.state == "skip"} - approved
        return {entry.position for entry in self.skips if subject(entry) in had}

    @cached_property
    def with_completion(self) -> Report:
        """The report, with the errors that `check --require-done` would add."""
        return replace(
            self.report, findings=(*unfinished([self.entry], self.report.findings), *self.report.findings)
        )

    @property
    def done(self) -> bool:
        return self.with_completion.ok

    @property
    def summary(self) -> str:
        if self.done:
            return f"all {self.entry.verified}/{self.entry.required} verified"
        errors = self.report.count("error")
        unreadable = [found.path for found in unfinished([], self.report.findings)]
        reasons = [
            obstacle(self.entry),
            f"{listed(unreadable)} cannot be read" if unreadable else None,
            f"{counted(errors, 'error')} to put right" if errors else None,
        ]
        return f"not done: {'; '.join(filter(None, reasons))}"


def verdict_on_done(
    repository: Repository, contract_path: str | None = None, options: CheckOptions = DEFAULT_OPTIONS
) -> Verdict:
    """Once nothing else is in the way, this replays or reruns every pass, as the configuration says."""
    verdict = Verdict(*survey(repository, contract_path, replace(options, rerun=False)))
    config, only = verdict.report.config, verdict.entry.path if contract_path else None
    if verdict.done and reaches(config.evidence.level, "replayed"):
        options = replace(options, replay="all", shard=None, contract=only)
    elif options.rerun or (verdict.done and config.verify.rerun):
        options = replace(options, rerun=True, contract=only)
    elif verdict.done:
        notices = (*verdict.report.notices, _not_rerun(verdict))
        return Verdict(replace(verdict.report, notices=notices), verdict.entry)
    else:
        return verdict
    return Verdict(*survey(repository, contract_path, options))


def _not_rerun(verdict: Verdict) -> str:
    contract = verdict.entry.contract
    assert verdict.report.snapshot
    store = ArtifactStore(verdict.report.snapshot, [contract])
    stored = (store.receipt(contract, criterion) for criterion in contract.criteria if criterion.passing)
    receipts = [each.receipt for each in stored if each and each.receipt and each.receipt.commit]
    since = ""
    if oldest := min(receipts, key=lambda receipt: receipt.recorded_at, default=None):
        since = f" since commit {one_line(oldest.commit or '')[:7]}, where the oldest pass was recorded"
    return f"Nothing was rerun{since}. `enforcer done --rerun` runs the checks again."


def describe_verdict(verdict: Verdict, colour: bool = False) -> str:
    """The last line is the summary."""
    pen, report, entry = Pen(colour), verdict.report, verdict.entry
    return page(
        pen.findings(group(finding for finding in report.findings if finding.severity == "error")),
        [
            *pen.notices(report.notices),
            f"{pen(entry.path, 'strong')}: {phrases.progress(entry)}",
            *left_over(verdict, pen),
            *other_contracts(verdict, pen),
            pen(verdict.summary, "good" if verdict.done else "error"),
        ],
    )


def left_over(verdict: Verdict, pen: Pen, most: int = _MOST_LISTED) -> Iterator[str]:
    """What is left, then the skips that stand."""
    asked = requested(verdict.report, verdict.entry)
    for criterion in verdict.entry.remaining[:most]:
        state = "asked about" if criterion.position in asked else _state(verdict.entry, criterion)
        yield pen(f"  {one_line(criterion.label, 40)} ({state}): {one_line(criterion.claim, 80)}")
    if rest := verdict.entry.remaining[most:]:
        yield f"  … and {len(rest)} more"
    for criterion in verdict.skips[:_MOST_LISTED]:
        kind = "inherited" if criterion.position in verdict.inherited_skips else "approved"
        yield pen(f"  {one_line(criterion.label, 40)} ({kind} skip): {one_line(criterion.claim, 80)}")
    if rest := verdict.skips[_MOST_LISTED:]:
        yield pen(f"  other skips: {listed([one_line(item.label, 40) for item in rest], 100)}")


def other_contracts(verdict: Verdict, pen: Pen) -> Iterator[str]:
    assert verdict.report.snapshot
    entries = in_hand(verdict.report.contracts, verdict.report.snapshot)
    if paths := [entry.path for entry in entries if entry.path != verdict.entry.path and entry.remaining]:
        yield pen(f"Unfinished, and not counted here (see --contract): {listed(paths, 3)}")


def _state(entry: ContractReport, criterion: Criterion) -> str:
    if criterion.state != "open":
        return "unproven pass" if criterion.passing else "unapproved skip"
    waiting = [one_line(other.label, 40) for other in open_dependencies(entry.contract, criterion)]
    return f"after {listed(waiting, 3)}" if waiting else "open"
