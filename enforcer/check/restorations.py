"""Putting right an earlier cheat looks like an edit to the commit that does it. The longer history knows better."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from enforcer.check.comparing import compare_sides, open_sides
from enforcer.check.judging import stage_findings, text_findings, unwaived
from enforcer.check.options import CheckOptions
from enforcer.contracts.history.comparison import Comparison, Lineage, Pair
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import bases
from enforcer.core.git.content import content_hash
from enforcer.core.git.history import Commit, literal, log
from enforcer.core.paths import CONFIG_PATH, is_receipt
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.evidence.locks import Locks
from enforcer.rules.evidence.store import Shelf


def without_restorations(
    findings: list[Finding], comparison: Comparison, options: CheckOptions
) -> list[Finding]:
    """Drop the refusals of a change that leaves its criterion as it was first locked."""
    repository, tip = comparison.repository, comparison.base.commit
    suspects = [
        finding for finding in findings if finding.changes and finding.family in ("edit", "deletion", "lock")
    ]
    if not suspects or tip is None or (anchor := _anchor(comparison, tip)) == tip:
        return findings
    options = replace(options, exact_base=anchor)
    both, commits = open_sides(repository, options)
    if not _was_edited({finding.path for finding in suspects}, commits):
        return findings
    ledger = Ledger(both.base, both.head, signers=comparison.base)
    history, _ = compare_sides(repository, both, commits, comparison.config, ledger, options)
    standing = _standing(history, ledger)
    restored = {
        id(finding)
        for finding in suspects
        if _place(finding) not in standing and _goes_back(finding, comparison, history)
    }
    return [finding for finding in findings if id(finding) not in restored]


def _anchor(comparison: Comparison, tip: str) -> str:
    """Where the locked wording is taken from: the branch point, else since Enforcer was set up, else all history."""
    repository = comparison.repository
    try:
        if point := bases.branch_point(repository, tip):
            return point
    except EnforcerError:
        return tip
    set_up = log(repository, "--diff-filter=A", tip, paths=[literal(CONFIG_PATH)])
    return set_up[0].id if set_up else ""


def _was_edited(paths: set[str], commits: list[Commit]) -> bool:
    return any(
        any(change.before) and (path in paths or is_receipt(path))
        for commit in commits
        for path, change in commit.files.items()
    )


def _standing(history: Comparison, ledger: Ledger) -> set[Hashable]:
    """The places that differ from how they were locked."""
    found = [
        *text_findings(history),
        *(item for item in stage_findings(history) if isinstance(item, Finding)),
    ]
    base = Shelf(history.base, [lineage.base for lineage in history.lineages if lineage.base])
    found += Locks(history, ledger, base, Shelf(history.head, history.contracts)).findings()
    refused = unwaived(found, history, ledger)
    return {_place(finding) for finding in refused if finding.changes and finding.rule != "criterion-added"}


def _is_about_a_file(finding: Finding) -> bool:
    return finding.original is not None or finding.path.endswith(".trace")


def _place(finding: Finding) -> Hashable:
    """Its line in head, which both comparisons share. Ids and positions depend on the base."""
    if _is_about_a_file(finding):
        return finding.path
    return finding.path, "deletions" if finding.rule == "criterion-deleted" else finding.line


def _goes_back(finding: Finding, change: Comparison, history: Comparison) -> bool:
    """Whether head has something from before. Silence is not enough: the history may have lost track of it."""
    path = finding.path
    if finding.original:
        return _was_committed_before(path, history)
    unknown = {head.line for _, (held, head) in _pairs(history, path) if head and not held}
    if finding.rule != "criterion-deleted":
        return finding.line not in unknown
    # An entry may go only as the one that it displaced comes back.
    return any(
        head and head.line not in unknown and not (held and held.origin is lineage.base)
        for lineage, (held, head) in _pairs(change, path)
    )


def _was_committed_before(path: str, history: Comparison) -> bool:
    content = history.head.read(path)
    blobs = {blob for commit in history.commits if path in commit.files for blob in commit.files[path].before}
    earlier = (content_hash(history.repository.read_object(blob)) for blob in blobs if blob)
    return content is not None and content_hash(content) in earlier


def _pairs(comparison: Comparison, path: str) -> Iterator[tuple[Lineage, Pair]]:
    for lineage in comparison.lineages:
        if lineage.live and lineage.last.path == path:
            yield from ((lineage, pair) for pair in lineage.pairs)
