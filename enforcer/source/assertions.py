"""Reads one test, helper or constant: its assertions and literals, and what could defeat them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.source.model import ASSERTION, LITERAL, Binding, Reading, Threat, fact, mark, tagged_mark
from enforcer.source.outline import SKIPPED, Grammar
from enforcer.source.terms import NOTHING, Term, declared_by, hashed, names_in

# How many earlier values of a variable are looked at. Without a bound, a long test would take quadratic time.
_EARLIER_VALUES = 8

_SWALLOWING = regex(r"(?i)suppress|raises|ignore|catch|swallow")
# A callback that its callee is sure to run, and to report on.
_SUBTEST = regex(r"^\w+\.Run$")
_UNDER_A_CONDITION = "has an assertion under a condition"
_SWALLOWED = "swallows the failure of an assertion"
_UNCALLED = "has an assertion in a function that may not be called"

_CHECKING_HELPER = regex(r"(?:^|\.)_*(?i:assert|expect|check|verify|ensure|must|should)[^.]*$")
_PROMISED = regex(r"\.(?:resolves|rejects|eventually|expect)\b")
# Of an early exit and an assertion. Beyond that, each exit threatens the whole test.
_MOST_PAIRS = 10_000
# In a chain of `elif`, each branch depends on all before it. Only the variables of the nearest are followed.
_MOST_CONDITIONS = 20


class Use(NamedTuple):
    """One of the terms that decide an assertion."""

    assertion: str
    term: Term


def is_fixed(value: Term, grammar: Grammar) -> bool:
    """Whether a value could be had without the work: it calls nothing, or it is arithmetic or a choice."""
    return value.role == "operation" or not any(
        term.role == "call" and term.dotted not in grammar.builtins for term in value.walk()
    )


def _trace_inputs(uses: Sequence[Use], reading: Reading, grammar: Grammar) -> None:
    by_name: dict[str, list[Binding]] = {}
    for binding in reading.bindings:
        by_name.setdefault(binding.name, []).append(binding)
    traced: set[Binding] = set()
    links: set[str] = set()
    overridden: list[tuple[str, str]] = []
    # From the last: whatever comes between a value and any use of it also comes before the last.
    for assertion, term in sorted(uses, key=lambda use: -use.term.start):
        pending = [(name, term) for name in _read_by(term)]
        while pending:
            name, reader = pending.pop()
            earlier = [each for each in by_name.get(name, ()) if each.term.end <= reader.start]
            if not earlier:
                reading.inputs.add(name)
                continue
            *older, last = earlier
            overridden += [(name, _link(each, reader)) for each in older[-_EARLIER_VALUES:]]
            links.add(_link(last, reader))
            if last not in traced:
                traced.add(last)
                reading.marks.add(_link(last, reader))
                if last.term["left"].role in ("member", "index"):
                    reading.threaten(f"sets `{name}`, which it asserts on", [assertion])
                weigh_input(last, reading, grammar)
                pending += [(each, last.term) for each in _read_by(last.value)]
    for name, link in overridden:
        if link not in links:
            reading.contradict(f"assigns `{name}` again before asserting on it", link)


def weigh_input(binding: Binding, reading: Reading, grammar: Grammar) -> None:
    """A computed value that reaches an assertion must stay computed, and a fixed one must stay as it is."""
    name, _, value = binding
    if not value:  # the variable of a loop
        return
    computed = fact("computed", name)
    if not is_fixed(value, grammar):
        reading.marks.add(computed)
        return
    if value.role in ("member", "index"):
        # The member may be renamed along with the work.
        fixed = mark(LITERAL, name, value.root)
    elif name in reading.tables and any(term.role in ("list", "record") for term in value.walk()):
        fixed = mark(LITERAL, name)
    else:
        fixed = mark(LITERAL, name, value.digest)
    reading.marks.add(fixed)
    reading.threats.append(Threat(f"no longer computes `{name}`", frozenset([computed]), fixed))


def _link(binding: Binding, reader: Term) -> str:
    return fact("feeds", binding.term.digest, reader.digest)


def _read_by(term: Term) -> list[str]:
    return sorted({each.dotted for each in term.walk() if each.role in ("name", "member", "index")})


class Enclosure(NamedTuple):
    reason: str
    detail: str = ""
    # The conditions or tables that decide it.
    header: tuple[Term, ...] = ()


def _guards_of(term: Term, top: Term, function: Term, mentions: Mapping[str, int]) -> list[Enclosure]:
    """The guards between `term` and `top` or `function`. `mentions` counts the uses of each name there."""
    guards = []
    while term is not top and (parent := term.parent) is not None and parent is not function:
        if guard := _callback(parent, mentions) if parent.role == "function" else _guard(parent, term):
            guards.append(guard)
        term = parent
    return guards


def without_rows(header: Term) -> str:
    """A loop's header, the same however many cases its table has."""
    terms = header.walk(lambda term: term.role not in ("list", "record"))
    return hashed(*[term.value or term.kind for term in terms])


def _guard(parent: Term, child: Term) -> Enclosure | None:
    if parent.role == "try":
        return _handler(parent, child)
    if parent.role not in ("with", "loop", "if", "operation"):
        return None
    above = [part for part in parent.parts if part.end <= child.start]
    if parent.role == "with":
        managers = [each for part in above for each in part.walk() if each.role in ("call", "name")]
        return next(
            (Enclosure(_SWALLOWED, each.digest) for each in managers if _SWALLOWING.search(each.dotted)), None
        )
    if parent.role == "loop" and child.field == "body":
        header = tuple(part for part in parent.parts if part is not child)
        return Enclosure(
            "has an assertion in a loop that may not run", hashed(*map(without_rows, header)), header
        )
    if parent.role == "if" and child.field not in ("condition", "initializer"):
        branches = [parent, *(part for part in above if part.role == "if")]
        fields = ("condition", "value", "subject", "pattern")
        header = tuple(
            part for each in branches for part in each.parts if part.field in fields and part is not child
        )
        header = header or tuple(part for part in above if part.kind == "case_pattern")
        return Enclosure(_UNDER_A_CONDITION, hashed(child.field, *[part.digest for part in header]), header)
    if parent.role == "operation" and (above or parent.kind == "conditional_expression"):
        header = tuple(part for part in parent.parts if part is not child)
        return Enclosure(_UNDER_A_CONDITION, hashed(*[part.digest for part in header]), header)
    return None


def _handler(attempt: Term, child: Term) -> Enclosure | None:
    if child.role == "catch":
        return Enclosure(_UNDER_A_CONDITION, "catch")
    handlers = [part.digest for part in attempt.parts if part.role == "catch"]
    if child.field != "body":
        return Enclosure(_UNDER_A_CONDITION, hashed(*handlers)) if child.kind == "else_clause" else None
    finally_leaves = any(each.role in ("return", "break") for each in attempt.part(-1).walk())
    return Enclosure(_SWALLOWED, hashed(*handlers)) if handlers or finally_leaves else None


def _callback(function: Term, mentions: Mapping[str, int]) -> Enclosure | None:
    holder = function.parent or NOTHING
    if holder.field == "arguments" and (call := holder.parent) is not None:
        if _SUBTEST.match(call.dotted):
            return None
        while call.parent is not None and call.parent.role in ("call", "member"):
            call = call.parent
        callee = without_rows(call.part(0)) if call.dotted.endswith("Each") else call.dotted
        is_awaited = (call.parent or NOTHING).role in ("await", "return")
        return Enclosure(
            _UNCALLED,
            hashed(callee, is_awaited),
        )
    name = function["name"].value or (holder["left"] or holder["name"] or holder["pattern"]).value
    return Enclosure(_UNCALLED, hashed(name, mentions.get(name, 0) > 1))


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

    def _guards(self, term: Term, top: Term) -> list[Enclosure]:
        return _guards_of(term, top, self.function, self.mentions)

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
        _trace_inputs(uses, reading, self.grammar)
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
