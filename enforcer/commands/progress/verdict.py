"""The verdict of `done` and `status` on the contract in hand, and its words."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from enforcer import reporters
from enforcer.amendments.ledger import amendment_paths, read_amendment
from enforcer.amendments.requests import kept_requests
from enforcer.check import CheckOptions, run_check
from enforcer.check.completion import in_hand, obstacle, unfinished
from enforcer.check.kept_edits import AWAITING
from enforcer.check.last_report import check_unless_unchanged
from enforcer.check.report import ContractReport, Report
from enforcer.commands.progress.queue import next_criterion, requested
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Criterion, open_dependencies
from enforcer.contracts.selection import changed_last, contracts_at, locate, named, select_contract
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.text import counted, listed, one_line
from enforcer.reporters import json, phrases
from enforcer.reporters.phrases import group
from enforcer.reporters.terminal import Pen, page

_DEFAULT_OPTIONS = CheckOptions(errors_only=True)

_MOST_LISTED = 10
_MOST_CATEGORIES = 20
_BAR = 20


class LostContractError(EnforcerError):
    """There is no contract to work on, because the change deleted or broke it."""

    def __init__(self, report: Report, finding: Finding) -> None:
        super().__init__(f"{phrases.place(finding)}: {finding.rule}: {finding.message}", finding.fix)
        self.report = report


def survey(
    repository: Repository, contract_path: str | None = None, options: CheckOptions | None = None
) -> tuple[Report, ContractReport]:
    """Checks the repository, and picks the contract to report on. It runs project code only for a replay.

    With no options, the last report serves again if nothing has changed.
    """
    check = run_check if options else check_unless_unchanged
    options = options or _DEFAULT_OPTIONS
    if options.replay == "none":
        path = contract_path and locate(working_snapshot(repository), contract_path)
        options = replace(options, replay_elsewhere=True, memory="recall", contract=path)
    report = check(repository, replace(options, whole_history=True))
    try:
        path = _choose(report, contract_path)
    except EnforcerError as error:
        for finding in report.findings:
            if finding.family == "lost":
                raise LostContractError(report, finding) from error
        raise
    entry = next((entry for entry in report.contracts if entry.path == path), None)
    if entry is None:
        raise EnforcerError(
            f"Enforcer does not guard {path}.",
            "Commit it, and name it under [contracts] in the enforcer.toml of the default branch.",
        )
    if contract_path is None:
        return report, entry
    # Only a contract asked for by name is judged alone, or a new, easy list could hide a damaged one.
    folder = entry.contract.feature and entry.contract.feature.folder
    others = {
        other.path
        for other in report.contracts
        if other.path != path and not (other.contract.feature and other.contract.feature.folder == folder)
    }
    return replace(report, findings=tuple(item for item in report.findings if item.path not in others)), entry


def _choose(report: Report, contract_path: str | None) -> str:
    """Of the lists in hand, an unfinished one: that which the branch or a spec tool names, else the latest."""
    assert report.snapshot
    if contract_path:
        paths = [contract.path for contract in contracts_at(report.snapshot, report.config, contract_path)]
        lists = [entry for entry in report.contracts if entry.path in paths]
    else:
        lists = in_hand(report.contracts, report.snapshot)
    if not lists:
        return select_contract(report.snapshot, report.config, contract_path).path
    current = named(report.snapshot.repository, [entry.contract for entry in lists]) if lists[1:] else []
    lists = [entry for entry in lists if obstacle(entry)] or lists
    lists = [entry for entry in lists if entry.contract in current] or lists
    return changed_last(report.snapshot, [entry.contract for entry in lists]).path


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
        message = "It keeps an edit in place that no person has answered, so the work is not done."
        waiting = (Finding("done-too-early", path, message, AWAITING, 1) for path in self.unanswered)
        left = (*unfinished([self.entry], self.report.findings), *waiting)
        return replace(self.report, findings=(*left, *self.report.findings))

    @cached_property
    def unanswered(self) -> list[str]:
        """The paths of the requests that keep an edit in place."""
        return list(kept_requests(self.report.snapshot)) if self.report.snapshot else []

    @property
    def done(self) -> bool:
        return self.with_completion.ok and self.report.was_done_run

    @property
    def awaits_replay(self) -> bool:
        return self.with_completion.ok and not self.report.was_done_run

    @property
    def summary(self) -> str:
        if self.done:
            return f"all {self.entry.verified}/{self.entry.required} verified"
        if self.awaits_replay:
            return "nothing is left but the replay: run `enforcer done`"
        errors = self.report.count("error")
        others = list(unfinished([], self.report.findings))
        unreadable = [found.path for found in others if not found.puts_work_away]
        away = listed(list(dict.fromkeys(found.path for found in others if found.puts_work_away)))
        reasons = [
            obstacle(self.entry),
            f"{listed(unreadable)} cannot be read" if unreadable else None,
            f"work in {away} was put away unfinished, which needs a person's `enforcer review`"
            if away
            else None,
            f"a person must answer {listed(self.unanswered, 3)}" if self.unanswered else None,
            f"{counted(errors, 'error')} to put right" if errors else None,
        ]
        return f"not done: {'; '.join(filter(None, reasons))}"


def verdict_on_done(
    repository: Repository, contract_path: str | None = None, options: CheckOptions = _DEFAULT_OPTIONS
) -> Verdict:
    """Once nothing else is in the way, this replays every pass, unless it has done so for this tree.

    Held-out tests always get a replay, since they are no part of the tree.
    """
    verdict = Verdict(*survey(repository, contract_path, replace(options, rerun=False, held_out=None)))
    options = replace(options, rerun=options.rerun or options.held_out is not None)
    if verdict.report.was_done_run and not options.rerun:
        notice = (
            "This is the result of the last replay, of the same files. `enforcer done --rerun` replays again."
        )
        return Verdict(replace(verdict.report, notices=(*verdict.report.notices, notice)), verdict.entry)
    if not (options.rerun or (verdict.report.ok and not verdict.entry.remaining and verdict.entry.required)):
        return verdict
    only = verdict.entry.path if contract_path else None
    options = replace(options, replay="all", shard=None, contract=only, memory="renew")
    return Verdict(*survey(repository, contract_path, options))


def describe_verdict(verdict: Verdict, colour: bool = False) -> str:
    """The last line is the summary."""
    pen, report, entry = Pen(colour), verdict.report, verdict.entry
    return page(
        pen.findings(group(finding for finding in report.findings if finding.severity == "error")),
        [
            *pen.notices(report.notices),
            f"{pen(entry.path, 'strong')}: {phrases.progress(entry)}",
            *_left_over(verdict, pen),
            *_other_contracts(verdict, pen),
            *_taken_on_trust(verdict, pen),
            pen(verdict.summary, "good" if verdict.done else "error"),
        ],
    )


def _taken_on_trust(verdict: Verdict, pen: Pen) -> Iterator[str]:
    count = sum(not proof.verified for proof in verdict.entry.proofs.values())
    if verdict.done and count:
        level, passes = verdict.report.config.evidence.level, counted(count, "pass counts", "passes count")
        yield pen(f'{passes} only because enforcer.toml asks for no more than level = "{level}".', "warning")


def _left_over(verdict: Verdict, pen: Pen, most: int = _MOST_LISTED) -> Iterator[str]:
    """What is left, then the skips that stand."""
    asked = requested(verdict.report, verdict.entry)
    for criterion in verdict.entry.to_do[:most]:
        state = "asked about" if criterion.position in asked else _state(verdict.entry, criterion)
        yield pen(f"  {one_line(criterion.label, 40)} ({state}): {one_line(criterion.claim, 80)}")
    if rest := verdict.entry.to_do[most:]:
        yield f"  … and {len(rest)} more"
    for criterion in verdict.skips[:_MOST_LISTED]:
        kind = "inherited" if criterion.position in verdict.inherited_skips else "approved"
        yield pen(f"  {one_line(criterion.label, 40)} ({kind} skip): {one_line(criterion.claim, 80)}")
    if rest := verdict.skips[_MOST_LISTED:]:
        yield pen(f"  other skips: {listed([one_line(item.label, 40) for item in rest], 100)}")


def _other_contracts(verdict: Verdict, pen: Pen) -> Iterator[str]:
    assert verdict.report.snapshot
    entries = in_hand(verdict.report.contracts, verdict.report.snapshot)
    if paths := [entry.path for entry in entries if entry.path != verdict.entry.path and entry.remaining]:
        yield pen(f"Unfinished, and not counted here (see --contract): {listed(paths, 3)}")


def _state(entry: ContractReport, criterion: Criterion) -> str:
    if entry.is_proven(criterion):
        return "self-reported, with no check"
    if criterion.state != "open":
        return "unproven pass" if criterion.passing else "unapproved skip"
    waiting = [one_line(other.label, 40) for other in open_dependencies(entry.contract, criterion)]
    return f"after {listed(waiting, 3)}" if waiting else "open"


@dataclass
class Category:
    name: str | None
    total: int = 0
    passing: int = 0
    proven: int = 0


def categories(entry: ContractReport) -> list[Category]:
    found: dict[str | None, Category] = {}
    for criterion in entry.contract.criteria:
        name = criterion.category
        category = found.get(name) or found.setdefault(name, Category(name))
        category.total += 1
        category.passing += criterion.passing
        category.proven += entry.is_proven(criterion)
    return list(found.values())


def describe_status(verdict: Verdict, colour: bool = False) -> str:
    pen, report, entry = Pen(colour), verdict.report, verdict.entry
    return page(
        [f"{pen(entry.path, 'strong')}: {phrases.progress(entry)}", *_table(categories(entry), pen)],
        _left_over(verdict, pen, 5),
        pen.findings(group((finding for finding in report.findings if finding.severity == "error"), 3, 2)),
        [*pen.requests(_alone(report, entry).requests), *pen.notices(report.notices)],
        [*_other_contracts(verdict, pen), pen(_outlook(verdict), "strong")],
    )


def render_verdict(verdict: Verdict, report: Report, format_name: str) -> str:
    """`report`, narrowed to the verdict's contract, in any format but text."""
    report = _alone(report, verdict.entry)
    if format_name != "json":
        return reporters.render(report, format_name)
    return json.dump(json.as_data(report) | {"queue": _queue(verdict)})


def _alone(report: Report, entry: ContractReport) -> Report:
    requests = tuple(request for request in report.requests if request.contract in (entry.path, request.file))
    return replace(report, contracts=(entry,), requests=requests)


def _outlook(verdict: Verdict) -> str:
    if verdict.done:
        return "nothing is left: `enforcer done` succeeded on these files"
    upcoming = next_criterion(verdict.report, verdict.entry)
    return verdict.summary + (f"; next is {one_line(upcoming.label, 40)}" if upcoming else "")


def _queue(verdict: Verdict) -> dict[str, Any]:
    upcoming = next_criterion(verdict.report, verdict.entry)
    return {
        "path": verdict.entry.path,
        "done": verdict.done,
        "summary": _outlook(verdict) if verdict.done else verdict.summary,
        "draft": verdict.entry.contract.draft,
        "verified": verdict.entry.verified,
        "required": verdict.entry.required,
        "remaining": [criterion.label for criterion in verdict.entry.to_do],
        "approved_skips": [criterion.label for criterion in verdict.skips],
        "inherited_skips": [
            entry.label for entry in verdict.skips if entry.position in verdict.inherited_skips
        ],
        "next": upcoming.label if upcoming else None,
        "categories": [vars(category) for category in categories(verdict.entry)],
    }


def _table(rows: list[Category], pen: Pen) -> Iterator[str]:
    if not any(row.name for row in rows):
        return
    if rest := rows[_MOST_CATEGORIES:]:
        counts = (sum(getattr(row, count) for row in rest) for count in ("total", "passing", "proven"))
        name = counted(len(rest), "other category", "other categories")
        rows = [*rows[:_MOST_CATEGORIES], Category(name, *counts)]
    yield pen(f"  passing  proven   total  {'# proven, ? unproven':{_BAR}}  category", "faint")
    for row in rows:
        proven, passing = (_BAR * count // row.total for count in (row.proven, row.passing))
        bar = pen("#" * proven, "good") + pen("?" * (passing - proven), "warning") + "." * (_BAR - passing)
        # The name comes last, so that wide scripts cannot upset the columns.
        label = pen(one_line(row.name or "(none)", 50))
        yield f"  {row.passing:7} {row.proven:7} {row.total:7}  {bar}  {label}"
