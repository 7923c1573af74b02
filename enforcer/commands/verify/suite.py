"""`verify --suite`: the criteria that the suite decides, and what its run leaves to say."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from enforcer.commands.verify.batch import Result, Target
from enforcer.commands.verify.choosing import Checks
from enforcer.commands.verify.readiness import require_final
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask
from enforcer.core.text import counted, listed, one_line
from enforcer.evidence.checks import SUITE
from enforcer.evidence.trials import Decider, SharedRun

_MOST_LISTED = 10


class Coverage(NamedTuple):
    bound: list[Target]
    without_a_test: list[Criterion]
    with_another_check: list[Criterion]


def coverage(checks: Checks, contract: Contract) -> Coverage:
    if not checks.config.verify.suites:
        raise EnforcerError(
            "No test suite is configured.",
            'Add one under [verify] in enforcer.toml, such as suite = "pytest --junitxml={report}", '
            "or run `enforcer init --suite COMMAND`.",
        )
    require_final(contract)
    found = Coverage([], [], [])
    for criterion in (criterion for criterion in contract.criteria if criterion.state != "skip"):
        check = checks.known(contract, criterion)
        if check and check.uses_suite:
            found.bound.append((contract, criterion))
        elif check and check.source != "project":
            found.with_another_check.append(criterion)
        else:
            found.without_a_test.append(criterion)
    return found


def contradicted(
    checks: Checks, contract: Contract, found: Coverage, runs: Iterable[SharedRun]
) -> list[Result]:
    """The passes of other checks that a test of the suite names, and fails. Only their own check sets them back."""
    decider, results = Decider(checks.planner), []
    for run, criterion in product(runs, (entry for entry in found.with_another_check if entry.passing)):
        decision = decider.decide(checks.planner.plan(contract, criterion, SUITE, None), run)
        if decision.result.judged and not decision.result.passed:
            results.append(Result(contract, criterion, decision=decision))
    return results


def remarks(
    checks: Checks, contract: Contract, found: Coverage, runs: Iterable[SharedRun], results: Iterable[Result]
) -> Iterator[str]:
    binder = checks.planner.binder
    if bare := found.without_a_test:
        name = "_".join(binder.names.for_test(contract, bare[0]))
        yield f"No test names {_labels(bare)}. For {one_line(bare[0].label, 40)}, name one like test_{name}."
    if found.with_another_check:
        yield f"With a check of their own, which `enforcer verify --all` runs: {_labels(found.with_another_check)}."
    strays = list(binder.strays())
    for test, name in strays[:_MOST_LISTED]:
        yield f"{one_line(test.id, 120)} names no criterion: {one_line(name, 60)}."
    if rest := strays[_MOST_LISTED:]:
        yield f"{counted(len(rest), 'more test')} name no criterion."
    bound = {case.id for result in results if result.decision for case in result.decision.cases}
    failed = (case.id for run in runs for case in run.result.tests or () if case.status == "failed")
    if unrelated := [one_line(mask(name), 120) for name in dict.fromkeys(failed) if name not in bound]:
        yield f"Also failed, and bound to no criterion here: {listed(unrelated)}."


def _labels(criteria: list[Criterion]) -> str:
    return listed([one_line(criterion.label, 40) for criterion in criteria], 20)
