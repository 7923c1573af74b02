"""The screens of a review, and going through them at a terminal with one key for each item."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from enforcer.amendments.requests import proposal_in_words
from enforcer.check.starting_point import adoption
from enforcer.commands import proposals
from enforcer.commands.review.decisions import OpenReview, Outcome, is_vacuous
from enforcer.commands.review.inbox import Inbox, InboxItem, things_to_know
from enforcer.contracts.edits import reread, steps_of
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Criterion
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Change, Finding
from enforcer.core.masking import mask
from enforcer.core.paths import AMENDMENTS_FOLDER, CONFIG_PATH
from enforcer.core.terminal import Terminal, edit_copy
from enforcer.core.text import counted, listed, one_line
from enforcer.evidence.levels import Proof
from enforcer.reporters import json, phrases
from enforcer.reporters.agenda import Topic, agenda, identity, urgency
from enforcer.reporters.terminal import Pen, page

_MOST_PASSES, _MOST_AMENDMENTS = 15, 3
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
_IF_IT_EXISTED = (
    "If you agree that the behaviour existed before, its check is still replayed, and need only hold."
)
_IF_ATTESTED = "If you attest it, it is verified on your word, and nothing is replayed for it."

_WORDS = {
    "a": "[a]ccept",
    "x": "it e[x]isted before",
    "e": "[e]dit",
    "d": "[d]rop it",
    "t": "a[t]test",
    "r": "[r]eject",
    "l": "[l]eave",
    "u": "[u]ndo",
    "q": "[q]uit",
}


def listing(review: OpenReview, format_name: str, pen: Pen) -> str:
    inbox, notices = review.inbox, things_to_know(review.inbox)
    if format_name == "json":
        items = [item_data(review, item) for item in inbox.items]
        return json.dump({"schema_version": json.SCHEMA_VERSION, "items": items, "notices": notices})
    if format_name == "html":
        return _morning_page(review, notices)
    screens = (describe_item(review, item, pen) for item in inbox.items)
    return "\n\n".join([opening(inbox, notices, pen), *screens])


def _morning_page(review: OpenReview, notices: list[str]) -> str:
    from enforcer.reporters import html

    inbox = review.inbox
    report = replace(inbox.views[0].report, notices=tuple(notices))
    approved = tuple(amendment for amendment in report.amendments if amendment.approval)
    rest = agenda(replace(report, findings=tuple(_unlisted(inbox)), amendments=approved))
    sections = {
        "Errors that no decision can mend": rest.errors,
        "To decide": [_topic(review, item) for item in inbox.items],
        "Changes that need no decision": rest.changes,
        "Warnings": rest.warnings,
    }
    lead = _period(inbox) + (
        ". Run `enforcer review` to decide, with one key for each" if inbox.items else ""
    )
    return mask(html.page(report, sections, "review", _to_decide(inbox), lead), by_name=False)


def _topic(review: OpenReview, item: InboxItem) -> Topic:
    criterion = item.criterion[1] if item.criterion else None
    screen = [*_context(review, item, Pen()), *_body(review, item, Pen(), with_proof=False)]
    return Topic(item.id, _claim(item), _nouns(item)[0], criterion=criterion, proof=item.proof, screen=screen)


def opening(inbox: Inbox, warnings: list[str], pen: Pen) -> str:
    """What was done, what else the owner should know, and how much there is to decide."""
    report, done = inbox.views[0].report, [pen(_period(inbox), "strong")]
    for entry in sorted(report.contracts, key=lambda entry: not entry.changed):
        if entry.changed or len(report.contracts) <= 3:
            done.append(f"{pen(entry.path)}: {phrases.progress(entry)}")
        # A long history is cut, and what a person has decided is the first to go.
        passes = sorted(
            entry.new_passes, key=lambda pair: (phrases.source(pair[1]) == phrases.PERSONAL, urgency(pair[1]))
        )
        for criterion, proof in passes[:_MOST_PASSES]:
            claim = one_line(criterion.claim, 70)
            done.append(pen(f"  + {criterion.label}: {claim} ({phrases.standing(proof)})"))
        if rest := [criterion.label for criterion, _ in passes[_MOST_PASSES:]]:
            done.append(pen(f"  … and {len(rest)} more: {listed(rest, 20)}"))
    approved = [amendment for amendment in report.amendments if amendment.approval]
    if earlier := len(approved[:-_MOST_AMENDMENTS]):
        done.append(f"{counted(earlier, 'earlier amendment')} in {AMENDMENTS_FOLDER}, and then:")
    errors = [found for found in _unlisted(inbox) if found.severity == "error"]
    return page(
        [*done, *pen.amendments(approved[-_MOST_AMENDMENTS:])],
        [
            *_errors("No decision can mend", errors, inbox, pen),
            *(pen(warning, "warning") for warning in warnings),
        ],
        [pen(f"{_to_decide(inbox)}.", "strong")],
    )


def _period(inbox: Inbox) -> str:
    base, comparison = inbox.views[0].report.base, inbox.views[0].comparison
    since, commits = (base or "the start")[:9], comparison.commits
    if base and commits and base == adoption(comparison.repository, commits[-1].id):
        since += f", which added {CONFIG_PATH}"
    return f"{counted(len(commits), 'commit') if commits else 'No commits'} since {since}"


def _to_decide(inbox: Inbox) -> str:
    counts = Counter(map(_nouns, inbox.items))
    summary = ", ".join(counted(count, *nouns) for nouns, count in counts.items())
    return f"To decide: {summary}" if summary else "Nothing needs a decision"


def _nouns(item: InboxItem) -> tuple[str, str]:
    if item.kind == "edit" and item.findings[0].family == "deletion":
        return "dropped criterion", "dropped criteria"
    return ("failing pass", "failing passes") if item.has_failed else _NOUNS[item.kind]


def _unlisted(inbox: Inbox) -> list[Finding]:
    """The findings that no item tells of."""
    told = {identity(found) for item in inbox.items for found in item.findings}
    findings = inbox.views[0].report.findings
    return [
        found for found in findings if identity(found) not in told and found.rule != "amendment-unapproved"
    ]


def _errors(title: str, errors: list[Finding], inbox: Inbox, pen: Pen) -> Iterator[str]:
    if errors:
        base = inbox.views[0].report.base
        # A plain check may look at less than this review does.
        command = "enforcer check" + (f" --base {base[:9]}" if base else "")
        command += " --replay" if any(found.family == "replay" for found in errors) else ""
        places = [f"{found.criterion or found.path} ({found.rule})" for found in errors]
        yield pen(f"{title} {counted(len(errors), 'error')}: {listed(places)}. See `{command}`.", "warning")


def describe_item(review: OpenReview, item: InboxItem, pen: Pen, number: str = "") -> str:
    place = "" if item.path in item.id else f" in {item.path}"
    lines = [pen(f"{number}{item.id}: {_nouns(item)[0]}{place}", "strong")]
    if found := item.criterion:
        lines += [pen(f"  {_claim(item)}"), *_terms(found[1], pen)]
    lines += [*_context(review, item, pen), *_body(review, item, pen)]
    if item.kind == "pass" and not item.has_failed:
        lines.append(pen(f"  {_IF_IT_EXISTED if is_vacuous(item) else _IF_ATTESTED}", "faint"))
    return page(lines)


def _claim(item: InboxItem) -> str:
    if item.criterion is None:
        return ""
    criterion = item.criterion[1]
    return (f"{criterion.label}: " if item.is_about_a_file else "") + phrases.claim(criterion)


def _terms(criterion: Criterion, pen: Pen) -> Iterator[str]:
    for name, text in criterion.terms.texts:
        if text != criterion.claim and name != "category":
            yield pen(f"    {name}: {one_line(text, _LONGEST_REASON)}", "faint")
    yield from (pen(f"    {number}. {step}", "faint") for number, step in enumerate(steps_of(criterion), 1))


def _context(review: OpenReview, item: InboxItem, pen: Pen) -> Iterator[str]:
    """The owner's earlier notes on it, and the agent's reason."""
    wording = item.criterion and fingerprint(*item.criterion)
    for earlier in review.inbox.rejections:
        if wording and earlier.fingerprint == wording:
            note = one_line(earlier.note, _LONGEST_REASON)
            yield pen(
                f"  Rejected on {earlier.created_at:%Y-%m-%d}, {one_line(earlier.what, 250)}: {note}", "note"
            )
    if reason := item.request.reason if item.request else item.amendment and item.amendment.reason:
        yield pen(f"  Reason: {one_line(reason, _LONGEST_REASON)}")


def _body(review: OpenReview, item: InboxItem, pen: Pen, with_proof: bool = True) -> Iterator[str]:
    head = review.inbox.views[0].comparison.head
    shown: set[Change] = set()
    for index, found in enumerate(review.undecided(item)):
        if found.changes and shown.issuperset(found.changes):
            continue
        shown.update(found.changes)
        is_again = index and found.changes and found not in review.inbox.views[0].report.findings
        lead = "Since the last commit: " if is_again else "Changed already: " if item.request else ""
        yield pen(f"  {lead}{phrases.statement(found) if item.amendment else found.message}")
        yield from proposals.painted(proposals.details(found, head), pen)
        yield from (f"    | {pen(line)}".rstrip() for line in (found.log or "").splitlines())
    for change in item.amendment.changes if item.amendment else ():
        if change not in shown:
            yield from (f"  {line}" for line in proposals.describe_statement(change, pen))
    if item.proof and with_proof:
        if phrases.source(item.proof) == phrases.SELF_REPORTED and not item.findings:
            yield "  It is self-reported, and has no check of its own to replay."
        yield from _proof(item.proof, pen)
    if item.request:
        yield from _proposal(review, item, pen)


def _proof(proof: Proof, pen: Pen) -> Iterator[str]:
    files = ", ".join(proof.artifacts) or ("its check" if proof.check else "no file")
    yield from (
        pen(f"  {caveat}", "warning") for caveat in phrases.caveats(replace(proof, remark=None, suspects=()))
    )
    yield pen(f"  Evidence ({phrases.standing(proof)}): {files}")
    if proof.check:
        yield pen(f"  Check: {proof.check}")
    for test in proof.tests:
        yield pen(f"  {test.path}:{test.line}")
        yield from (f"    {pen(line)}" for line in test.text.splitlines())


def _proposal(review: OpenReview, item: InboxItem, pen: Pen) -> Iterator[str]:
    assert item.request
    words = proposal_in_words(item.request)
    try:
        content, problem = review.proposed(item), None
    except EnforcerError as error:
        content, problem = None, error.cause
    old = review.head.read(item.path) or b""
    if (
        content is not None
        and item.request.drop
        and not item.request.step
        and (found := review.current(item))
    ):
        yield "  Proposed: drop it"
        kept = set(reread(found[0], content).terms)
        lost = (entry for entry in reread(found[0], old).criteria if entry.terms not in kept)
        yield from proposals.painted((f"- {entry.label}: {entry.claim}" for entry in lost), pen)
    elif content is not None and content != old:
        yield "  Proposed:"
        yield from proposals.painted(proposals.file_diff(old, content, 2 if item.is_about_a_file else 0), pen)
    elif words and content is None:
        yield pen(f"  Proposed: {one_line(words, _LONGEST_REASON)}")
    if problem:
        yield pen(f"  It cannot be written in as it stands: {problem}", "warning")


def describe_outcome(review: OpenReview, outcome: Outcome, pen: Pen) -> str:
    decided = [
        pen(f"  {_DONE.get(verb, verb)} {item.id}" + (f": {note}" if note else ""))
        for item, verb, note in review.decisions
    ]
    head = review.inbox.views[0].comparison.head.with_edits(outcome.proposal.edits)
    written = [line for found in outcome.unseen for line in proposals.describe_finding(found, head, pen)]
    reopened = f"Set back to open, as what passed was the earlier version: {listed(outcome.reopened, 50)}."
    return page(
        [pen("Your decisions", "strong"), *decided],
        [pen("What that writes and approves", "strong"), *written] if written else [],
        [
            *([pen(reopened)] if outcome.reopened else []),
            *_errors("That leaves", outcome.left, review.inbox, pen),
        ],
    )


def item_data(review: OpenReview, item: InboxItem) -> dict[str, Any]:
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
        "details": [line.removeprefix("  ") for line in _body(review, item, Pen())],
    }


class ReviewWalk:
    def __init__(self, review: OpenReview, terminal: Terminal, pen: Pen) -> None:
        self.review, self._terminal, self._pen = review, terminal, pen
        self._position = 0
        # Each item that was passed, and the review as it stood before it.
        self._history: list[tuple[int, OpenReview]] = []
        # What was typed in the editor and refused, to go on from.
        self._unsaved: bytes | None = None

    def go_on(self) -> None:
        items = self.review.inbox.items
        while self._position < len(items):
            item, before = items[self._position], self.review.copy()
            if self.review.is_moot(item):
                self._position += 1
                continue
            number = f"[{self._position + 1}/{len(items)}] "
            self._terminal.write(f"\n{describe_item(self.review, item, self._pen, number)}\n")
            key = self._settle(item)
            if key == "q":
                return
            if key == "u":
                self.undo()
            else:
                self._history.append((self._position, before))
                self._position += 1

    def undo(self) -> None:
        self._position, self.review = self._history.pop()

    def _settle(self, item: InboxItem) -> str:
        keys, self._unsaved = self._keys(item), None
        prompt = "  ".join(words for key, words in _WORDS.items() if key in keys)
        # For a pass, to accept it is to give your word on it.
        keys += "a" if item.kind == "pass" else ""
        while True:
            key, before = self._terminal.key(f"{prompt} > ", keys), self.review.copy()
            try:
                if self._act(key, item):
                    return key
            except EnforcerError as error:
                self.review = before
                self._terminal.write(self._pen(f"{error.cause} {error.remedy}", "warning") + "\n")

    def _keys(self, item: InboxItem) -> str:
        review = self.review
        keys = "rlq" + ("u" if self._history else "")
        if item.kind == "pass":
            return keys + ("" if item.has_failed else "xt" if is_vacuous(item) else "t")
        with suppress(EnforcerError):
            keys += (
                "a" if review.proposed(item) is not None or review.undecided(item) or item.amendment else ""
            )
        keys += "e" if item.path in review.head and not item.amendment else ""
        if (found := review.current(item)) and found[0].has_statuses:
            is_asked_about = item.request is not None and not item.is_about_a_file
            keys += "d" if is_asked_about else ""
            keys += "t" if is_asked_about or (found[1].passing and not item.request) else ""
        return keys

    def _act(self, key: str, item: InboxItem) -> bool:
        """False where the person thought better of it."""
        if key == "a":
            self.review.accept(item)
        elif key == "d":
            self.review.drop(item)
        elif key in "tx":
            self.review.give_word(item, "attested" if key == "t" else "existing")
        elif key == "e":
            return self._edit(item)
        elif key == "r":
            if not (note := self._terminal.line("Note for the agent (empty to go back): ")):
                return False
            self.review.reject(item, note)
        return True

    def _edit(self, item: InboxItem) -> bool:
        head = self.review.head
        old = start = head.read(item.path) or b""
        with suppress(EnforcerError):
            start = self.review.proposed(item) or old
        found = None if item.is_about_a_file else self.review.current(item)
        line = found[1].line if found else next((one.line for one in item.findings if one.line), 1)
        editor = (
            os.environ.get("VISUAL") or os.environ.get("EDITOR") or head.repository.ask("var", "GIT_EDITOR")
        )
        self._unsaved = content = edit_copy(
            editor or "vi", PurePosixPath(item.path).name, self._unsaved or start, line
        )
        # Leaving the editor without saving must not accept the proposal that it opened with.
        if content == start:
            self._terminal.write("You changed nothing.\n")
            return False
        self.review.write(item, content)
        self._terminal.write(
            "".join(f"{row}\n" for row in proposals.painted(proposals.file_diff(old, content, 0), self._pen))
        )
        return True
