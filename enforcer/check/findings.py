"""Runs every rule over one comparison."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from enforcer.amendments.ledger import Ledger, unwaived
from enforcer.check.options import CheckOptions
from enforcer.check.proving import ProofResult, Prover
from enforcer.check.replays import Replayer, base_notices, once_for_each_cause
from enforcer.check.report import ContractReport
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.model import Contract
from enforcer.core.config import Config
from enforcer.core.findings import Finding
from enforcer.core.text import shell_word
from enforcer.evidence.attachments import STALE, FileChecker, Pass, check_reuse, inherited
from enforcer.evidence.locks import Locks
from enforcer.evidence.plans import Planner
from enforcer.evidence.trust import Trust
from enforcer.rules.amendments import check_amendments
from enforcer.rules.gates.stage import check_traces
from enforcer.rules.lint.stage import check_discipline
from enforcer.rules.policy import check_policy
from enforcer.rules.wording import criteria as contract_rules
from enforcer.rules.wording.files import ended, moved, unreadable
from enforcer.rules.wording.passes import check_passes
from enforcer.rules.wording.validity import check_validity, check_verify_fields

_COMMANDS = ("verify", "attach", "ask")


class RuleResults(NamedTuple):
    findings: list[Finding]
    contracts: list[ContractReport]
    notices: list[str]


def apply_rules(comparison: Comparison, ledger: Ledger, options: CheckOptions) -> RuleResults:
    files = FileChecker(comparison, ledger, options.precedes_a_commit and not comparison.commits)
    locks = Locks(comparison, ledger, files.base, files.head)
    findings, notices = check_changes(comparison, ledger, locks)
    relocked = _relocked(_errors(findings, comparison.config), locks)
    counted = [lineage for lineage in comparison.lineages if lineage.live or lineage.is_retiring]
    passes = check_reuse(
        [passing for lineage in counted if not lineage.last.draft for passing in files.passes(lineage)]
    )
    files.head.inspections.save()
    planner = Planner(files.head, comparison.contracts, comparison.config)
    replays = Replayer(comparison, ledger, options, planner, files.base, locks.alterations).outcomes(passes)
    notices += base_notices(replays)
    trust = Trust(comparison, ledger, files.base, files.head, planner)
    prover = Prover(comparison, ledger, trust, options)
    results: dict[Lineage, dict[Pass, ProofResult]] = defaultdict(dict)
    for passing in passes:
        results[passing.lineage][passing] = prover.prove(passing, replays.get(passing))

    contracts = []
    for lineage in comparison.lineages:
        own = results[lineage]
        objections = [
            found
            for passing, result in own.items()
            for found in result.findings
            if not _repeats_a_lock_finding(passing, result, relocked)
        ]
        if lineage.changed and lineage in counted:
            objections += check_passes(lineage)
        if lineage.live:
            findings += (*objections, *_live_findings(lineage, own, comparison))
            proofs = {passing.criterion.position: result.proof for passing, result in own.items()}
            skips = _approved_skips(lineage, ledger)
            contracts.append(ContractReport(lineage.last, proofs, lineage.base, lineage.changed, skips))
        elif lineage.fate != "unreadable":
            findings += _ending(lineage, objections, comparison, ledger)
    said = {change for finding in findings for change in finding.changes}
    findings += (finding for finding in trust.added() if not said.issuperset(finding.changes))
    return RuleResults(once_for_each_cause(findings, replays), contracts, notices)


def check_changes(comparison: Comparison, ledger: Ledger, locks: Locks) -> tuple[list[Finding], list[str]]:
    """Every rule but those on passes: the findings that no amendment covers, and notices."""
    found = [
        *text_findings(comparison),
        *locks.findings(),
        *check_policy(comparison),
        *check_verify_fields(comparison),
        *_check_loops(comparison),
        *_check_features(comparison),
        *check_discipline(comparison),
        *check_traces(comparison),
        *check_amendments(ledger, comparison.commits),
    ]
    findings = unwaived((item for item in found if isinstance(item, Finding)), comparison, ledger)
    return list(findings), [item for item in found if isinstance(item, str)]


def _check_loops(comparison: Comparison) -> Iterable[Finding]:
    if not any(lineage.last.dialect == "loop" for lineage in comparison.lineages):
        return ()
    # Most repositories have no loop, and need no parser for the language.
    from enforcer.rules.loops import LoopChanges

    return dict.fromkeys(LoopChanges(comparison).findings())


def _check_features(comparison: Comparison) -> Iterable[Finding]:
    if not comparison.config.contracts.spec_tools or not any(one.last.feature for one in comparison.lineages):
        return ()
    from enforcer.rules.specs import check_features

    return check_features(comparison)


def text_findings(comparison: Comparison) -> Iterator[Finding]:
    for path, error in comparison.unreadable:
        # What was broken before this change must not stop every commit. It still keeps the work from being done.
        yield replace(unreadable(path, error), severity="error" if path in comparison.changed else "warning")
    for lineage in comparison.lineages:
        if (lineage.live or lineage.is_retiring) and (lineage.changed or comparison.commits):
            findings = contract_rules.check_criteria(lineage, comparison.config)
            if lineage.last.feature:
                from enforcer.rules.specs import regraded

                findings = regraded(findings, lineage, comparison)
            yield from findings


def ending_findings(lineage: Lineage, comparison: Comparison, unproven: bool) -> list[Finding]:
    """The verdict on a contract that head no longer has."""
    verdict = ended(lineage, unproven)
    if lineage.last.feature is None:
        return [verdict]
    from enforcer.rules.specs import ending

    return ending(verdict, lineage, comparison)


def _errors(findings: Iterable[Finding], config: Config) -> list[Finding]:
    return [finding for finding in filter(None, map(config.grade, findings)) if finding.severity == "error"]


def _ending(
    lineage: Lineage, objections: list[Finding], comparison: Comparison, ledger: Ledger
) -> list[Finding]:
    """Where a person agreed that the list may go, what its passes lack no longer matters."""
    errors = _errors(objections, comparison.config)
    if lineage.fate == "moved":
        return list(unwaived(moved(lineage, {found.criterion for found in errors}), comparison, ledger))
    verdicts = ending_findings(lineage, comparison, unproven=bool(errors))
    if any(ledger.covers(verdict.changes, lineage.keys) for verdict in verdicts):
        return []
    return [*objections, *unwaived(verdicts, comparison, ledger)]


def _relocked(errors: list[Finding], locks: Locks) -> set[str | tuple[str, int]]:
    """The files that a lock refuses, and the criteria, by contract and position, whose tests it refuses."""
    refused = [found for found in errors if found.family == "lock"]
    changes = {change for found in refused for change in found.changes}
    entries = (key for key, own in locks.alterations.items() if any(each.change in changes for each in own))
    return {*(found.path for found in refused), *entries}


def _repeats_a_lock_finding(passing: Pass, result: ProofResult, relocked: set[str | tuple[str, int]]) -> bool:
    """Editing a locked test also makes the receipt stale. One edit gives one finding."""
    places = (
        *(flaw.path for flaw in passing.evidence.flaws),
        (passing.contract.path, passing.criterion.position),
    )
    return all(finding.rule == STALE for finding in result.findings) and not relocked.isdisjoint(places)


def _live_findings(
    lineage: Lineage, results: dict[Pass, ProofResult], comparison: Comparison
) -> Iterator[Finding]:
    if not lineage.changed:
        return
    yield from check_validity(lineage, comparison)
    before, after = lineage.base and lineage.base.feature, lineage.last.feature
    if before and after and after.ticked <= before.ticked:
        return  # Nobody is working on this feature, so its old claims are not this change's concern.
    if unproven := [
        passing.criterion
        for passing, (proof, findings) in results.items()
        if proof.level == "none" and not (passing.is_new or findings)
    ]:
        yield inherited(lineage.last, unproven)


def _approved_skips(lineage: Lineage, ledger: Ledger) -> frozenset[int]:
    return frozenset(
        head.position
        for held, head in lineage.pairs
        if head and head.state == "skip"
        if (held and held.at_base and held.at_base.state == "skip")
        or ledger.covers([contract_rules.skip_change(lineage.last, head)], lineage.keys)
    )


def with_full_names(findings: list[Finding], contracts: Sequence[Contract]) -> list[Finding]:
    if len(contracts) < 2:
        return findings
    paths = {contract.path for contract in contracts}

    def qualified(finding: Finding) -> Finding:
        label, fix = finding.criterion, finding.fix
        if label is None or finding.path not in paths or "enforcer " not in fix:
            return finding
        if not any(other.path != finding.path and other.find(label) for other in contracts):
            return finding
        bare, full = shell_word(label), shell_word(f"{finding.path}:{label}")
        for command in _COMMANDS:
            for end in " `":
                fix = fix.replace(f"enforcer {command} {bare}{end}", f"enforcer {command} {full}{end}")
        return replace(finding, fix=fix)

    return list(map(qualified, findings))
