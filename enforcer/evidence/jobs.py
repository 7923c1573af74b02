"""What replay is asked, and what it answers."""

from typing import NamedTuple

from enforcer.evidence.locks import Alteration
from enforcer.evidence.plans import TestPlan
from enforcer.source.model import SourceTest


class ReplayJob(NamedTuple):
    plan: TestPlan
    is_new: bool
    discriminate: bool  # run it on the base too, and with the work emptied
    edited: tuple[Alteration, ...] = ()  # tests whose locked version must pass too
    is_extra: bool = False  # it is not the criterion's own check, so only its failure counts


class ReplayOutcome(NamedTuple):
    plan: TestPlan
    passed: bool
    detail: str  # one line
    log: str = ""  # after a failure, the last lines of output
    # None: not tried, or it could not be judged, as `remark` says.
    passes_on_base: bool | None = None
    is_shallow: bool | None = None
    remark: str | None = None
    tests: tuple[SourceTest, ...] = ()
    flaky: bool = False
    # The run never got to the work, for a cause that other checks may share.
    could_not_start: bool = False
    # False where it ran in the working tree, or none of its tests ran. It then earns no level.
    is_proof: bool = True
    in_place: bool = False
