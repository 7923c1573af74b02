"""Reads one test, helper or constant: its assertions and literals, and what could defeat them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.source.guards import Guard, guards_of
from enforcer.source.inputs import Use, trace_inputs
from enforcer.source.marks import Binding, Reading, fact, mark, tagged_mark
from enforcer.source.model import ASSERTION, LITERAL
from enforcer.source.names import declared_by, names_in
from enforcer.source.outline import SKIPPED, Grammar
from enforcer.source.terms import NOTHING, Term, hashed

_CHECKING_HELPER = regex(r"(?:^|\.)_*(?i:assert|expect|check|verify|ensure|must|should)[^.]*$")
_PROMISED = regex(r"\.(?:resolves|rejects|eventually|expect)\b")
# Of an early exit and an assertion. Beyond that, each exit threatens the whole test.
_MOST_PAIRS = 10_000
# In a chain of `elif`, each branch depends on all before it. Only the variables of the nearest are followed.
_MOST_CONDITIONS = 20


class _Assertion(NamedTuple):
    term: Term
    # What decides it. Without its message, or with the `if` around a bare failure.
    essence: list[Term]
    whole: Term
    top: Term
    # The helper of this file that makes it one.
    helper: str = ""


def read(
    terms: Sequence[Term], function: Term, grammar: Grammar, checkers: frozenset[str], *, is_test: bool
) -> Reading:
    """Reads `terms`, of which `function` is the one that runs. `checkers` names the helpers that assert."""
    reader = _Reader(function, grammar, checkers, is_test)
    for term in terms:
        reader.read(term)
    return reader.finish()


class _Reader:
    def __init__(self, function: Term, grammar: Grammar, checkers: frozenset[str], is_test: bool) -> None:
        self.function = function
        self.grammar = grammar
        self.checkers = checkers
        self.is_test = is_test
        self.reading = Reading()
        self.seen: Counter[object] = Counter()
        self.mentions: Counter[str] = Counter()
        self.assertions: list[_Assertion] = []
        self.interruptions: list[tuple[Term, Term]] = []
        self.mocks: list[Term] = []
        # Terms whose literals need no marks, as another mark covers them.
        self.covered: set[Term] = set()

    def read(self, top: Term) -> None:
        self.reading.free |= names_in(top)
        for term in top.walk():
            if term.parent in self.covered:
                self.covered.add(term)
            if term.role == "name":
                self.mentions[term.value] += 1
            elif term.children:
                self._names(term)
                self._effect(term, top)
            if term not in self.covered and (term.role == "literal" or _is_row(term)):
                self.covered.add(term)
                self.reading.marks.add(mark(LITERAL, *self._counted(term.digest)))

    def _counted(self, *parts: object) -> tuple[object, ...]:
        self.seen[parts] += 1
        return (*parts, self.seen[parts])

    def _names(self, term: Term) -> None:
        for pattern in self.grammar.declares(term):
            self.reading.own.update(names := declared_by(pattern))
            if term.role == "loop" or term.kind in ("range_clause", "as_pattern_target"):
                self.reading.bindings += [Binding(name, pattern, NOTHING) for name in names]
        if term.role == "loop":
            self.reading.tables.update(*[names_in(part) for part in term.parts if part.field != "body"])
        elif term.role == "assign" and (value := term["right"] or term["value"]):
            target = term["left"] or term["name"] or term["pattern"]
            names = [target.dotted] if target.role in ("member", "index") else declared_by(target)
            self.reading.bindings += [
                Binding(name, term, value) for name in names if name != value.value or value.role != "name"
            ]

    def _effect(self, term: Term, top: Term) -> None:
        effect = self.grammar.effect(term)
        if effect == "asserts" or (
            not effect and _is_statement(term) and _CHECKING_HELPER.search(term.dotted)
        ):
            self.covered.add(term)
            self.assertions.append(_Assertion(term, self.grammar.essence(term), term, top))
        elif effect == "fails":
            self.covered.add(term)
            self.assertions.append(_failure(term, top))
        elif effect == "skips" or term.role in ("return", "break"):
            self.interruptions.append((term, top))
        elif effect == "mocks":
            self.mocks.append(term)
        elif _is_statement(term, "return") and term.dotted in self.checkers:
            # It is an assertion only while the helper stands in this file, so its literals keep their own marks.
            self.assertions.append(_Assertion(term, [term], term, top, term.dotted))

    def _guards(self, term: Term, top: Term) -> list[Guard]:
        return guards_of(term, top, self.function, self.mentions)

    def finish(self) -> Reading:
        reading = self.reading
        reading.free -= reading.own
        marks: dict[Term, str] = {}
        uses: list[Use] = []
        guarded = [(each, self._guards(each.whole, each.top)) for each in self.assertions]
        # Equal assertions are numbered. The barest come first, so that a guarded copy does not take their place.
        for assertion, guards in sorted(guarded, key=lambda pair: len(pair[1])):
            made = mark(ASSERTION, *self._counted(*[part.digest for part in assertion.essence]))
            marks[assertion.term] = made
            reading.marks.add(tagged_mark(made, assertion.helper) if assertion.helper else made)
            self._awaiting(assertion.term, made)
            uses += [Use(made, part) for part in assertion.essence]
            for guard in guards:
                reading.threaten(guard.reason, [made], made, guard.detail)
                uses += [Use(made, part) for part in guard.header[-_MOST_CONDITIONS:]]
        for term, top in self.interruptions:
            self._interruption(term, top, marks)
        for term in self.mocks:
            later = [made for at, made in marks.items() if at.end > term.start]
            is_further_step = self.is_test and len(later) < len(marks)
            reason = f"fakes something with `{term['left'].dotted or term.dotted}`"
            reading.threaten(reason, later if is_further_step else None, *self._counted(_mocked(term)))
        trace_inputs(uses, reading, self.grammar)
        return reading

    def _awaiting(self, assertion: Term, made: str) -> None:
        role = (assertion.parent or NOTHING).role
        if role == "await" or (role == "return" and _PROMISED.search(assertion.dotted)):
            self.reading.marks.add(fact("awaited", made))
        elif role != "return":
            self.reading.contradict("no longer awaits an assertion", fact("awaited", made))

    def _interruption(self, term: Term, top: Term, marks: dict[Term, str]) -> None:
        """A skip threatens the whole test; a return or break, the assertions after it."""
        guards = [guard.detail for guard in self._guards(term, top)]
        if term.role not in ("return", "break"):
            self.reading.threaten(SKIPPED, None, term.dotted, *guards)
            return
        if len(self.interruptions) * len(marks) > _MOST_PAIRS:
            self.reading.threaten("returns early", None, *self._counted(term.digest, *guards))
            return
        above = [each for each in (term.parent or NOTHING).parts if each.end <= term.start]
        if above and self.grammar.effect(above[-1]) == "fails":
            return
        is_continue = term.kind.startswith("continue")
        ends: tuple[str, ...] = (
            ("function",) if term.role == "return" or term.kind.startswith("goto") else ("function", "loop")
        )
        ends += ("switch",) if term.kind.startswith("break") else ()
        within = next((each for each in term.ancestors() if each.role in ends), top)
        # Leaving a loop also loses its later rounds, and so the assertions above.
        loops = [each for each in term.ancestors() if each.role == "loop" and each.start >= within.start]
        start = loops[-1].start if loops and not is_continue else term.end
        reason = "returns early" if term.role == "return" else "leaves a loop early"
        for at, made in marks.items():
            if start <= at.start < within.end:
                self.reading.threaten(reason, [made], made, *guards)
        # With no assertions, what it proves is that it runs to its end.
        if self.is_test and not marks and within is self.function and within["body"].part(-1) is not term:
            self.reading.threaten(reason, None, *guards)


def _is_statement(call: Term, *or_under: str) -> bool:
    if call.role != "call":
        return False
    return next((each for each in call.ancestors() if each.role != "await"), NOTHING).role in (
        "block",
        *or_under,
    )


def _failure(term: Term, top: Term) -> _Assertion:
    """`if got != want { t.Error() }` is one assertion."""
    holder = (term.parent or NOTHING).parent or NOTHING
    if holder.role == "if" and term.parent is holder["consequence"]:
        header = [part for part in holder.parts if part.field in ("initializer", "condition")]
        return _Assertion(term, header, holder, top)
    return _Assertion(term, [], term, top)


def _mocked(term: Term) -> str:
    """What a mock replaces. What it is replaced with is held by the marks of its literals."""
    targets = [each for each in term.arguments[:2] if each.role in ("literal", "name", "member")]
    return hashed(term["left"].digest, *[each.digest for each in targets])


def _is_row(term: Term) -> bool:
    """Whether it is one case in a table, whose values mean something only together."""
    if term.parent is None or term.parent.role != "list":
        return False
    if term.role in ("list", "record") or (term.role == "call" and term.dotted == "pytest.param"):
        return not any(each.role == "function" for each in term.walk())
    return term.role in ("name", "member") and term.parent.field not in ("left", "pattern")
