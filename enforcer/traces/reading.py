"""Bytes to a trace, in either of Enforcer's own forms."""

import re

from enforcer.core.documents.encoding import decode
from enforcer.core.documents.json_document import JsonDocument
from enforcer.core.errors import DocumentError
from enforcer.core.text import normalise
from enforcer.traces.lines import FORMS, read_steps
from enforcer.traces.model import LONGEST_TEXT, Step, Trace, spell

# The goal under ("goal", ""), and each expected field under ("expect", its name).
Promises = dict[tuple[str, str], Step]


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
        raise DocumentError(f"it has no goal; expected a line `{FORMS['GOAL']}`")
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
