"""What the history before the base adds to a comparison. It is read only when a verdict depends on it."""

from dataclasses import replace

from enforcer.contracts.annotations import appended_note, bare_claim
from enforcer.contracts.history.comparison import Held, Lineage, Pair
from enforcer.contracts.history.differences import without_appended_notes
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.model import Criterion


def with_hindsight(lineage: Lineage, versions: Versions, base: str | None) -> Lineage:
    """In Markdown, tell the notes on each line from its claim."""
    if not lineage.last.is_markdown:
        return lineage
    return replace(lineage, pairs=tuple(_settled(pair, versions, base) for pair in lineage.pairs))


def _locked_parts(criterion: Criterion) -> tuple[str, ...]:
    return (criterion.claim, *criterion.terms.probes)


def _settled(pair: Pair, versions: Versions, base: str | None) -> Pair:
    held, head = pair
    if held is None or head is None or held.criterion.terms == head.terms:
        return pair
    old, new = held.criterion, without_appended_notes(held.criterion, head)
    before, after = _locked_parts(old), _locked_parts(new)
    only_trailers_differ = any(
        part not in after and bare_claim(part) in map(bare_claim, after) for part in before
    )
    if only_trailers_differ and held.born is None:
        old = _first_wording(held, versions, base)
        new = without_appended_notes(old, head)
    return Pair(held._replace(criterion=old), new)


def _first_wording(held: Held, versions: Versions, base: str | None) -> Criterion:
    """The held criterion without the notes that were appended to it before the base."""
    criterion = held.criterion
    for version in versions.earlier(held.origin.path, base):
        namesakes = (entry for entry in version.criteria if entry.id == criterion.id)
        earlier = next(
            (entry for entry in namesakes if bare_claim(entry.claim) == bare_claim(criterion.claim)), None
        )
        if version.draft or earlier is None:
            break
        if any(
            appended_note(part, text) for part in _locked_parts(earlier) for text in _locked_parts(criterion)
        ):
            criterion = without_appended_notes(earlier, criterion)
    return criterion
