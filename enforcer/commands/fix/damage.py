"""Which entries of a contract the errors in a report are about."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from enforcer.contracts.history.comparison import Held, Lineage, Pair
from enforcer.contracts.model import Clause, Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.rules.wording.criteria import clause_pairs


class Damage(NamedTuple):
    deleted: list[Held]
    edited: list[tuple[Held, Criterion]]
    clauses: list[tuple[Clause, Contract, Clause | None]]
    redrafted: bool
    # Statuses to set back.
    unearned: list[Pair]

    @property
    def is_textual(self) -> bool:
        return bool(self.deleted or self.edited or self.clauses or self.redrafted)


def survivors(lineage: Lineage, version: Contract) -> list[tuple[Criterion, Criterion]]:
    """Each entry of an old version that head still has, with its entry there. Another version may hold it."""
    kept = [(held, head) for held, head in lineage.pairs if held and head]
    own = {held.criterion.position: head for held, head in kept if held.origin is version}
    others = {
        held.criterion.id or held.criterion.terms: head for held, head in kept if held.origin is not version
    }
    found = ((old, own.get(old.position) or others.get(old.id or old.terms)) for old in version.criteria)
    return [(old, head) for old, head in found if head]


def damage_in(lineage: Lineage, errors: Sequence[Finding]) -> Damage:
    changes = [change for finding in errors for change in finding.changes]
    gone = Counter(finding.changes[0].before for finding in errors if finding.rule == "criterion-deleted")
    tampered = {(finding.line, finding.criterion) for finding in errors if finding.family == "edit"}
    refused = {
        (finding.line, finding.criterion)
        for finding in errors
        if finding.family == "pass" or finding.about_status
    }
    deleted, edited, unearned = [], [], []
    for pair in lineage.pairs:
        held, head = pair
        if head is None:
            if held and gone[wording := held.criterion.terms.wording] > 0:
                gone[wording] -= 1
                deleted.append(held)
            continue
        if held and (head.line, held.criterion.id or head.label) in tampered:
            edited.append((held, head))
        if (head.line, head.label) in refused:
            unearned.append(pair)
    befores = {(change.aspect, change.before) for change in changes}
    clauses = [found for found in clause_pairs(lineage) if (found[0].name, found[0].text) in befores]
    return Damage(deleted, edited, clauses, ("draft", None) in befores, unearned)
