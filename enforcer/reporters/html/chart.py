"""The geometry of an audit's chart: passing and total at each commit, with the tampering marked."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from enforcer.check.report import Report, Revision
from enforcer.core.catalogue import RULES
from enforcer.reporters import history, phrases

LEFT, RIGHT, TOP, BOTTOM = 44, 940, 34, 214
_MOST_CHARTS = 6
_MOST_DATES = 6


class Marker(NamedTuple):
    x: float
    commit: str
    title: str


class Chart(NamedTuple):
    path: str
    commits: int
    passing: str  # SVG paths
    total: str
    counts: list[tuple[float, int]]  # y and label
    dates: list[tuple[float, str]]  # x and label
    markers: list[Marker]
    frame: tuple[int, int, int, int] = (LEFT, RIGHT, TOP, BOTTOM)


def charts(report: Report) -> list[Chart]:
    """The contracts with the most tampering, then the longest histories."""
    revisions: dict[str, list[Revision]] = {}
    for revision in report.history or ():
        revisions.setdefault(revision.path, []).append(revision)
    tampering: dict[str, dict[str, Counter[str]]] = {path: {} for path in revisions}
    for finding in report.findings:
        if RULES[finding.rule].counted_as and finding.commit and finding.path in tampering:
            tampering[finding.path].setdefault(finding.commit, Counter())[finding.rule] += 1
    paths = sorted(revisions, key=lambda path: (-len(tampering[path]), -len(revisions[path])))
    return [_chart(revisions[path], tampering[path]) for path in paths[:_MOST_CHARTS]]


def _chart(revisions: list[Revision], tampering: dict[str, Counter[str]]) -> Chart:
    # Agents commit in bursts, so commits are spaced evenly and the axis gives their dates.
    step = (RIGHT - LEFT) / len(revisions)
    ticks = _ticks(max(revision.total for revision in revisions))

    def x(index: int) -> float:
        return round(LEFT + index * step, 1)

    def y(count: int) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * count / ticks[-1], 1)

    def steps(count: Callable[[Revision], int]) -> str:
        moves = (f"V{y(count(revision))}H{x(index + 1)}" for index, revision in enumerate(revisions))
        return f"M{LEFT} {y(count(revisions[0]))}" + "".join(moves)

    indexes = {revision.commit: index for index, revision in enumerate(revisions)}
    markers = []
    for commit, counts in tampering.items():
        # The commit that deleted the file has no revision of its own.
        index = indexes.get(commit, len(revisions))
        markers.append(Marker(x(index), commit, f"{commit[:7]}: {history.deeds(counts)}"))
    dates: dict[str, float] = {}
    for index in range(0, len(revisions), -(-len(revisions) // _MOST_DATES)):
        dates.setdefault(phrases.day(revisions[index].time), x(index))
    return Chart(
        revisions[0].path,
        len(revisions),
        steps(lambda revision: revision.passing),
        steps(lambda revision: revision.total),
        [(y(tick), tick) for tick in ticks],
        [(at, day) for day, at in dates.items() if at < RIGHT - 70],
        markers,
    )


def _ticks(highest: int) -> range:
    """Round numbers from 0 to at least `highest`, in at most five steps."""
    size = next(s for power in range(12) for base in (1, 2, 5) if (s := base * 10**power) * 5 >= highest)
    return range(0, max(highest, 1) + size, size)
