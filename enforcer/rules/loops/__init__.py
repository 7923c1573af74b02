"""The stage of `check` for loop files. It runs on every commit, so it imports little until one changes."""

from collections.abc import Iterator

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding


def judge(comparison: Comparison) -> Iterator[Finding]:
    if any(path.lower().endswith((".loop", "loop.config", ".looprc")) for path in comparison.changed):
        from enforcer.rules.loops.changes import LoopChanges

        yield from dict.fromkeys(LoopChanges(comparison).findings())
