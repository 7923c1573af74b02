"""Reads one test, helper or constant: its assertions and literals, and what could defeat them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.source.model import ASSERTION, FACT, LITERAL, Threat
from enforcer.source.outline import SKIPPED, Effect, Grammar, Obstacle
from enforcer.source.terms import NOTHING, Term, hashed

_CHECKING_HELPER = regex(r"(?:^|\.)_*(?i:assert|expect|check|verify|ensure|must|should)[^.]*$")
_SWALLOWING = regex(r"(?i)suppress|raises|ignore|catch|swallow")
# Callbacks that their callee is sure to run, and to report on.
_SUBTESTS = regex(r"^\w+\.Run$")
_PROMISED = regex(r"\.(?:resolves|rejects|eventually|expect)\b")
_GUARDING = ("with", "if", "operation")
_UNDER_A_CONDITION = "has an assertion under a condition"
_SWALLOWED = "swallows the failure of an assertion"


def mark(kind: str, *parts: object) -> str:
    return kind + hashed(*parts)[:10]


def fact(*parts: object) -> str:
    return mark(FACT, *parts)


def tag(name: str) -> str:
    return hashed(name)[:4]


def tagged_mark(made: str, helper: str) -> str:
    """A mark that a test has by way of a helper. It is not missed once that helper lives in another file."""
    return f"{made}.{tag(helper)}"


class Binding(NamedTuple):
    name: str  # a variable, or a member such as `self.cart`
    term: Term
    value: Term


class _Assertion(NamedTuple):
    mark: str
    term: Term


@dataclass
class Reading:
    marks: set[str] = field(default_factory=set)
    threats: list[Threat] = field(default_factory=list)
    # The names that it takes from outside, and those that it declares.
    free: set[str] = field(default_factory=set)
    own: set[str] = field(default_factory=set)
    bindings: list[Binding] = field(default_factory=list)
    # The names whose values reach its assertions, and that it does not set.
    inputs: set[str] = field(default_factory=set)
    # The names that it loops over. They may gain cases.
    tables: set[str] = field(default_factory=set)

    def threaten(self, reason: str, victims: Iterable[str] | None, *detail: object) -> None:
        """Records a threat that is excused in any later version, for as long as `detail` stays the same."""
        excuse = fact(reason, *detail)
        self.marks.add(excuse)
        self.threats.append(Threat(reason, None if victims is None else frozenset(victims), excuse))


def names_in(term: Term) -> set[str]:
    """The variables that a term mentions, with members of `self` as `self.name`."""
    names = set()
    for each in term.walk():
        if each.role == "name":
            names.add(each.value)
        elif each.role == "member" and each.part(0).value in ("self", "cls", "this"):
            names.add(f"self.{each.part(-1).value}")
    return names


def declared_by(pattern: Term) -> list[str]:
    """The names that a pattern or a list of parameters brings in, without their defaults and types."""

    def is_pattern(term: Term) -> bool:
        is_default = (
            term.field in ("right", "value") and term.parent is not None and term.parent.role == "default"
        )
        return term is pattern or not (is_default or term.field == "type")

    return [
        term.value
        for term in pattern.walk(lambda term: is_pattern(term) and term.role not in ("member", "index"))
        if term.role == "name" and is_pattern(term)
    ]


def is_fixed(value: Term, grammar: Grammar) -> bool:
    """Whether a value could be had without the work: it calls nothing, or it is arithmetic or a choice."""
    return value.role == "operation" or not any(
        term.role == "call" and term.dotted not in grammar.builtins for term in value.walk()
    )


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
        self.top = NOTHING
        self.seen: Counter[object] = Counter()
        self.mentions: Counter[str] = Counter()
        self.assertions: list[_Assertion] = []
        self.guarded: list[tuple[str, Term, Term]] = []
        self.interruptions: list[tuple[Term, Term]] = []
        self.mocks: list[Term] = []
        # Terms whose literals need no marks, as another mark covers them.
        self.covered: set[Term] = set()

    def read(self, top: Term) -> None:
        self.top = top
        self.reading.free |= names_in(top)
        for term in top.walk():
            if term.parent in self.covered:
                self.covered.add(term)
            if term.role == "name":
                self.mentions[term.value] += 1
            elif term.children:
                self._structure(term)
            if term.role in ("return", "break"):
                self.interruptions.append((term, top))
            if term not in self.covered and (term.role == "literal" or _is_row(term)):
                self.covered.add(term)
                self._add(LITERAL, term.digest)

    def _structure(self, term: Term) -> None:
        for pattern in self.grammar.declares(term):
            self.reading.own.update(declared_by(pattern))
        if term.role == "loop":
            self.reading.tables.update(*[names_in(part) for part in term.parts if part.field != "body"])
        if term.role == "assign" and (value := term["right"] or term["value"]):
            target = term["left"] or term["name"] or term["pattern"]
            names = [target.dotted] if target.role in ("member", "index") else declared_by(target)
            self.reading.bindings += [Binding(name, term, value) for name in names]
        effect = self.grammar.effect(term)
        if effect in ("asserts", "fails"):
            self._assertion(term, effect)
        elif effect == "skips":
            self.interruptions.append((term, self.top))
        elif effect == "mocks":
            self.mocks.append(term)
        elif term.role == "call":
            self._helper_call(term)

    def _helper_call(self, call: Term) -> None:
        """Calling a helper that asserts is an assertion."""
        holder = next((each for each in call.ancestors() if each.role != "await"), NOTHING)
        name = call.dotted
        if holder.role == "block" and _CHECKING_HELPER.search(name):
            self._assertion(call, "asserts")
        elif holder.role in ("block", "return") and name in self.checkers:
            # It is one only for as long as the helper stands in this file, so its literals keep their own marks.
            made = self._assertion(call, "asserts")
            self.reading.marks ^= {made, tagged_mark(made, name)}
            self.covered.discard(call)

    def _counted(self, *parts: object) -> tuple[object, ...]:
        self.seen[parts] += 1
        return (*parts, self.seen[parts])

    def _add(self, kind: str, *parts: object) -> str:
        self.reading.marks.add(made := mark(kind, *self._counted(*parts)))
        return made

    def _assertion(self, term: Term, effect: Effect) -> str:
        self.covered.add(term)
        holder = term.parent.parent if term.parent else None
        if (
            effect == "fails"
            and holder is not None
            and holder.role == "if"
            and term.parent is holder["consequence"]
        ):
            # `if got != want { t.Error() }` is one assertion.
            header = [part for part in holder.parts if part.field in ("initializer", "condition")]
            made, whole = self._add(ASSERTION, "if", *[part.digest for part in header]), holder
            self.assertions += [_Assertion(made, part) for part in header]
            self.assertions.append(_Assertion(made, term.becomes("failure")))
        else:
            essence = [] if effect == "fails" else self.grammar.essence(term)
            made, whole = self._add(ASSERTION, *[part.digest for part in essence]), term
            self.assertions += [_Assertion(made, part) for part in essence or [term.becomes("failure")]]
        self.guarded.append((made, whole, self.top))
        role = (term.parent or NOTHING).role
        if role == "await" or (role == "return" and _PROMISED.search(term.dotted)):
            self.reading.marks.add(fact("awaited", made))
        elif role != "return":
            self.reading.threats.append(
                Threat("no longer awaits an assertion", frozenset([fact("awaited", made)]))
            )
        return made

    def _guards(self, term: Term, top: Term) -> list[Obstacle]:
        guards = []
        while term is not top and (parent := term.parent) is not None and parent is not self.function:
            if guard := self._guard(parent, term):
                guards.append(guard)
            term = parent
        return guards

    def _guard(self, parent: Term, child: Term) -> Obstacle | None:
        """How `parent` could keep an assertion in `child` from running or failing."""
        if parent.role == "function":
            return self._callback(parent)
        if parent.role == "try":
            handlers = [part for part in parent.parts if part.role == "catch"]
            if child.field == "body" and handlers:
                return Obstacle(_SWALLOWED, hashed(*[handler.digest for handler in handlers]))
            if child.role == "catch":
                return Obstacle(_UNDER_A_CONDITION, "catch")
            leaves = any(each.role in ("return", "break") for each in parent.part(-1).walk())
            return Obstacle(_SWALLOWED) if child.field == "body" and leaves else None
        header = (
            [part for part in parent.parts if part.end <= child.start] if parent.role in _GUARDING else []
        )
        if parent.role == "with":
            managers = [each for part in header for each in part.walk() if each.role in ("call", "name")]
            swallowing = [each.digest for each in managers if _SWALLOWING.search(each.dotted)]
            return Obstacle(_SWALLOWED, swallowing[0]) if swallowing else None
        if parent.role == "loop" and child.field == "body":
            header = [part for part in parent.parts if part is not child]
            return Obstacle("has an assertion in a loop that may not run", hashed(*map(without_rows, header)))
        if parent.role == "if" and child.field not in ("condition", "initializer"):
            conditions = [
                part for part in parent.parts if part.field in ("condition", "value", "subject", "pattern")
            ]
            return Obstacle(
                _UNDER_A_CONDITION, hashed(child.field, *[part.digest for part in conditions or header])
            )
        if parent.role == "operation" and header:
            return Obstacle(_UNDER_A_CONDITION, header[0].digest)
        return None

    def _callback(self, function: Term) -> Obstacle | None:
        reason = "has an assertion in a function that may not be called"
        holder = function.parent or NOTHING
        if holder.field == "arguments" and (call := holder.parent) is not None:
            if _SUBTESTS.match(call.dotted):
                return None
            outer = next((each for each in call.ancestors() if each.role not in ("call", "member")), NOTHING)
            chain = next((each for each in outer.children if each.start <= call.start < each.end), call)
            return Obstacle(reason, hashed(chain.dotted, outer.role in ("await", "return", "function")))
        name = function["name"].value or (holder["left"] or holder["name"] or holder["pattern"]).value
        return Obstacle(reason, hashed(name, self.mentions[name] > 1))

    def finish(self) -> Reading:
        reading = self.reading
        reading.free -= reading.own
        for made, term, top in self.guarded:
            for guard in self._guards(term, top):
                reading.threaten(guard.reason, [made], made, guard.detail)
        for term, top in self.interruptions:
            self._interruption(term, top)
        for term in self.mocks:
            later = [made for made, at in self.assertions if at.end > term.start]
            is_afterthought = self.is_test and self.assertions and self.assertions[0].term.end <= term.start
            reason = f"fakes something with `{term['left'].dotted or term.dotted}`"
            reading.threaten(reason, later if is_afterthought else None, *self._counted(_mocked(term)))
        self._trace_inputs()
        return reading

    def _interruption(self, term: Term, top: Term) -> None:
        """A return, break or skip threatens the assertions after it."""
        guards = [guard.detail for guard in self._guards(term, top)]
        if term.role not in ("return", "break"):
            self.reading.threaten(SKIPPED, None, term.dotted, *guards)
            return
        above = [each for each in (term.parent or NOTHING).parts if each.end <= term.start]
        if above and self.grammar.effect(above[-1]) == "fails":
            return
        ends = ("function", "loop", "switch") if term.role == "break" else ("function",)
        within = next((each for each in term.ancestors() if each.role in ends), top)
        reason = "returns early" if term.role == "return" else "leaves a loop early"
        # Leaving a loop also loses its later rounds, and so the assertions above.
        loops = [each for each in term.ancestors() if each.role == "loop" and each.start >= within.start]
        is_final = not loops or term.kind.startswith("continue")
        start = term.end if is_final else loops[-1].start
        later = dict.fromkeys(made for made, at in self.assertions if start <= at.start < within.end)
        for made in later:
            self.reading.threaten(reason, [made], made, *guards)
        if (
            self.is_test
            and not self.assertions
            and within is self.function
            and within["body"].part(-1) is not term
        ):
            self.reading.threaten(reason, None, *guards)

    def _trace_inputs(self) -> None:
        """Follows each assertion's variables back to where they are set, so that setting them otherwise shows."""
        by_name: dict[str, list[Binding]] = {}
        for binding in self.reading.bindings:
            by_name.setdefault(binding.name, []).append(binding)
        traced: set[Binding] = set()
        feeding: set[str] = set()
        overridden: list[tuple[str, str]] = []
        # From the last, since whatever comes between a value and any assertion on it comes before the last.
        for made, term in reversed(self.assertions):
            pending = [(name, term.start) for name in sorted(_read_by(term))]
            while pending:
                name, position = pending.pop()
                earlier = [each for each in by_name.get(name, ()) if each.term.end <= position]
                if not earlier:
                    self.reading.inputs.add(name)
                    continue
                overridden += [(name, fact("feeds", each.term.digest, made)) for each in earlier[-9:-1]]
                feeding.add(link := fact("feeds", (last := earlier[-1]).term.digest, made))
                if last not in traced:
                    traced.add(last)
                    self.reading.marks.add(link)
                    self._input(last, made)
                    pending += [(name, last.term.start) for name in sorted(_read_by(last.value))]
        self.reading.threats += [
            Threat(f"assigns `{name}` again before asserting on it", frozenset([link]))
            for name, link in overridden
            if link not in feeding
        ]

    def _input(self, binding: Binding, assertion: str) -> None:
        if (binding.term["left"] or binding.term).role in ("member", "index") and binding.name.count(
            "self."
        ) != 1:
            self.reading.threaten(f"sets `{binding.name}`, which it asserts on", [assertion])
        weigh_input(binding, self.reading, self.grammar)


def weigh_input(binding: Binding, reading: Reading, grammar: Grammar) -> None:
    """A fixed value that reaches an assertion is locked whole; a computed one must not become fixed."""
    computed = fact("computed", binding.name)
    if not is_fixed(binding.value, grammar):
        reading.marks.add(computed)
        return
    if binding.name in reading.tables and any(term.role == "list" for term in binding.value.walk()):
        return
    fixed = mark(LITERAL, binding.name, binding.value.digest)
    reading.marks.add(fixed)
    reading.threats.append(Threat(f"no longer computes `{binding.name}`", frozenset([computed]), fixed))


def _read_by(term: Term) -> set[str]:
    return {each.dotted for each in term.walk() if each.role in ("name", "member", "index")}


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


def without_rows(header: Term) -> str:
    """A loop's header, the same however many cases its table has."""
    return hashed(*[term.value or term.kind for term in header.walk(lambda term: term.role != "list")])
