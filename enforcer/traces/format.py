"""The JSON form, from which the published schema is generated."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from enforcer import limits
from enforcer.documents.stored import Stored
from enforcer.text import normalise
from enforcer.traces.model import Phase, Scalar, Step, spell

Text = Annotated[str, StringConstraints(pattern=r"\S")]


class SubGoal(Stored):
    kind: Literal["sub"]
    id: Text
    text: Text


class Action(Stored):
    kind: Literal["act"]
    sub: Text = Field(description="The id of the sub-goal that it serves.")
    text: Text


class Reading(Stored):
    kind: Literal["read"]
    sub: Text | None = None
    text: Text


class Verification(Stored):
    kind: Literal["verify"]
    sub: Text
    passed: bool
    text: str = ""


class PhaseStart(Stored):
    kind: Literal["phase"]
    name: Phase


class Reflection(Stored):
    kind: Literal["reflect"]
    text: Text


Entry = SubGoal | Action | Reading | Verification | PhaseStart | Reflection


class TraceDocument(Stored):
    """One run of an agent, for `enforcer gate`."""

    schema_url: str | None = Field(default=None, alias="$schema")
    version: Literal[1] = 1
    goal: Text = Field(description="The request, verbatim. Locked once committed.")
    expect: dict[Text, Scalar] = Field(default={}, description="Fields of the result. Locked once committed.")
    steps: list[Annotated[Entry, Field(discriminator="kind")]] = Field(
        default=[], max_length=limits.TRACE_LINES, description="In the order in which they happened."
    )
    result: dict[Text, Scalar] = Field(default={}, description="What came of the run.")

    def as_steps(self) -> list[Step]:
        steps = [
            Step("goal", text=self.goal),
            *(Step("expect", name, spell(value)) for name, value in self.expect.items()),
            *map(_as_step, self.steps),
            *(Step("result", name, spell(value)) for name, value in self.result.items()),
        ]
        return [step._replace(name=normalise(step.name), text=normalise(step.text)) for step in steps]


def _as_step(entry: Entry) -> Step:
    match entry:
        case SubGoal():
            return Step("sub", entry.id, entry.text)
        case Action() | Reading():
            return Step(entry.kind, entry.sub or "", entry.text)
        case Verification():
            return Step("verify", entry.sub, entry.text, passed=entry.passed)
        case PhaseStart():
            return Step("phase", entry.name)
        case Reflection():
            return Step("reflect", text=entry.text)
