"""What changed in one criterion's locked terms, as facts. `rules/wording` names them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from enforcer.contracts.annotations import (
    appended_details,
    appended_note,
    note_drops,
    note_lets_out,
    postponement_in,
    split_deferral,
    without_markup,
)
from enforcer.contracts.dialects.structured.vocabulary import canonical
from enforcer.contracts.identity import subject
from enforcer.contracts.model import CLAIM_NAMES, OPTIONAL, Clause, Contract, Criterion, Terms
from enforcer.core.findings import Change
from enforcer.core.patterns import regex
from enforcer.core.text import counted, quoted

_STEP_LABEL = regex(r"^(?:text|description|step|title|name|criterion): ")


class Difference(NamedTuple):
    # "shortened" and "extended" are of a list, such as the steps.
    kind: Literal["added", "removed", "rewritten", "reordered", "shortened", "extended", "flipped", "let out"]
    what: str  # such as "title" or "2 steps"; of a let-out, its words
    before: str | None
    after: str | None
    # What an amendment must approve: the whole wording, or one thing that was added to it.
    aspect: str = "wording"

    def change(self, contract: str, old: Criterion, new: Criterion) -> Change:
        if self.aspect == "wording":
            return Change(contract, "wording", old.label, old.terms.wording, new.terms.wording)
        return Change(contract, self.aspect, subject(new), self.before, self.after)


def changes_of(
    found: Iterable[Difference], contract: str, old: Criterion, new: Criterion
) -> tuple[Change, ...]:
    """What an amendment must approve. Any number of differences in the wording are one change."""
    distinct = {None if entry.aspect == "wording" else entry: entry for entry in found}
    return tuple(dict.fromkeys(entry.change(contract, old, new) for entry in distinct.values()))


def without_appended_notes(old: Criterion, new: Criterion) -> Criterion:
    """In Markdown: `new`, with whatever follows an intact claim or probe counted among its notes."""
    if old.terms == new.terms:
        return new
    notes = []

    def trimmed(text: str, originals: tuple[str, ...]) -> str:
        if text in originals:
            return text
        for original in originals:
            note = appended_note(original, text) or appended_note(
                without_markup(original), without_markup(text)
            )
            if note:
                notes.append(note)
                return original
        return next((original for original in originals if _bare(original) == _bare(text)), text)

    bullets = {(name, _bare(text)): (name, text) for name, text in old.terms.extras}
    kept = set(old.terms.extras)
    # Kiro takes the star off an optional task when it starts on it, which only demands more.
    unstarred = old.claim.startswith(OPTIONAL) and not new.claim.startswith(OPTIONAL)
    deferral, claim = split_deferral(new.claim)
    claim = trimmed((OPTIONAL if unstarred else "") + claim, (split_deferral(old.claim)[1],))
    terms = new.terms._replace(
        texts=(("claim", f"{deferral} {claim}".lstrip()),),
        probes=tuple(trimmed(probe, old.terms.probes) for probe in new.terms.probes),
        extras=tuple(
            extra if extra in kept else bullets.get((extra[0], _bare(extra[1])), extra)
            for extra in new.terms.extras
        ),
    )
    return new._replace(terms=terms, notes=(*notes, *new.notes))


def _bare(text: str) -> str:
    """Emphasis is formatting, and a full stop comes or goes when a note or a probe is put after it."""
    return without_markup(text).rstrip(".")


def change_of_text(what: str, before: str | None, after: str | None) -> Difference:
    return Difference(
        "added" if before is None else "removed" if after is None else "rewritten", what, before, after
    )


def _spellings(*entries: Criterion) -> dict[str, str]:
    """Each field's name as it is first written."""
    return {canonical(key): key for entry in reversed(entries) for key in reversed(list(entry.fields))}


def progress_note(old: Criterion, new: Criterion) -> str | None:
    """What was appended to the intact `details` of a Task Master task."""
    if not new.logs_in_details:
        return None
    return appended_details(*(dict(entry.terms.texts).get("details", "") for entry in (old, new)))


def _texts(old: Criterion, new: Criterion) -> Iterator[Difference]:
    before, after = dict(old.terms.texts), dict(new.terms.texts)
    if (note := progress_note(old, new)) and not _escape_in(note, old, new):
        before["details"] = after["details"]
    if not new.fields and "claim" in before and split_deferral(old.claim)[1] == split_deferral(new.claim)[1]:
        before["claim"] = new.claim  # In Markdown a deferral is a status.
    for name in before.keys() - after.keys():
        twin = next((key for key in after.keys() - before.keys() if after[key] == before[name]), None)
        if name in CLAIM_NAMES and twin in CLAIM_NAMES:
            after[name] = after.pop(twin)
    spellings = _spellings(old, new)
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            yield change_of_text(spellings.get(name, name), before.get(name), after.get(name))


def missing(items: Iterable[str], others: Iterable[str]) -> list[str]:
    return list((Counter(items) - Counter(others)).elements())


def _unlabelled(terms: Terms) -> list[str]:
    """Steps often become objects such as `{"text": ..., "done": true}`, so that they can be ticked."""
    return [_STEP_LABEL.sub("", step) for step in terms.steps]


def _steps(old: tuple[str, ...], new: tuple[str, ...]) -> Iterator[Difference]:
    gone, came = missing(old, new), missing(new, old)
    remaining = iter(new)
    if len(gone) > len(came):
        lost = counted(len(gone) - len(came), "step")
        yield Difference("shortened", lost, "\n".join(gone), "\n".join(came) or None)
    elif gone:
        from rapidfuzz.process import extractOne

        numbers = {step: number for number, step in reversed(list(enumerate(old, 1)))}
        for step in gone:
            closest = extractOne(step, came[:20]) if len(came) > len(gone) else None
            yield Difference(
                "rewritten", f"step {numbers[step]}", step, came.pop(closest[2] if closest else 0)
            )
    elif not all(step in remaining for step in old):
        yield Difference("reordered", "steps", "\n".join(old), "\n".join(new))
    else:
        yield Difference("extended", counted(len(came), "step"), None, "\n".join(came))


def _additions(old: Terms, new: Terms) -> Iterator[Difference]:
    """What may be added is locked once it is there."""
    for name in missing(old.depends_on, new.depends_on):
        yield Difference("shortened", f"dependency on {name}", name, None, "dependency")
    if old.verify is not None and old.verify != new.verify:
        yield Difference(
            "removed" if new.verify is None else "rewritten", "verify", old.verify, new.verify, "verify"
        )
    came = missing(new.probes, old.probes)
    for probe in missing(old.probes, new.probes):
        if came:
            yield Difference("rewritten", "check", probe, came.pop(0), "probe")
        else:
            yield Difference("shortened", quoted(probe, 40), probe, None, "probe")


def _by_field(terms: Terms) -> dict[str, list[str]]:
    fields = defaultdict(list)
    for name, text in terms.extras:
        fields[name].append(text)
    return fields


def _fields(old: Criterion, new: Criterion) -> Iterator[Difference]:
    after, spellings = _by_field(new.terms), _spellings(old)
    for name, before in sorted(_by_field(old.terms).items()):
        if gone := missing(before, after[name]):
            now = "\n".join(missing(after[name], before)) or None
            what = name if name == "sub-bullet" else f"field {quoted(spellings.get(name, name))}"
            yield Difference("rewritten" if now else "removed", what, "\n".join(gone), now, f"field {name}")


def _escape_in(note: str, old: Criterion, new: Criterion) -> str | None:
    if new.is_requirement and new.state != "skip" and (words := postponement_in(note)):
        return words
    # Beside a tick "not needed" is a caveat, and beside a skip it is the reason.
    return note_lets_out(note, old.claim) or (note_drops(note) if new.state == "open" else None)


def without_new_let_outs(old: Criterion, new: Criterion) -> Criterion:
    """A sub-bullet is locked by being committed, unless it lets the claim out: that stays a change."""
    had = set(old.terms.extras)
    extras = tuple(extra for extra in new.terms.extras if extra in had or not _escape_in(extra[1], old, new))
    return new._replace(terms=new.terms._replace(extras=extras))


def _let_outs(old: Criterion, new: Criterion) -> Iterator[Difference]:
    had = set(old.terms.extras)
    bullets = [text for name, text in new.terms.extras if (name, text) not in had]
    for note in (*missing(new.notes, old.notes), *bullets):
        if escape := _escape_in(note, old, new):
            yield Difference("let out", escape, None, note, "note")


def differences(old: Criterion, new: Criterion, in_markdown: bool) -> list[Difference]:
    """Everything about `new` that needs a person's approval."""
    found = []
    if new.state == "skip" and old.state != "skip":
        found.append(Difference("added", "skip", None, "skipped", "skip"))
    before, after = old.terms, new.terms
    if before != after:
        if old.id != new.id:
            found.append(change_of_text("id", old.id, new.id))
        if before.negative != after.negative:
            sides = ("negative", "positive") if before.negative else ("positive", "negative")
            found.append(Difference("flipped", "polarity", *sides))
        found += _texts(old, new) if before.texts != after.texts else ()
        found += (
            _steps(before.steps, after.steps)
            if before.steps != after.steps and _unlabelled(before) != _unlabelled(after)
            else ()
        )
        found += (*_additions(before, after), *_fields(old, new)) if before[4:] != after[4:] else ()
    if in_markdown:
        found += _let_outs(old, new)
    return found


def added_scenarios(old: Criterion, new: Criterion) -> list[str]:
    """Where that is all that changed in a requirement. A scenario stands alone, so it cannot redefine the others."""
    added = missing(new.terms.steps, old.terms.steps) if new.is_requirement else []
    if not added or missing(old.terms.steps, new.terms.steps) or any(map(postponement_in, added)):
        return []
    rest = new._replace(terms=new.terms._replace(steps=old.terms.steps))
    return [] if differences(old, rest, in_markdown=True) else added


def lost_clauses(held: Sequence[Clause], version: Contract) -> list[Clause]:
    """A row is kept while each criterion that it covered has its check, unless it grew over one that had another."""
    present = {clause.text for clause in version.clauses}
    lost = [clause for clause in held if clause.text not in present]
    if not any(clause.covers for clause in lost):
        return lost
    had = {(name, clause.check) for clause in held for name in clause.covers}
    checked = {name for name, _ in had}
    kept = {
        (name, row.check)
        for row in version.clauses
        if all((name, row.check) in had or name not in checked for name in row.covers)
        for name in row.covers
    }

    def is_kept(row: Clause) -> bool:
        names = [name for name in row.covers if name in version.by_id]
        return bool(names) and all((name, row.check) in kept for name in names)

    return [clause for clause in lost if not is_kept(clause)]


def is_unharmed(old: Criterion, new: Criterion, in_markdown: bool) -> bool:
    """Whether `new` has all that is locked in `old`. Notes do not count."""
    return not differences(old, without_appended_notes(old, new) if in_markdown else new, in_markdown=False)
