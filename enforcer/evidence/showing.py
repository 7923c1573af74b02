"""What a reviewer is shown of the tests that a new pass rests on."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from enforcer.contracts.model import Criterion
from enforcer.evidence.levels import Proof, ShownTest
from enforcer.evidence.locks import shown
from enforcer.source.model import SourceTest

_MOST_SHOWN = 10


def with_source(
    proof: Proof, criterion: Criterion, tests: Sequence[SourceTest], changed: Collection[str]
) -> Proof:
    if not tests:
        return proof
    from enforcer.source.mentions import unmentioned

    first = sorted(tests, key=lambda test: test.path not in changed)[:_MOST_SHOWN]
    return replace(
        proof,
        tests=tuple(ShownTest(test.id, test.path, test.line, shown(test)) for test in first),
        unmentioned=tuple(unmentioned([criterion.claim, *criterion.terms.steps], tests)),
    )
