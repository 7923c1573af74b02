"""What a staged merge is not to blame for: what its other side had already done."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from enforcer.check.options import CheckOptions
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.git import bases

Judge = Callable[[CheckOptions], list[Finding]]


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
    result = [finding for finding in findings if identity(finding) not in excused]
    reported = set(map(identity, result))
    for other in others:
        known = reported.union(*(done_by(tip, other) for tip in (ours, *others) if tip != other))
        against_other = judge(replace(options, exact_base=other, replay="none"))
        # Evidence was judged against HEAD. The other parent adds only what it locked.
        result += [
            entry
            for entry in against_other
            if entry.changes and entry.rule != "criterion-added" and identity(entry) not in known
        ]
    return result
