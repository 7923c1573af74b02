"""What a merge is to blame for: what it does to one parent that the others had not already done."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from enforcer.core.findings import Finding
from enforcer.core.git import Repository


def _identity(finding: Finding) -> Hashable:
    """The same in two comparisons of the same edit, though lines and positions differ."""
    outcomes = tuple((change.aspect, change.after or change.before) for change in finding.changes)
    label = finding.criterion or ""
    return finding.rule, finding.path, outcomes or (finding.message if label.startswith("#") else label)


def blamed_on_a_merge(
    repository: Repository,
    parents: Sequence[str],
    against: Callable[[str], Iterable[Finding]],
    between: Callable[[str | None, str], Iterable[Finding]],
) -> list[Finding]:
    """`against` checks the merge's result against one parent, and `between` one commit against an earlier."""
    blamed: list[Finding] = []
    for parent in parents:
        known = set(map(_identity, blamed))
        for other in (other for other in parents if other != parent):
            known.update(map(_identity, between(repository.merge_base(parent, other), other)))
        blamed += [finding for finding in against(parent) if _identity(finding) not in known]
    return blamed
