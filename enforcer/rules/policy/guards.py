"""One model for every place that runs Enforcer: a duty, and the ways out of it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from enforcer.core.findings import Change


class Loosening(NamedTuple):
    change: Change
    message: str
    # Text that marks the line to point at.
    marker: str = "enforcer"


def loosening(
    path: str, subject: str, before: str | None, after: str | None, message: str, marker: str = "enforcer"
) -> Loosening:
    return Loosening(Change(path, "policy", subject, before, after), message, marker)


@dataclass(frozen=True)
class Guard:
    path: str
    # Completes "this file no longer ...", as in "runs Enforcer on push".
    duty: str
    # Whatever can stop it from running, or its failure from counting.
    escapes: frozenset[str] = frozenset()
    # Filters: name -> the only values for which it runs.
    only: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # Where its code comes from, without the version.
    source: str | None = None
    # False for a guard that can stand in for another, but is free to go.
    binding: bool = True

    def within(self, escapes: Iterable[str]) -> "Guard":
        return replace(self, escapes=self.escapes.union(escapes))

    def terms(self) -> str:
        filters = (f"only {name}: {', '.join(sorted(values))}" for name, values in self.only.items())
        source = [f"from {self.source}"] if self.source else []
        return "; ".join([*source, *sorted([*self.escapes, *filters])]) or "always"

    def gaps(self, earlier: "Guard") -> list[str]:
        """Each way in which this holds less than `earlier` did."""
        gaps = sorted(self.escapes - earlier.escapes)
        for name, values in self.only.items():
            if name not in earlier.only or not values >= earlier.only[name]:
                gaps.append(f"only {name}: {', '.join(sorted(values)) or 'none'}")
        if earlier.source and (self.source or "").lower() != earlier.source.lower():
            gaps.append(f"its code comes from {self.source or 'elsewhere'}")
        return gaps


def compare_guards(before: Iterable[Guard], after: Iterable[Guard]) -> Iterator[Loosening]:
    """A guard survives if any file still does its duty as strictly, so moves and renames are silent."""
    remaining = list(after)
    for old in before:
        if not old.binding:
            continue
        heirs = [
            (new.gaps(old), new)
            for new in remaining
            if new.duty == old.duty and (new.binding or new.source == old.source)
        ]
        if not heirs:
            yield loosening(old.path, old.duty, old.terms(), None, f"it no longer {old.duty}")
            continue
        gaps, nearest = min(heirs, key=lambda heir: len(heir[0]))
        if gaps:
            message = f"it is now limited or skipped ({'; '.join(gaps)})"
            yield loosening(nearest.path, old.duty, old.terms(), nearest.terms(), message)
