"""Entries that leave a list for an archive, while the list goes on."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from enforcer.contracts.history.archives import Archives
from enforcer.contracts.history.baseline import Baseline
from enforcer.contracts.history.comparison import Lineage, Pair
from enforcer.contracts.history.pairing import pair_up
from enforcer.contracts.history.succession import is_same_entry
from enforcer.contracts.model import Contract, Criterion


def _leaving(baseline: Baseline, version: Contract) -> Iterator[tuple[int, Criterion]]:
    """The held entries that the last version had and this one lacks: each one's index, and what it last was."""
    last = baseline.last
    if last is version or last.terms == version.terms[: len(last.terms)]:
        return
    after = pair_up(last.criteria, version.criteria)
    gone = {
        index
        for index, (old, partner) in enumerate(zip(last.criteria, after, strict=True))
        if partner is None or not is_same_entry(old, version.criteria[partner])
    }
    if gone:
        for number, index in enumerate(pair_up([held.criterion for held in baseline.held], last.criteria)):
            if index in gone and index is not None:
                yield number, last.criteria[index]


def moved_to_archives(
    baseline: Baseline, version: Contract, commit: str | None, archives: Archives, base: str | None
) -> list[Lineage]:
    """Takes them out of the baseline. Each pass is judged at the last commit in which the list had it."""
    last = baseline.last
    groups: dict[str | None, list[Pair]] = defaultdict(list)
    numbers: set[int] = set()
    taken: Counter[str] = Counter()
    for number, entry in _leaving(baseline, version):
        held = baseline.held[number]
        # A skip that the base had is finished too. A newer one needs a person.
        stays_skipped = entry.state == "skip" and held.at_base is not None and held.at_base.state == "skip"
        copies = [
            copy for copy in archives.copies_of_entry(last, held.criterion) if copy.passing or stays_skipped
        ]
        # Entries without ids can read alike, and each needs a copy of its own.
        if len(copies) > taken[held.criterion.terms.wording]:
            taken[held.criterion.terms.wording] += 1
            numbers.add(number)
            if entry.passing or not copies[0].passing:
                groups[baseline.last_commit or base].append(Pair(held, entry))
            else:
                passed = entry._replace(state="pass", notes=copies[0].notes, citations=copies[0].citations)
                groups[commit].append(Pair(held, passed))
    if not numbers:
        return []
    baseline.release(numbers)
    archived = {new.position: new for pairs in groups.values() for _, new in pairs if new}
    # The list as it would be had they stayed, for their receipts and their dependencies.
    whole = replace(last, criteria=tuple(archived.get(entry.position, entry) for entry in last.criteria))
    keys = tuple(baseline.keys)
    return [
        Lineage(baseline.base, whole, tuple(pairs), fate="moved", last_commit=at, locked=True, keys=keys)
        for at, pairs in groups.items()
    ]
