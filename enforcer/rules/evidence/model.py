"""What is known about one pass."""

from dataclasses import dataclass
from typing import Literal

# The first five are in rising order. The last two rest on a person's word, through an amendment.
Level = Literal["none", "attached", "recorded", "replayed", "discriminating", "attested", "accepted"]
LEVELS: tuple[Level, ...] = ("none", "attached", "recorded", "replayed", "discriminating")


def reaches(level: Level, demanded: Level) -> bool:
    return LEVELS.index(level) >= LEVELS.index(demanded)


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
