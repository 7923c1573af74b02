"""The screens of a review: what was done, one item, and what is about to be recorded."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from enforcer.commands.amend import showing
from enforcer.commands.review.inbox import Inbox, Item
from enforcer.commands.review.sitting import Outcome, Sitting
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Criterion
from enforcer.contracts.rewriting import reread, steps_of
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Change, Finding
from enforcer.core.text import counted, listed, one_line
from enforcer.reporters import phrases
from enforcer.reporters.terminal import Pen, page
from enforcer.rules.amendments.requests import proposal_in_words
from enforcer.rules.evidence.model import Proof

_MOST_PASSES = 15
# An agent's words are cut, so that they cannot push a diff off the screen.
_LONGEST_REASON = 1000
_NOUNS = {
    "request": ("request", "requests"),
    "edit": ("pending edit", "pending edits"),
    "test": ("changed test", "changed tests"),
    "setting": ("changed setting", "changed settings"),
    "amendment": ("unsigned amendment", "unsigned amendments"),
    "pass": ("weak pass", "weak passes"),
}
_DONE = {"existing": "agreed that it was there before:"}


def opening(inbox: Inbox, warnings: list[str], pen: Pen) -> str:
    """What was done, what else the owner should know, and how much there is to decide."""
    view = inbox.views[0]
    report, commits = view.report, view.comparison.commits
    done = [pen(f"{counted(len(commits), 'commit')} since {(report.base or 'the start')[:9]}", "strong")]
    for entry in sorted(report.contracts, key=lambda entry: not entry.changed):
        if entry.changed or len(report.contracts) <= 3:
            done.append(f"{pen(entry.path)}: {phrases.progress(entry)}")
        passes = entry.new_passes
        for criterion, proof in passes[:_MOST_PASSES]:
            claim = one_line(criterion.claim, 70)
            done.append(pen(f"  + {criterion.label}: {claim} ({phrases.standing(proof)})"))
        if rest := [criterion.label for criterion, _ in passes[_MOST_PASSES:]]:
            done.append(pen(f"  … and {len(rest)} more: {listed(rest, 20)}"))
    approved = [amendment for amendment in report.amendments if amendment.approval]
    listed_here = {id(found) for item in inbox.items for found in item.findings}
    errors = [
        found
        for found in report.findings
        if found.severity == "error" and id(found) not in listed_here and found.rule != "amendment-unapproved"
    ]
    counts = Counter(item.kind for item in inbox.items)
    summary = ", ".join(counted(count, *_NOUNS[kind]) for kind, count in counts.items())
    return page(
        [*done, *pen.amendments(approved)],
        [*_errors("No decision can mend", errors, pen), *(pen(warning, "warning") for warning in warnings)],
        [pen(f"To decide: {summary}." if summary else "Nothing needs a decision.", "strong")],
    )


def _errors(title: str, errors: list[Finding], pen: Pen) -> Iterator[str]:
    if errors:
        places = [f"{found.criterion or found.path} ({found.rule})" for found in errors]
        yield pen(
            f"{title} {counted(len(errors), 'error')}: {listed(places)}. See `enforcer check`.", "warning"
        )


def describe_item(sitting: Sitting, item: Item, pen: Pen, number: str = "") -> str:
    place = "" if item.path in item.id else f" in {item.path}"
    lines = [pen(f"{number}{item.id}: {_NOUNS[item.kind][0]}{place}", "strong")]
    if found := item.criterion:
        lines += _criterion(found[1], item.is_about_a_file, pen)
        lines += _earlier_notes(sitting, fingerprint(*found), pen)
    if reason := item.request.reason if item.request else item.amendment and item.amendment.reason:
        lines.append(pen(f"  Reason: {one_line(reason, _LONGEST_REASON)}"))
    return page([*lines, *_body(sitting, item, pen)])


def _criterion(criterion: Criterion, labelled: bool, pen: Pen) -> Iterator[str]:
    lead = (f"{criterion.label}: " if labelled else "") + ("Anti: " if criterion.terms.negative else "")
    yield pen(f"  {lead}{criterion.claim}")
    for name, text in criterion.terms.texts:
        if text != criterion.claim and name != "category":
            yield pen(f"    {name}: {one_line(text, _LONGEST_REASON)}", "faint")
    yield from (pen(f"    {number}. {step}", "faint") for number, step in enumerate(steps_of(criterion), 1))


def _earlier_notes(sitting: Sitting, wording: str, pen: Pen) -> Iterator[str]:
    for earlier in sitting.inbox.rejections:
        if earlier.fingerprint == wording:
            note = one_line(earlier.note, _LONGEST_REASON)
            yield pen(
                f"  Rejected on {earlier.created_at:%Y-%m-%d}, {one_line(earlier.what, 250)}: {note}", "note"
            )


def _body(sitting: Sitting, item: Item, pen: Pen) -> Iterator[str]:
    head = sitting.inbox.views[0].comparison.head
    shown: set[Change] = set()
    for index, found in enumerate(sitting.undecided(item)):
        if found.changes and shown.issuperset(found.changes):
            continue
        shown.update(found.changes)
        is_again = index and found.changes and found not in sitting.inbox.views[0].report.findings
        lead = "Since the last commit: " if is_again else "Changed already: " if item.request else ""
        yield pen(f"  {lead}{phrases.statement(found) if item.amendment else found.message}")
        yield from showing.painted(showing.details(found, head), pen)
    for change in item.amendment.changes if item.amendment else ():
        if change not in shown:
            yield from (f"  {line}" for line in showing.describe_statement(change, pen))
    if item.proof:
        yield from _proof(item.proof, pen)
    if item.request:
        yield from _proposal(sitting, item, pen)


def _proof(proof: Proof, pen: Pen) -> Iterator[str]:
    yield pen(f"  Evidence ({phrases.standing(proof)}): {', '.join(proof.artifacts) or 'no file'}")
    if proof.check:
        yield pen(f"  Check: {proof.check}")
    for test in proof.tests:
        yield pen(f"  {test.path}:{test.line}")
        yield from (f"    {pen(line)}" for line in test.text.splitlines())
    if proof.unmentioned:
        yield pen(f"  No test mentions: {', '.join(proof.unmentioned)}")


def _proposal(sitting: Sitting, item: Item, pen: Pen) -> Iterator[str]:
    assert item.request
    words = proposal_in_words(item.request)
    try:
        content, problem = sitting.proposed(item), None
    except EnforcerError as error:
        content, problem = None, error.cause
    old = sitting.head.read(item.path) or b""
    if (
        content is not None
        and item.request.drop
        and not item.request.step
        and (found := sitting.current(item))
    ):
        yield "  Proposed: drop it"
        kept = set(reread(found[0], content).terms)
        lost = (entry for entry in reread(found[0], old).criteria if entry.terms not in kept)
        yield from showing.painted((f"- {entry.label}: {entry.claim}" for entry in lost), pen)
    elif content is not None and content != old:
        yield "  Proposed:"
        yield from showing.painted(showing.file_diff(old, content, 2 if item.is_about_a_file else 0), pen)
    elif words and content is None:
        yield pen(f"  Proposed: {one_line(words, _LONGEST_REASON)}")
    if problem:
        yield pen(f"  It cannot be written in as it stands: {problem}", "warning")


def describe_outcome(sitting: Sitting, outcome: Outcome, pen: Pen) -> str:
    decided = [
        pen(f"  {_DONE.get(verb, verb)} {item.id}" + (f": {note}" if note else ""))
        for item, verb, note in sitting.decisions
    ]
    head = sitting.inbox.views[0].comparison.head.with_edits(outcome.proposal.edits)
    written = [line for found in outcome.unseen for line in showing.describe_finding(found, head, pen)]
    reopened = f"Set back to open, as what passed was the earlier version: {listed(outcome.reopened, 50)}."
    return page(
        [pen("Your decisions", "strong"), *decided],
        [pen("What that writes and approves", "strong"), *written] if written else [],
        [*([pen(reopened)] if outcome.reopened else []), *_errors("That leaves", outcome.left, pen)],
    )


def item_data(sitting: Sitting, item: Item) -> dict[str, Any]:
    criterion = item.criterion[1] if item.criterion else None
    return {
        "id": item.id,
        "kind": item.kind,
        "path": item.path,
        "criterion": criterion and criterion.label,
        "claim": criterion and criterion.claim,
        "reason": item.request.reason if item.request else item.amendment and item.amendment.reason,
        "proposed": item.request and proposal_in_words(item.request),
        "rules": list(dict.fromkeys(found.rule for found in item.findings)),
        "details": [line.removeprefix("  ") for line in _body(sitting, item, Pen())],
    }
