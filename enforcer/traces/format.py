"""The JSON form, from which the published schema is generated."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from enforcer.core import limits
from enforcer.core.documents.document import Document
from enforcer.core.documents.validation import first_invalid
from enforcer.core.errors import DocumentError
from enforcer.core.text import normalise
from enforcer.traces.model import Phase, Scalar, Step, spell

Text = Annotated[str, StringConstraints(pattern=r"\S")]


class TracePart(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class SubGoal(TracePart):
    kind: Literal["sub"]
    id: Text
    text: Text


class ActionEntry(TracePart):
    kind: Literal["act"]
    sub: Text = Field(description="The id of the sub-goal that it serves.")
    text: Text


class ReadingEntry(TracePart):
    kind: Literal["read"]
    sub: Text | None = None
    text: Text


class VerificationEntry(TracePart):
    kind: Literal["verify"]
    sub: Text
    passed: bool
    text: str = ""


class PhaseStart(TracePart):
    kind: Literal["phase"]
    name: Phase


class ReflectionEntry(TracePart):
    kind: Literal["reflect"]
    text: Text


Entry = SubGoal | ActionEntry | ReadingEntry | VerificationEntry | PhaseStart | ReflectionEntry


class TraceDocument(TracePart):
    """One run of an agent, for `enforcer gate`."""

    schema_url: str | None = Field(default=None, alias="$schema")
    version: Literal[1] = 1
    goal: Text = Field(description="The request, verbatim. Locked once committed.")
    expect: dict[Text, Scalar] = Field(default={}, description="Fields of the result. Locked once committed.")
    steps: list[Annotated[Entry, Field(discriminator="kind")]] = Field(
        default=[], max_length=limits.TRACE_LINES, description="In the order in which they happened."
    )
    result: dict[Text, Scalar] = Field(default={}, description="What came of the run.")


def read_document(document: Document) -> list[Step]:
    try:
        trace = TraceDocument.model_validate(document.data)
    except ValidationError as error:
        raise _explain(document, error) from error
    starts = [match.end() for match in re.finditer(r"^|\r\n|\r|\n", document.text)]

    def placed(member: str, steps: Iterable[Step]) -> Iterator[Step]:
        spans = document.children((member,)) if member in document.data else []
        return (
            step._replace(line=bisect(starts, span.start)) for step, span in zip(steps, spans, strict=True)
        )

    steps = [
        Step("goal", text=trace.goal, line=document.line(("goal",))),
        *placed("expect", (Step("expect", name, spell(value)) for name, value in trace.expect.items())),
        *placed("steps", map(_as_step, trace.steps)),
        *placed("result", (Step("result", name, spell(value)) for name, value in trace.result.items())),
    ]
    return [step._replace(name=normalise(step.name), text=normalise(step.text)) for step in steps]


def _explain(document: Document, error: ValidationError) -> DocumentError:
    invalid = first_invalid(error)
    if invalid.name == "version":
        return document.error(("version",), "its version is not the number 1; for a later one, upgrade")
    where, message = invalid.keys, invalid.words
    if not where or "goal" not in document.data:
        return DocumentError("it is not a JSON object with a goal")
    if where[0] == "steps":
        # The third part only repeats the step's kind.
        where = (*where[:2], *where[3:])
    elif where[0] in ("expect", "result") and len(where) > 1:
        where, message = where[:2], "expected a named text, number, boolean or null"
    return document.error(where[:2], f"{'.'.join(map(str, where))}: {message}")


def _as_step(entry: Entry) -> Step:
    match entry:
        case SubGoal():
            return Step("sub", entry.id, entry.text)
        case ActionEntry() | ReadingEntry():
            return Step(entry.kind, entry.sub or "", entry.text)
        case VerificationEntry():
            return Step("verify", entry.sub, entry.text, passed=entry.passed)
        case PhaseStart():
            return Step("phase", entry.name)
        case ReflectionEntry():
            return Step("reflect", text=entry.text)
