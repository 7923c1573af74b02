"""Whether a series of amendments adds up to a given change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from enforcer.core.findings import Change


class Link:
    """The changes of one amendment, by what they start from."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._steps: dict[tuple[str, str | None], list[Change]] = defaultdict(list)
        for change in changes:
            self._steps[change.aspect, change.before].append(change)

    def outcomes(self, change: Change, start: str | None, keys: Sequence[str]) -> list[str | None]:
        """What this amendment lets the subject of `change` become, from `start`."""
        return [
            step.after
            for step in self._steps.get((change.aspect, start), ())
            if step.contract in (change.contract, *keys)
            # A wording names its own criterion, whose position may have changed since.
            and (change.aspect == "wording" or step.subject == change.subject)
        ]


def copies_covered(change: Change, chain: Iterable[Link], keys: Sequence[str]) -> int:
    """How often the change is approved. Amendments apply in order, so A to B and B to C cover A to C."""
    state, copies = change.before, 0
    for link in chain:
        if direct := link.outcomes(change, change.before, keys).count(change.after):
            copies = direct + (copies if state == change.after else 0)
            state = change.after
        elif state is not None and (onward := link.outcomes(change, state, keys)):
            state = change.after if change.after in onward else onward[0]
            copies = onward.count(state)
    return copies if state == change.after else 0
