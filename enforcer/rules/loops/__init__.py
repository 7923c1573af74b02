"""The stage of `check` for loop files. It runs on every commit, so it loads the parser only where there is a loop."""

from collections.abc import Iterator

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding


def judge(comparison: Comparison) -> Iterator[Finding]:
    if any(lineage.last.dialect == "loop" for lineage in comparison.lineages):
        from enforcer.rules.loops.changes import LoopChanges

        yield from dict.fromkeys(LoopChanges(comparison).findings())
