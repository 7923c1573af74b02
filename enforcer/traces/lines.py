"""Reads a trace in either of Enforcer's own forms, and writes the text form, which has one step on each line."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches

from enforcer.core import limits
from enforcer.core.documents.encoding import decode
from enforcer.core.documents.json_document import JsonDocument
from enforcer.core.errors import DocumentError
from enforcer.core.patterns import regex
from enforcer.core.text import normalise, quoted
from enforcer.traces.model import LONGEST_TEXT, PHASES, Kind, Step, Trace, spell

_FORMS = {
    "GOAL": "GOAL text",
    "EXPECT": "EXPECT field=value",
    "SUB": "SUB id: text",
    "ACT": "ACT id: text",
    "READ": "READ text",
    "VERIFY": "VERIFY id: pass|fail [detail]",
    "RESULT": "RESULT field=value",
    "PHASE": "PHASE " + "|".join(PHASES),
    "REFLECT": "REFLECT text",
    "VERSION": "VERSION 1",
}

_KEYWORD = regex(r"([A-Za-z]+)(?::|\s|$)\s*(.*)", re.DOTALL)
# An id may hold colons, as Task Master's do: the one that a space follows ends it.
_NAMED = regex(r"(\S+?) ?: (.+)|([^\s:]+) ?:(.+)")
_VERDICT = regex(r"(pass|fail)(?:ed|s)?\b[\s:,—–-]*+(.*)", re.IGNORECASE)
_FIELD = regex(r'([\w.#:/@-]+)=("(?:[^"\\]|\\.)*"|\S*?)[,;]?(?:\s+|$)')

# The goal under ("goal", ""), and each expected field under ("expect", its name).
Promises = dict[tuple[str, str], Step]


def read_steps(text: str) -> Iterator[Step | DocumentError]:
    """A bad line gives an error in its place, so that the lines around it can still be read."""
    lines = re.split(r"\r\n|\r|\n", text.rstrip(), maxsplit=limits.TRACE_LINES)
    if len(lines) > limits.TRACE_LINES:
        yield DocumentError(f"the trace is over the limit of {limits.TRACE_LINES:,} lines", len(lines))
        lines.pop()
    for number, raw in enumerate(lines, 1):
        line = normalise(raw)
        if line and not line.startswith(("#", "//")):
            try:
                yield from _read_line(line, number)
            except DocumentError as error:
                yield error


def _read_line(line: str, number: int) -> list[Step]:
    match = _KEYWORD.fullmatch(line)
    keyword, rest = (match[1].upper(), match[2]) if match else ("", "")
    if keyword not in _FORMS:
        raise DocumentError(f"{quoted(line, 40)} is not a step; expected {_likely_form(keyword)}", number)
    if keyword == "VERSION" and rest.isdecimal():
        if rest != "1":
            raise DocumentError("it has a version that this Enforcer does not know; upgrade", number)
        return []
    steps = _read_rest(keyword, rest) if rest else []
    if not steps:
        raise DocumentError(f"{quoted(line, 40)} is malformed; expected `{_FORMS[keyword]}`", number)
    return [step._replace(line=number) for step in steps]


def _likely_form(keyword: str) -> str:

    close = get_close_matches(keyword, list(_FORMS), n=1)
    return f"`{_FORMS[close[0]]}`" if close else f"one of {', '.join(_FORMS)}, or a # comment"


def _read_rest(keyword: str, rest: str) -> list[Step]:
    named = _NAMED.fullmatch(rest)
    name, text = (named[1] or named[3], named[2] or named[4]) if named else ("", rest)
    match keyword:
        case "GOAL":
            return [Step("goal", text=rest)]
        case "REFLECT":
            return [Step("reflect", text=rest)]
        case "EXPECT" | "RESULT":
            kind: Kind = "expect" if keyword == "EXPECT" else "result"
            return [Step(kind, *field) for field in _read_fields(rest)]
        case "SUB" | "ACT" if named:
            return [Step("sub" if keyword == "SUB" else "act", name, text)]
        case "READ":
            return [Step("read", name, text)]
        case "VERIFY" if named and (verdict := _VERDICT.fullmatch(text)):
            return [Step("verify", name, verdict[2], passed=verdict[1].lower() == "pass")]
        case "PHASE":
            return _read_phase(rest)
    return []


def _read_phase(rest: str) -> list[Step]:
    """`PHASE VERIFY fail` and `PHASE REFLECT: text` are short for two lines."""
    match = _KEYWORD.fullmatch(rest)
    if not match or match[1].upper() not in PHASES:
        return []
    phase, remark = Step("phase", match[1].upper()), match[2]
    if phase.name == "REFLECT" and remark:
        return [phase, Step("reflect", text=remark)]
    if phase.name == "VERIFY" and (verdict := _VERDICT.fullmatch(remark)):
        return [phase, Step("verify", "", verdict[2], passed=verdict[1].lower() == "pass")]
    return [phase]


def _read_fields(text: str) -> list[tuple[str, str]]:
    """Several fields if every word is `field=value`; else one, whose value is the rest of the line."""
    fields, position = [], 0
    while position < len(text) and (match := _FIELD.match(text, position)):
        fields.append((match[1], _unquote(match[2])))
        position = match.end()
    if position == len(text) and len(fields) > 1:
        return fields
    name, equals, value = text.partition("=")
    return [(name.strip(), _unquote(value.strip()))] if equals and name.strip() else []


def _unquote(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] == '"':
        try:
            return normalise(json.loads(value))
        except ValueError:
            return value[1:-1] if value.count('"') == 2 else value
    return value


def write_step(step: Step) -> str:
    keyword, name, text = step.kind.upper(), normalise(step.name), normalise(step.text)
    if step.kind in ("expect", "result"):
        name = name.replace("=", "-")
        plain = _read_fields(f"{name}={text}") == [(name, text)]
        return f"{keyword} {name}={text if plain else json.dumps(text, ensure_ascii=False)}"
    if step.kind == "phase":
        return f"PHASE {name}"
    if step.kind == "verify":
        text = f"{'pass' if step.passed else 'fail'} {text}".rstrip()
    return f"{keyword} {name.replace(' ', '-')}: {text}" if name else f"{keyword} {text}"


def read_trace(content: bytes) -> Trace:
    """Raises DocumentError at the first fault."""
    text = decode(content).text
    steps: list[Step] = []
    stated: dict[tuple[str, str], Step] = {}
    for step in _json_steps(text) if _is_json(text) else read_steps(text):
        if isinstance(step, DocumentError):
            raise step
        if step.kind in ("goal", "expect", "sub"):
            if len(step.text) > LONGEST_TEXT:
                problem = f"{step.kind.upper()} is over the limit of {LONGEST_TEXT:,} characters"
                raise DocumentError(problem, step.line or 1)
            first = stated.setdefault((step.kind, step.key), step)
            if first.text != step.text:
                raise _restated(first, step)
            if first is not step:
                continue
        steps.append(step)
    if ("goal", "") not in stated:
        raise DocumentError(f"it has no goal; expected a line `{_FORMS['GOAL']}`")
    return Trace(tuple(steps))


def _restated(first: Step, again: Step) -> DocumentError:
    what = f"{first.kind.upper()} {first.name}".rstrip()
    where = f" on line {first.line}" if first.line else ""
    return DocumentError(f"{what} was already stated differently{where}; expected it once", again.line or 1)


def _is_json(text: str) -> bool:
    return bool(re.match(r"(?:\s|//[^\r\n]*+)*+(?:[{\[]|/\*)", text))


def _json_steps(text: str) -> list[Step]:
    from enforcer.traces.format import read_document

    return read_document(JsonDocument(text))


def read_promises(content: bytes) -> Promises:
    """What a trace locks. Faults elsewhere are passed over, or a stray line would unlock it."""
    try:
        text = decode(content).text
    except DocumentError:
        text = content.decode(errors="replace")
    promises: Promises = {}
    for step in _json_promises(text) if _is_json(text) else read_steps(text):
        if isinstance(step, Step) and step.kind in ("goal", "expect"):
            promises.setdefault((step.kind, step.key), step)
    return promises


def promised(content: bytes) -> dict[tuple[str, str], str]:
    """Equal for two traces with the same GOAL and EXPECT, wherever those stand."""
    return {key: step.text for key, step in read_promises(content).items()}


def _json_promises(text: str) -> list[Step]:
    try:
        data = JsonDocument(text).data
    except DocumentError:
        return []
    if not isinstance(data, dict):
        return []
    goal, expect = data.get("goal"), data.get("expect")
    steps = [Step("goal", text=normalise(goal))] if isinstance(goal, str) and goal.strip() else []
    for name, value in expect.items() if isinstance(expect, dict) else ():
        if not isinstance(value, dict | list):
            steps.append(Step("expect", normalise(name), normalise(spell(value))))
    return steps
