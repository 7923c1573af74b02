"""How far a pass is proven: what replay saw of its check, and the level that follows from that alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from enforcer.source.model import SourceTest

# The first six are in rising order. The last two rest on a person's word, through an amendment.
Level = Literal[
    "none", "attached", "recorded", "replayed", "discriminating", "sensitive", "attested", "accepted"
]
LEVELS: tuple[Level, ...] = ("none", "attached", "recorded", "replayed", "discriminating", "sensitive")
# "unloaded": all that failed is a file that could not be imported. "unjudged": the run never looked at the work.
Outcome = Literal["holds", "fails", "unloaded", "unjudged"]
Doubt = Literal["failed", "vacuous", "shallow"]

# The variants of the project that a check is tried on. `variants.py` builds them.
HEAD, AS_LOCKED, IDLE_ON_BASE = "head", "as locked", "idle on base"
NOTHING, DUMMY = "emptied to nothing", "emptied to a dummy"
BASE, BLANK_SCRIPT = "base", "base with a blank script"


class Trial(NamedTuple):
    """How one check fared on one variant."""

    outcome: Outcome
    detail: str = ""  # one line
    log: str = ""  # after a failure, the last lines of output
    tests: tuple[SourceTest, ...] = ()
    flaky: bool = False
    # The run never got to the work, for a cause that other checks may share.
    could_not_start: bool = False

    @property
    def holds(self) -> bool:
        return self.outcome == "holds"


class Grade(NamedTuple):
    # None: replay showed nothing for or against the pass, which keeps the level of its files.
    level: Level | None
    doubt: Doubt | None = None
    # Why it got no further.
    remark: str | None = None
    # With "failed": the trial that says so.
    failure: Trial | None = None
    # No error, but a person should see it, as when its tests held before its work came.
    caveat: str | None = None


class ShownTest(NamedTuple):
    """A test that a new pass rests on, for a reviewer to read beside the claim."""

    id: str
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Proof:
    """What reports show of one pass."""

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


def reaches(level: Level, demanded: Level) -> bool:
    return LEVELS.index(level) >= LEVELS.index(demanded)


def grade(trials: Mapping[str, Trial], is_inline: bool = False, may_idle: bool = False) -> Grade:
    """The level that these trials earn, by the name of each one's variant.

    `is_inline`: its tests are in the work's own file, as is usual in Rust, so the base cannot run them.
    `may_idle`: it is an old pass whose tests this machine skips, as the base's did.
    """
    head = trials[HEAD]
    must_hold = (trials[name] for name in (IDLE_ON_BASE, AS_LOCKED, HEAD) if name in trials)
    if failure := next((each for each in must_hold if not (each.holds or (each is head and may_idle))), None):
        return Grade("none", "failed", failure=failure)
    if not head.holds:
        return Grade(None, remark=head.detail)
    base = trials.get(BLANK_SCRIPT) or trials.get(BASE)
    if base is None:
        return Grade("replayed")
    if base.holds:
        return Grade("none", "vacuous")
    emptied = _when_emptied(trials)
    if base.outcome != "unjudged":
        return emptied
    if not is_inline or (emptied.level == "discriminating" and not emptied.doubt):
        return Grade("replayed", remark=f"on the base, {base.detail}")
    return emptied._replace(level="replayed") if emptied.doubt else emptied


def _when_emptied(trials: Mapping[str, Trial]) -> Grade:
    """For a check that fails on the base."""
    emptied, tests = [trials[name] for name in (NOTHING, DUMMY) if name in trials], trials[HEAD].tests
    if not emptied:
        return Grade("discriminating", remark="the change has no function that Enforcer can empty for it")
    if any(trial.holds for trial in emptied):
        return Grade("discriminating", "shallow", "it still passes when the new functions do nothing")
    if broken := [trial for trial in emptied if trial.outcome != "fails"]:
        return Grade("discriminating", remark=f"the emptied copy is itself broken: {broken[-1].detail}")
    # Where the work mends a crash, merely calling it fails in both emptied copies.
    if tests and not any(test.asserts for test in tests):
        return Grade("discriminating", "shallow", "it asserts nothing")
    return Grade("sensitive")
