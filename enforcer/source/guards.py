"""What stands around a statement, and could keep it from running or from failing its test."""

from collections.abc import Mapping
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.source.terms import NOTHING, Term, hashed

_SWALLOWING = regex(r"(?i)suppress|raises|ignore|catch|swallow")
# A callback that its callee is sure to run, and to report on.
_SUBTEST = regex(r"^\w+\.Run$")
_UNDER_A_CONDITION = "has an assertion under a condition"
_SWALLOWED = "swallows the failure of an assertion"
_UNCALLED = "has an assertion in a function that may not be called"


class Guard(NamedTuple):
    reason: str
    detail: str = ""
    # The conditions or tables that decide it.
    header: tuple[Term, ...] = ()


def guards_of(term: Term, top: Term, function: Term, mentions: Mapping[str, int]) -> list[Guard]:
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


def _guard(parent: Term, child: Term) -> Guard | None:
    if parent.role == "try":
        return _handler(parent, child)
    if parent.role not in ("with", "loop", "if", "operation"):
        return None
    above = [part for part in parent.parts if part.end <= child.start]
    if parent.role == "with":
        managers = [each for part in above for each in part.walk() if each.role in ("call", "name")]
        return next(
            (Guard(_SWALLOWED, each.digest) for each in managers if _SWALLOWING.search(each.dotted)), None
        )
    if parent.role == "loop" and child.field == "body":
        header = tuple(part for part in parent.parts if part is not child)
        return Guard(
            "has an assertion in a loop that may not run", hashed(*map(without_rows, header)), header
        )
    if parent.role == "if" and child.field not in ("condition", "initializer"):
        branches = [parent, *(part for part in above if part.role == "if")]
        fields = ("condition", "value", "subject", "pattern")
        header = tuple(
            part for each in branches for part in each.parts if part.field in fields and part is not child
        )
        header = header or tuple(part for part in above if part.kind == "case_pattern")
        return Guard(_UNDER_A_CONDITION, hashed(child.field, *[part.digest for part in header]), header)
    if parent.role == "operation" and (above or parent.kind == "conditional_expression"):
        header = tuple(part for part in parent.parts if part is not child)
        return Guard(_UNDER_A_CONDITION, hashed(*[part.digest for part in header]), header)
    return None


def _handler(attempt: Term, child: Term) -> Guard | None:
    if child.role == "catch":
        return Guard(_UNDER_A_CONDITION, "catch")
    handlers = [part.digest for part in attempt.parts if part.role == "catch"]
    if child.field != "body":
        return Guard(_UNDER_A_CONDITION, hashed(*handlers)) if child.kind == "else_clause" else None
    finally_leaves = any(each.role in ("return", "break") for each in attempt.part(-1).walk())
    return Guard(_SWALLOWED, hashed(*handlers)) if handlers or finally_leaves else None


def _callback(function: Term, mentions: Mapping[str, int]) -> Guard | None:
    holder = function.parent or NOTHING
    if holder.field == "arguments" and (call := holder.parent) is not None:
        if _SUBTEST.match(call.dotted):
            return None
        while call.parent is not None and call.parent.role in ("call", "member"):
            call = call.parent
        callee = without_rows(call.part(0)) if call.dotted.endswith("Each") else call.dotted
        is_awaited = (call.parent or NOTHING).role in ("await", "return")
        return Guard(
            _UNCALLED,
            hashed(callee, is_awaited),
        )
    name = function["name"].value or (holder["left"] or holder["name"] or holder["pattern"]).value
    return Guard(_UNCALLED, hashed(name, mentions.get(name, 0) > 1))
