"""Running every rule over one comparison."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from importlib import import_module

from enforcer.check.levels import Assessor
from enforcer.check.options import CheckOptions
from enforcer.check.replays import replay_cases
from enforcer.check.report import ContractReport
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.core.config import Config
from enforcer.core.findings import Change, Finding
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.objections import judge_amendments
from enforcer.rules.evidence.attached import Examiner
from enforcer.rules.evidence.case import Case
from enforcer.rules.evidence.locks import Locks
from enforcer.rules.evidence.phrasing import inherited
from enforcer.rules.evidence.reuse import judge_reuse
from enforcer.rules.wording import criteria as contract_rules
from enforcer.rules.wording.files import ended, unreadable
from enforcer.rules.wording.passes import judge_passes
from enforcer.rules.wording.validity import judge_validity

# Each has `judge(comparison)`, which yields findings, and notices as plain strings.
STAGES = (
    "enforcer.rules.policy.stage",
    "enforcer.rules.wording.checks",
    "enforcer.rules.loops",
    "enforcer.rules.lint.stage",
    "enforcer.rules.gates.stage",
)


@dataclass
class Judgement:
    findings: list[Finding] = field(default_factory=list)
    contracts: list[ContractReport] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def unwaived(findings: Iterable[Finding], comparison: Comparison, ledger: Ledger) -> Iterator[Finding]:
    """The findings that no approved amendment covers."""
    keys = {lineage.last.path: lineage.keys for lineage in comparison.lineages}
    used: Counter[Change] = Counter()
    for finding in findings:
        if not finding.changes or not ledger.new:
            yield finding
            continue
        known = keys.get(finding.path, ())
        # Entries without ids can read alike. Approval for one of them is not approval for each.
        shares = [
            (change._replace(subject="") if change.aspect == "wording" else change)
            for change in finding.changes
            if change.aspect in ("wording", "skip") and (finding.criterion or "").startswith("#")
        ]
        is_used_up = any(0 < ledger.copies_covered(change, known) <= used[change] for change in shares)
        if not is_used_up and ledger.covers(finding.changes, known):
            used.update(shares)
        elif not is_used_up and ledger.covers(finding.changes, known, pending=True):
            yield replace(
                finding, fix=f"An amendment covers this, once it is approved. Otherwise: {finding.fix}"
            )
        else:
            yield finding


def text_findings(comparison: Comparison) -> Iterator[Finding]:
    for path, error in comparison.unreadable:
        yield unreadable(path, error)
    for lineage in comparison.lineages:
        if (lineage.live or lineage.is_retiring) and (lineage.changed or comparison.commits):
            yield from contract_rules.judge_lineage(lineage, comparison.config)


def stage_findings(comparison: Comparison) -> Iterator[Finding | str]:
    for stage in STAGES:
        yield from import_module(stage).judge(comparison)


def judge(comparison: Comparison, ledger: Ledger, options: CheckOptions) -> Judgement:
    result = Judgement()
    previous_commit_counts = options.precedes_a_commit and not comparison.commits
    examiner = Examiner(comparison, ledger, options.thorough, previous_commit_counts)
    found = [*text_findings(comparison), *Locks(comparison, ledger, examiner.base, examiner.head).findings()]
    for item in stage_findings(comparison):
        if isinstance(item, str):
            result.notices.append(item)
        else:
            found.append(item)
    result.findings += unwaived([*found, *judge_amendments(ledger, comparison.commits)], comparison, ledger)
    refused = _errors(result.findings, comparison.config)
    relocked = {finding.path for finding in refused if finding.rule == "verification-changed"}

    judged = [lineage for lineage in comparison.lineages if lineage.live or lineage.is_retiring]
    cases = {lineage: [] if lineage.last.draft else list(examiner.cases(lineage)) for lineage in judged}
    every_case = [case for group in cases.values() for case in group]
    judge_reuse(every_case, options.staged, options.thorough)
    result.notices += replay_cases(every_case, comparison, ledger, options)
    assessor = Assessor(comparison, ledger, examiner.base, options)

    for lineage in comparison.lineages:
        own = cases.get(lineage, [])
        proofs = {case.criterion.position: assessor.proof(case) for case in own}
        objections = [found for case in own for found in case.findings if not _is_echo(case, relocked)]
        if lineage in cases and (lineage.changed or options.thorough):
            objections += judge_passes(lineage)
        if lineage.live:
            result.findings += (*objections, *_live_findings(lineage, own, comparison, options))
            skips = _approved_skips(lineage, ledger)
            result.contracts.append(
                ContractReport(lineage.last, proofs, lineage.base, lineage.changed, skips)
            )
        elif lineage.fate != "unreadable":
            result.findings += _ending(lineage, objections, comparison, ledger)
    return result


def _errors(findings: Iterable[Finding], config: Config) -> list[Finding]:
    return [finding for finding in filter(None, map(config.grade, findings)) if finding.severity == "error"]


def _ending(
    lineage: Lineage, objections: list[Finding], comparison: Comparison, ledger: Ledger
) -> list[Finding]:
    """Where a person agreed that the list may go, what its passes lack no longer matters."""
    verdict = ended(lineage, unproven=bool(_errors(objections, comparison.config)))
    if ledger.covers(verdict.changes, lineage.keys):
        return []
    return [*objections, *unwaived([verdict], comparison, ledger)]


def _is_echo(case: Case, relocked: set[str]) -> bool:
    """Editing a locked test also makes the receipt stale. One edit gives one finding."""
    is_stale = all(finding.rule == "evidence-stale" for finding in case.findings)
    return is_stale and any(flaw.path in relocked for flaw in case.dossier.flaws)


def _live_findings(
    lineage: Lineage, cases: list[Case], comparison: Comparison, options: CheckOptions
) -> Iterator[Finding]:
    if lineage.changed or options.thorough:
        yield from judge_validity(lineage, comparison)
    unproven = [
        case.criterion for case in cases if not (case.is_new or case.findings) and case.level == "none"
    ]
    if unproven and lineage.changed:
        yield inherited(lineage.last, unproven)


def _approved_skips(lineage: Lineage, ledger: Ledger) -> frozenset[int]:
    return frozenset(
        head.position
        for held, head in lineage.pairs
        if head and head.state == "skip"
        if (held and held.at_base and held.at_base.state == "skip")
        or ledger.covers([contract_rules.skip_change(lineage.last, head)], lineage.keys)
    )
