"""What a staged commit is not to blame for: a merge's other side, and putting right an earlier cheat."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from enforcer.amendments.ledger import Ledger
from enforcer.config import CONFIG_PATH
from enforcer.diff import contract_rules
from enforcer.diff.comparison import Comparison
from enforcer.errors import EnforcerError
from enforcer.evidence.locks import Locks
from enforcer.evidence.shelf import Shelf
from enforcer.findings import Finding
from enforcer.git import bases
from enforcer.git.history import literal, log
from enforcer.options import CheckOptions
from enforcer.pipeline.comparing import compare_sides, open_sides
from enforcer.pipeline.judging import stage_findings, text_findings, unwaived

Judge = Callable[[CheckOptions], list[Finding]]
_RESTORABLE = (*contract_rules.TAMPERING, "criterion-deleted", "verification-changed")


def identity(finding: Finding) -> Hashable:
    """The same in two comparisons of the same edit, though lines and positions differ."""
    outcomes = tuple((change.aspect, change.after or change.before) for change in finding.changes)
    label = finding.criterion or ""
    return finding.rule, finding.path, outcomes or (finding.message if label.startswith("#") else label)


def of_a_merge(
    findings: list[Finding], comparison: Comparison, options: CheckOptions, judge: Judge
) -> list[Finding]:
    """What the result does to each parent, less what the other parent had done since they parted."""
    repository, ours = comparison.repository, comparison.base.commit
    others = bases.merging(repository)
    if not others or ours is None:
        return findings

    def done_by(tip: str, against: str) -> set[Hashable]:
        fork = repository.merge_base(tip, against) or ""
        # Strictly, so that amendments hide nothing of what that side changed.
        return set(map(identity, judge(CheckOptions(exact_base=fork, head=tip, strict_approval=True))))

    excused = set().union(*(done_by(other, ours) for other in others))
    kept = {identity(finding): finding for finding in findings if identity(finding) not in excused}
    result = [finding for finding in findings if identity(finding) in kept]
    for other in others:
        excused = done_by(ours, other).union(*(done_by(third, other) for third in others if third != other))
        against_other = judge(replace(options, exact_base=other, replay="none"))
        # Evidence was judged against HEAD. The other parent adds only what it locked.
        result += [
            entry
            for entry in against_other
            if entry.changes
            and entry.rule != "criterion-added"
            and identity(entry) not in excused | kept.keys()
        ]
    return result


def _anchor(comparison: Comparison, head: str) -> str:
    """Where the locked wording is taken from: the branch point, else since Enforcer was set up, else all history."""
    repository = comparison.repository
    try:
        if point := bases.branch_point(repository, head):
            return point
    except EnforcerError:
        return head
    set_up = log(repository, "--diff-filter=A", head, paths=[literal(CONFIG_PATH)])
    return set_up[0].id if set_up else ""


def _place(finding: Finding) -> Hashable:
    """What a finding is about. A deleted entry's position, or who relies on a file, depends on the base."""
    label = finding.criterion or ""
    if finding.original or finding.changes[0].contract.endswith(".trace"):
        return finding.path
    return finding.path, "deleted" if finding.rule == "criterion-deleted" and label.startswith("#") else label


def of_a_restoration(findings: list[Finding], comparison: Comparison, options: CheckOptions) -> list[Finding]:
    """Drop the refusals of a change that leaves its criterion as it was first locked."""
    repository, head = comparison.repository, comparison.base.commit
    suspects = [finding for finding in findings if finding.changes and finding.rule in _RESTORABLE]
    if not suspects or head is None or (anchor := _anchor(comparison, head)) == head:
        return findings
    wide_options = replace(options, exact_base=anchor)
    both, commits = open_sides(repository, wide_options)
    paths = {finding.path for finding in suspects}
    edits = (
        change
        for commit in commits
        for path, change in commit.files.items()
        if path in paths or path.endswith("/receipt.json")
    )
    if not any(any(change.before) for change in edits):
        return findings
    ledger = Ledger(both.base, both.head, signers=comparison.base)
    wide, _ = compare_sides(repository, both, commits, comparison.config, ledger, wide_options)
    found = [*text_findings(wide), *(item for item in stage_findings(wide) if isinstance(item, Finding))]
    base_shelf = Shelf(wide.base, [lineage.base for lineage in wide.lineages if lineage.base])
    found += Locks(wide, ledger, base_shelf, Shelf(wide.head, wide.contracts)).findings()
    standing = {
        _place(entry)
        for entry in unwaived(found, wide, ledger)
        if entry.changes and entry.rule != "criterion-added"
    }
    restored = {id(finding) for finding in suspects if _place(finding) not in standing}
    return [finding for finding in findings if id(finding) not in restored]
