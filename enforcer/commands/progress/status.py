"""Where one contract stands, as text and in the report formats."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from enforcer import reporters
from enforcer.check.report import ContractReport, Report
from enforcer.commands.progress.order import next_criterion
from enforcer.commands.progress.verdict import Verdict, left_over, other_contracts
from enforcer.core.text import counted, one_line
from enforcer.reporters import json, phrases
from enforcer.reporters.grouping import group
from enforcer.reporters.terminal import Pen, page

_MOST_CATEGORIES = 20
_BAR = 20


@dataclass
class Category:
    name: str | None
    total: int = 0
    passing: int = 0
    proven: int = 0


def categories(entry: ContractReport) -> list[Category]:
    found: dict[str | None, Category] = {}
    for criterion in entry.contract.criteria:
        name = criterion.category
        category = found.get(name) or found.setdefault(name, Category(name))
        category.total += 1
        category.passing += criterion.passing
        category.proven += entry.is_proven(criterion)
    return list(found.values())


def describe_status(verdict: Verdict, colour: bool = False) -> str:
    pen, report, entry = Pen(colour), verdict.report, verdict.entry
    return page(
        [f"{pen(entry.path, 'strong')}: {phrases.progress(entry)}", *_table(categories(entry), pen)],
        left_over(verdict, pen, 5),
        pen.findings(group((finding for finding in report.findings if finding.severity == "error"), 3, 2)),
        [*pen.requests(_alone(report, entry).requests), *pen.notices(report.notices)],
        [*other_contracts(verdict, pen), pen(_outlook(verdict), "strong")],
    )


def render(verdict: Verdict, report: Report, format_name: str) -> str:
    """`report`, narrowed to the verdict's contract, in any format but text."""
    report = _alone(report, verdict.entry)
    if format_name != "json":
        return reporters.render(report, format_name)
    return json.dump(json.as_data(report) | {"queue": _queue(verdict)})


def _alone(report: Report, entry: ContractReport) -> Report:
    requests = tuple(request for request in report.requests if request.contract in (entry.path, request.file))
    return replace(report, contracts=(entry,), requests=requests)


def _awaits_replay(verdict: Verdict) -> bool:
    return verdict.done and any(proof.awaits_replay for proof in verdict.entry.proofs.values())


def _outlook(verdict: Verdict) -> str:
    if _awaits_replay(verdict):
        return "nothing is left but the replay: run `enforcer done`"
    upcoming = next_criterion(verdict.report, verdict.entry)
    return verdict.summary + (f"; next is {one_line(upcoming.label, 40)}" if upcoming else "")


def _queue(verdict: Verdict) -> dict[str, Any]:
    upcoming = next_criterion(verdict.report, verdict.entry)
    pending = _awaits_replay(verdict)
    return {
        "path": verdict.entry.path,
        "done": verdict.done and not pending,
        "summary": _outlook(verdict) if pending else verdict.summary,
        "draft": verdict.entry.contract.draft,
        "verified": verdict.entry.verified,
        "required": verdict.entry.required,
        "remaining": [criterion.label for criterion in verdict.entry.remaining],
        "approved_skips": [criterion.label for criterion in verdict.skips],
        "inherited_skips": [
            entry.label for entry in verdict.skips if entry.position in verdict.inherited_skips
        ],
        "next": upcoming.label if upcoming else None,
        "categories": [vars(category) for category in categories(verdict.entry)],
    }


def _table(rows: list[Category], pen: Pen) -> Iterator[str]:
    if not any(row.name for row in rows):
        return
    if rest := rows[_MOST_CATEGORIES:]:
        counts = (sum(getattr(row, count) for row in rest) for count in ("total", "passing", "proven"))
        name = counted(len(rest), "other category", "other categories")
        rows = [*rows[:_MOST_CATEGORIES], Category(name, *counts)]
    yield pen(f"  passing  proven   total  {'# proven, ? unproven':{_BAR}}  category", "faint")
    for row in rows:
        proven, passing = (_BAR * count // row.total for count in (row.proven, row.passing))
        bar = pen("#" * proven, "good") + pen("?" * (passing - proven), "warning") + "." * (_BAR - passing)
        # The name comes last, so that wide scripts cannot upset the columns.
        label = pen(one_line(row.name or "(none)", 50))
        yield f"  {row.passing:7} {row.proven:7} {row.total:7}  {bar}  {label}"
