"""Runs every rule over one comparison."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from enforcer.amendments.ledger import Ledger, unwaived
from enforcer.check.options import CheckOptions
from enforcer.check.report import ContractReport
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.model import Contract
from enforcer.core.config import Config
from enforcer.core.findings import Finding
from enforcer.core.text import shell_word
from enforcer.evidence.assessment import Assessment
from enforcer.evidence.attachments import STALE, Pass
from enforcer.evidence.locks import Locks
from enforcer.evidence.proofs import Standing
from enforcer.rules.amendments import check_amendments
from enforcer.rules.evidence import (
    findings_on,
    inherited,
    once_for_each_cause,
    replay_notices,
    untrusted_check,
)
from enforcer.rules.gates.stage import check_traces
from enforcer.rules.lint.stage import check_discipline
from enforcer.rules.locks import lock_findings, with_what_replay_saw
from enforcer.rules.policy import check_policy
from enforcer.rules.support import support_findings
from enforcer.rules.suspects import suspect_finding
from enforcer.rules.wording import criteria as contract_rules
from enforcer.rules.wording.files import ended, given_to_another_branch, moved, unreadable
from enforcer.rules.wording.passes import check_passes
from enforcer.rules.wording.validity import check_validity, check_verify_fields

_COMMANDS = ("verify", "attach", "ask")


class RuleResults(NamedTuple):
    findings: list[Finding]
    contracts: list[ContractReport]
    notices: list[str]
    was_done_run: bool


def apply_rules(comparison: Comparison, ledger: Ledger, options: CheckOptions) -> RuleResults:
    evidence = Assessment(comparison, ledger, options.demands)
    findings, notices = check_changes(comparison, ledger, evidence.locks)
    findings = with_what_replay_saw(findings, evidence.locks, evidence.standings)
    findings += unwaived(support_findings(evidence.support, comparison), comparison, ledger)
    relocked = _relocked(_errors(findings, comparison.config), evidence.locks)
    standings: dict[Lineage, dict[Pass, Standing]] = defaultdict(dict)
    for passing, standing in evidence.standings.items():
        standings[passing.lineage][passing] = standing
    if not (options.errors_only or options.edits) or comparison.config.rules.get("work-suspect") == "error":
        findings += _on_suspects(evidence, standings, comparison.config)

    contracts = []
    for lineage in comparison.lineages:
        own = standings[lineage]
        objections = _on_passes(lineage, own, comparison, relocked)
        if lineage.live:
            findings += (*objections, *_live_findings(lineage, own, comparison))
            proofs = {passing.criterion.position: standing.proof for passing, standing in own.items()}
            proofs = proofs if lineage.last.has_statuses else {}
            skips = _approved_skips(lineage, ledger)
            contracts.append(ContractReport(lineage.last, proofs, lineage.base, lineage.changed, skips))
        elif lineage.fate != "unreadable":
            findings += _ending(lineage, objections, comparison, ledger)
    said = {change for finding in findings for change in finding.changes}
    added = (untrusted_check("verification-added", *new) for new in evidence.trust.added())
    findings += (finding for finding in added if not said.issuperset(finding.changes))
    notices += (*replay_notices(evidence.standings), *evidence.notices)
    return RuleResults(
        once_for_each_cause(findings, evidence.standings), contracts, notices, evidence.was_done_run
    )


def check_changes(comparison: Comparison, ledger: Ledger, locks: Locks) -> tuple[list[Finding], list[str]]:
    """Every rule but those on passes: the findings that no amendment covers, and notices."""
    found = [
        *text_findings(comparison),
        *lock_findings(locks, is_strict=comparison.config.evidence.checks == "trusted"),
        *given_to_another_branch(comparison),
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


def _on_passes(
    lineage: Lineage,
    standings: dict[Pass, Standing],
    comparison: Comparison,
    relocked: set[str | tuple[str, int]],
) -> list[Finding]:
    findings = []
    for passing, standing in standings.items():
        own = findings_on(passing, standing, comparison) if standing.has_problem(passing) else []
        places = (
            *(flaw.path for flaw in passing.evidence.flaws),
            (lineage.last.path, passing.criterion.position),
        )
        # Editing a locked test also makes its receipt stale. One edit gives one finding.
        if relocked.isdisjoint(places) or any(found.rule != STALE for found in own):
            findings += own
    if lineage.changed and (lineage.live or lineage.is_retiring):
        findings += check_passes(lineage)
    return findings


def _on_suspects(
    evidence: Assessment, standings: dict[Lineage, dict[Pass, Standing]], config: Config
) -> Iterator[Finding]:
    """Each is also added to the proofs that it bears on. A person's word on all of those answers it."""
    for suspect, passes in evidence.suspects():
        weak = [
            each
            for each in passes
            if standings[each.lineage][each].proof.level not in ("attested", "accepted")
        ]
        if weak or not passes:
            found = suspect_finding(suspect, weak[0].criterion.label if weak else None)
            yield found
            for each in weak:
                standing = standings[each.lineage][each]
                suspects = (*standing.proof.suspects, config.grade(found) or found)
                gravity = max(standing.proof.gravity, suspect.shortcut.gravity)
                proof = replace(standing.proof, suspects=suspects, gravity=gravity)
                standings[each.lineage][each] = standing._replace(proof=proof)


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
    # To agree that a task stays open is not to accept the passes.
    if any(ledger.covers(one.changes, lineage.keys) for one in verdicts if one.rule != "archived-early"):
        return []
    return [*objections, *unwaived(verdicts, comparison, ledger)]


def _relocked(errors: list[Finding], locks: Locks) -> set[str | tuple[str, int]]:
    """The files that a lock refuses, and the criteria, by contract and position, whose tests it refuses."""
    refused = [found for found in errors if found.family == "lock"]
    changes = {change for found in refused for change in found.changes}
    entries = (
        key for key, own in locks.changes.by_criterion.items() if any(each.change in changes for each in own)
    )
    return {*(found.path for found in refused), *entries}


def _live_findings(
    lineage: Lineage, standings: dict[Pass, Standing], comparison: Comparison
) -> Iterator[Finding]:
    if not lineage.changed:
        return
    yield from check_validity(lineage, comparison)
    before, after = lineage.base and lineage.base.feature, lineage.last.feature
    if before and after and after.ticked <= before.ticked:
        return  # Nobody is working on this feature, so its old claims are not this change's concern.
    if unproven := [
        passing.criterion
        for passing, standing in standings.items()
        if standing.proof.level == "none" and not (passing.is_new or standing.has_problem(passing))
    ]:
        yield inherited(lineage, unproven)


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
