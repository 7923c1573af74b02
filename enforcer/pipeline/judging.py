"""Running every rule over one comparison."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from importlib import import_module

from enforcer.amendments.ledger import Ledger
from enforcer.diff import contract_rules
from enforcer.diff.comparison import Comparison, Lineage
from enforcer.diff.pass_rules import judge_passes
from enforcer.diff.validity import judge_validity
from enforcer.evidence.attached import Case, Examiner, inherited
from enforcer.evidence.locks import Locks
from enforcer.evidence.reuse import judge_reuse
from enforcer.findings import Change, Finding
from enforcer.options import CheckOptions
from enforcer.pipeline.levels import Assessor
from enforcer.report import ContractReport

# Each has `judge(comparison)`, which yields findings, and notices as plain strings.
STAGES = (
    "enforcer.policy.stage",
    "enforcer.runners.stage",
    "enforcer.diff.loops",
    "enforcer.discipline.stage",
    "enforcer.gates.stage",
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
        # Approval to delete one of two identical entries is not approval to delete both.
        deletions = [
            change._replace(subject="") for change in finding.changes if finding.rule == "criterion-deleted"
        ]
        known = keys.get(finding.path, ())
        if ledger.covers(finding.changes, known) and all(
            used[change] < ledger.copies_covered(change, known) for change in deletions
        ):
            used.update(deletions)
        elif not deletions and ledger.covers(finding.changes, known, pending=True):
            yield replace(
                finding, fix=f"An amendment covers this, once it is approved. Otherwise: {finding.fix}"
            )
        else:
            yield finding


def text_findings(comparison: Comparison) -> Iterator[Finding]:
    for path, error in comparison.unreadable:
        yield contract_rules.unreadable(path, error)
    for lineage in comparison.lineages:
        if (lineage.live or lineage.is_retiring) and (lineage.changed or comparison.commits):
            yield from contract_rules.judge_lineage(lineage, comparison.config)


def stage_findings(comparison: Comparison) -> Iterator[Finding | str]:
    for stage in STAGES:
        yield from import_module(stage).judge(comparison)


def judge(comparison: Comparison, ledger: Ledger, options: CheckOptions) -> Judgement:
    result = Judgement()
    examiner = Examiner(
        comparison, ledger, options.thorough, options.precedes_a_commit and not comparison.commits
    )
    found = [*text_findings(comparison), *Locks(comparison, ledger, examiner.base, examiner.head).findings()]
    for item in stage_findings(comparison):
        result.notices.append(item) if isinstance(item, str) else found.append(item)
    found = list(unwaived([*found, *ledger.findings()], comparison, ledger))

    judged = [lineage for lineage in comparison.lineages if lineage.live or lineage.is_retiring]
    cases = {lineage: [] if lineage.last.draft else list(examiner.cases(lineage)) for lineage in judged}
    every_case = [case for group in cases.values() for case in group]
    judge_reuse(every_case, options.staged)
    assessor = Assessor(comparison, ledger, examiner.base, options)
    assessor.replay(every_case)
    relocked = {finding.path for finding in found if finding.rule == "verification-changed"}

    for lineage in comparison.lineages:
        own = cases.get(lineage, [])
        proofs = {case.criterion.position: assessor.proof(case) for case in own}
        objections = [
            finding
            for case in own
            if case.findings and not _is_echo(case, relocked)
            for finding in case.findings
        ]
        if lineage in cases and (lineage.changed or options.thorough):
            objections += judge_passes(lineage)
        found += objections
        if lineage.live:
            found += _live_findings(lineage, own, comparison, options)
            result.contracts.append(
                ContractReport(
                    lineage.last, proofs, lineage.base, lineage.changed, _approved_skips(lineage, ledger)
                )
            )
        elif lineage.fate != "unreadable":
            graded = filter(None, map(comparison.config.grade, objections))
            verdict = contract_rules.ended(
                lineage, unproven=any(finding.severity == "error" for finding in graded)
            )
            found += unwaived([verdict], comparison, ledger)
            if verdict.changes and ledger.covers(verdict.changes, lineage.keys):
                found = [finding for finding in found if finding not in objections]
    result.findings, result.notices = found, result.notices + assessor.notices
    return result


def _is_echo(case: Case, relocked: set[str]) -> bool:
    """Editing a locked test also makes the receipt stale. One edit gives one finding."""
    is_stale = all(finding.rule == "evidence-stale" for finding in case.findings)
    return is_stale and any(flaw.path in relocked for flaw in case.dossier.flaws)


def _live_findings(
    lineage: Lineage, cases: list[Case], comparison: Comparison, options: CheckOptions
) -> Iterator[Finding]:
    if lineage.changed or options.thorough:
        yield from judge_validity(lineage, comparison)
    unproven = [case for case in cases if not case.is_new and case.level == "none" and not case.findings]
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
