"""What is known about one pass."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

# The first six are in rising order. The last two rest on a person's word, through an amendment.
Level = Literal[
    "none", "attached", "recorded", "replayed", "discriminating", "sensitive", "attested", "accepted"
]
LEVELS: tuple[Level, ...] = ("none", "attached", "recorded", "replayed", "discriminating", "sensitive")


def reaches(level: Level, demanded: Level) -> bool:
    return LEVELS.index(level) >= LEVELS.index(demanded)


class ShownTest(NamedTuple):
    """A test that a new pass rests on, for a reviewer to read beside the claim."""

    id: str
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Proof:
    level: Level = "none"
    proven: bool = False
    new: bool = False  # it was not passing at the base
    artifacts: tuple[str, ...] = ()
    check: str | None = None  # the verification in one line, such as its command
    agent_chosen: bool = False  # the branch added that check
    project_wide: bool = False  # that check is `[verify] run`, which is weaker proof
    awaits_replay: bool = False  # nothing is wrong with it, but the demanded replay has not run here
    tests: tuple[ShownTest, ...] = ()
    unmentioned: tuple[str, ...] = ()  # the criterion's numbers and quoted texts that none of those tests has
    flaky: bool = False  # a test passed only on a retry
    locks_nothing: bool = False  # its check names no test or file, so whatever it runs can still be changed
    remark: str | None = None  # why replay could not take it to a higher level
