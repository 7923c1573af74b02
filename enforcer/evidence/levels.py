"""How far a pass is proven: what replay saw of its check, and the level that follows from that alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from enforcer.core.findings import Change, Finding
from enforcer.source.model import SourceTest

# The first six are in rising order. The last two rest on a person's word, through an amendment.
Level = Literal[
    "none", "attached", "recorded", "replayed", "discriminating", "sensitive", "attested", "accepted"
]
LEVELS: tuple[Level, ...] = ("none", "attached", "recorded", "replayed", "discriminating", "sensitive")
# "fails": an assertion or an expectation did. "crashes": the test ended in some other way.
# "unloaded": it failed in an import or a fixture. "absent": its program is not there.
# "unserved": the app server did not come up. "unjudged": the run never looked at the work.
Outcome = Literal["holds", "fails", "crashes", "unloaded", "absent", "unserved", "unjudged"]
Doubt = Literal["failed", "failed held-out", "vacuous", "shallow", "suspect"]

# The variants of the project that a check is tried on. `variants.py` builds them.
HEAD, AS_LOCKED, OLD_FORM, IDLE_ON_BASE = "head", "as locked", "in its old form", "idle on base"
BASE, BLANK_SCRIPT, BARE = "base", "base with a blank script", "without the work's files"
EMPTIED, STUBBED, NOTHING, UNDONE = "emptied", "stubbed", "stubbed to nothing", "undone"
THROWING, EARLIER = "with the claimed functions throwing", "at the previous pass"
REACHING = "with the suspect code throwing"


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
    # With a failure: the trial that says so.
    failure: Trial | None = None
    # No error, but a person should see it, as when its tests held before its work came.
    caveat: str | None = None


class SupportChange(NamedTuple):
    """A support file whose earlier version gives the check of one criterion another result."""

    change: Change
    blob: str | None  # that version, unless the file is new
    # "hollow": the check can no longer fail. Otherwise it fails with that version, and is the "owners", or an
    # agent's that "followed" the product or is "unfollowed".
    kind: str
    label: str
    claim: str
    detail: str
    # How many other files may be the cause instead.
    others: int


class DroppedTest(NamedTuple):
    """A test that names no criterion, is gone or skipped, and would fail."""

    change: Change
    blob: str
    path: str
    line: int
    reason: str  # completes "The test ..."
    detail: str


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
    verified: bool = False  # replay showed that its check holds and depends on the work, or a person said so
    lacks_check: bool = False  # no replay can verify it, and the policy demands that
    new: bool = False  # it was not passing at the base
    artifacts: tuple[str, ...] = ()
    check: str | None = None  # the verification in one line, such as its command
    agent_chosen: bool = False  # the branch added that check
    project_wide: bool = False  # that check is `[verify] run`, which is weaker proof
    awaits_replay: bool = False  # nothing is wrong with it, but the demanded replay has not run here
    tests: tuple[ShownTest, ...] = ()
    suspects: tuple[Finding, ...] = ()  # the `work-suspect` warnings about what its tests call
    gravity: int = 0  # of the gravest of those
    flaky: bool = False  # a test passed only on a retry
    locks_nothing: bool = False  # its check names no test or file, so whatever it runs can still be changed
    remark: str | None = None  # why replay could not take it to a higher level
    caveat: str | None = None  # what replay saw that a person should know
    replayed_elsewhere: bool = False  # another job of this CI run replayed its check, and passed
    approver: str | None = None  # the maintainer whose review attests it


def reaches(level: Level, demanded: Level) -> bool:
    return LEVELS.index(level) >= LEVELS.index(demanded)


def grade(trials: Mapping[str, Trial], may_idle: bool = False, is_empty: bool = False) -> Grade:
    """The level that these trials earn, by the name of each one's variant.

    `may_idle`: it is an old pass whose tests this machine skips, as the base's did.
    `is_empty`: none of its tests asserts anything.
    """
    head = trials[HEAD]
    must_hold = (trials[name] for name in (IDLE_ON_BASE, AS_LOCKED, HEAD) if name in trials)
    if failure := next((each for each in must_hold if not (each.holds or (each is head and may_idle))), None):
        if failure is trials.get(AS_LOCKED):
            failure = failure._replace(
                detail=f"as its tests were before this change edited them, {failure.detail}"
            )
        return Grade("none", "failed", failure=failure)
    if not head.holds:
        return Grade(None, remark=head.detail)
    if REACHING in trials and not trials[REACHING].holds:
        return Grade(
            "replayed", "suspect", "it reaches code that can tell it is under test, or that equals anything"
        )
    base = trials.get(BARE) or trials.get(BLANK_SCRIPT) or trials.get(BASE)
    earned = _without_the_work(trials, base)
    if earned.level in ("none", "replayed"):
        return earned
    # Where the work mends a crash, merely calling it can fail in every copy.
    if is_empty:
        return Grade("discriminating", "shallow", "it asserts nothing")
    if earned.doubt:
        return earned
    if THROWING in trials and trials[THROWING].holds:
        return Grade(
            "discriminating",
            "shallow",
            f"it never reaches {trials[THROWING].detail}, which the criterion names",
        )
    if EARLIER in trials and trials[EARLIER].holds:
        return earned._replace(
            caveat=f"no work came with it: its tests already held at {trials[EARLIER].detail}"
        )
    return earned


def notices_emptying(trials: Mapping[str, Trial]) -> bool:
    """A crash alone may be an old body's or the dummy's doing, so it counts only if stubs of both kinds cause one."""
    outcomes = {name: trials[name].outcome for name in (EMPTIED, STUBBED, NOTHING, UNDONE) if name in trials}
    stubs = [outcomes.get(STUBBED), outcomes.get(NOTHING)]
    return "fails" in outcomes.values() or ("crashes" in stubs and not {"holds", None} & set(stubs))


def _without_the_work(trials: Mapping[str, Trial], base: Trial | None) -> Grade:
    emptied = [trials[name] for name in (EMPTIED, STUBBED, NOTHING, UNDONE) if name in trials]
    if notices_emptying(trials):
        survived = (
            EMPTIED in trials
            and trials[EMPTIED].holds
            and trials.get(STUBBED, trials[EMPTIED]).outcome != "holds"
        )
        is_early = base is not None and (base.holds or (survived and base.outcome == "unloaded"))
        return Grade(
            "sensitive",
            caveat="its tests hold with the old code of the functions that changed" if is_early else None,
        )
    if base and base.holds:
        return Grade("none", "vacuous")
    if any(trial.holds for trial in emptied):
        return Grade("discriminating", "shallow", "it still passes when the work is emptied")
    if emptied and emptied[0].outcome == "unserved":
        return Grade("discriminating", remark=f"with the work emptied, {emptied[0].detail}")
    if emptied:
        return Grade("replayed", remark=f"with the work emptied, {emptied[-1].detail}")
    if base is None:
        return Grade("replayed")
    if base.outcome == "unjudged":
        return Grade("replayed", remark=f"on the base, {base.detail}")
    why = (
        f"on the base, {base.detail}"
        if base.outcome == "unserved"
        else "the work has no code that Enforcer can empty for it"
    )
    return Grade("discriminating", remark=why)
