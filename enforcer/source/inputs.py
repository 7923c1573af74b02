"""Follows the variables of assertions back to where they are set, so that setting them otherwise shows."""

from collections.abc import Sequence
from typing import NamedTuple

from enforcer.source.marks import Binding, Reading, fact, mark
from enforcer.source.model import LITERAL, Threat
from enforcer.source.outline import Grammar
from enforcer.source.terms import Term

# How many earlier values of a variable are looked at. Without a bound, a long test would take quadratic time.
_EARLIER_VALUES = 8


class Use(NamedTuple):
    """One of the terms that decide an assertion."""

    assertion: str
    term: Term


def is_fixed(value: Term, grammar: Grammar) -> bool:
    """Whether a value could be had without the work: it calls nothing, or it is arithmetic or a choice."""
    return value.role == "operation" or not any(
        term.role == "call" and term.dotted not in grammar.builtins for term in value.walk()
    )


def trace_inputs(uses: Sequence[Use], reading: Reading, grammar: Grammar) -> None:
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
