"""What replay is asked, and what it answers."""

from typing import NamedTuple

from enforcer.contracts.model import Contract, Criterion
from enforcer.rules.evidence.verification import Verification


class ReplayJob(NamedTuple):
    contract: Contract
    criterion: Criterion
    verification: Verification
    discriminate: bool  # run it on the base too


class ReplayOutcome(NamedTuple):
    passed: bool
    detail: str  # one line; after a failure, the last lines of output follow
    passes_on_base: bool | None  # None: not run there, or it could not be judged there, as `detail` says
    notice: str | None = None  # what could not be tried
