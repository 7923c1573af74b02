"""One model for text traces, JSON traces and agents' transcripts."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

# For a request, a sub-goal or an expected value.
LONGEST_TEXT = 100_000

Phase = Literal["OBSERVE", "THINK", "PLAN", "ACT", "VERIFY", "REFLECT", "DONE"]
PHASES: tuple[Phase, ...] = get_args(Phase)
Kind = Literal["goal", "expect", "sub", "act", "read", "verify", "result", "phase", "reflect"]
Scalar = str | bool | int | float | None


class Step(NamedTuple):
    kind: Kind
    # A sub-goal's id, a field's name or a phase.
    name: str = ""
    text: str = ""
    line: int | None = None
    # Whether a verification passed; in a transcript, whether the agent ticked the sub-goal off.
    passed: bool | None = None

    @property
    def key(self) -> str:
        """Names match in any letter case."""
        return self.name.casefold()


@dataclass(frozen=True)
class Trace:
    steps: tuple[Step, ...]
    # The agent whose transcript this was pieced together from, and what had to be assumed.
    inferred_from: str | None = None
    remarks: tuple[str, ...] = ()

    def of(self, *kinds: Kind) -> list[Step]:
        return [step for step in self.steps if step.kind in kinds]

    @property
    def goal(self) -> Step | None:
        return next((step for step in self.steps if step.kind == "goal"), None)

    @property
    def sub_goals(self) -> dict[str, Step]:
        return {step.key: step for step in self.of("sub")}

    @property
    def expected(self) -> dict[str, Step]:
        return {step.key: step for step in self.of("expect")}

    @property
    def results(self) -> dict[str, Step]:
        """A run may try again, so the last value of a field stands."""
        return {step.key: step for step in self.of("result")}

    @property
    def purpose(self) -> frozenset[tuple[str, str, str]]:
        """Equal for two runs with the same GOAL and EXPECT."""
        return frozenset((step.kind, step.key, step.text) for step in self.of("goal", "expect"))

    @property
    def content(self) -> tuple[Step, ...]:
        """What it says, without where."""
        return tuple(step._replace(line=None) for step in self.steps)


def spell(value: Scalar) -> str:
    """A value as the text form writes it, so that 3 and "3" are the same."""
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)
