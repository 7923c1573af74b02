"""What awaits a person, as each check that the work must pass will see it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from enforcer.check import CheckOptions, examine
from enforcer.check.report import Report
from enforcer.check.restorations import without_restorations
from enforcer.contracts.history.comparison import Comparison, Lineage, Pair
from enforcer.contracts.history.versions import Versions
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.paths import CONFIG_PATH
from enforcer.rules.amendments.format import Request
from enforcer.rules.amendments.requests import filed_requests, request_about


@dataclass(frozen=True)
class View:
    """One check."""

    report: Report
    comparison: Comparison

    @property
    def approvable(self) -> list[Finding]:
        return [finding for finding in self.report.findings if finding.changes]

    @cached_property
    def filed(self) -> dict[str, Request]:
        return filed_requests(self.comparison.head)

    @cached_property
    def _pairs(self) -> dict[str, list[tuple[Lineage, Pair]]]:
        """By each label that a finding may give them: the one held, and the one in head."""
        pairs: dict[str, list[tuple[Lineage, Pair]]] = {}
        for lineage in self.comparison.lineages:
            for pair in lineage.pairs:
                entries = (pair.held and pair.held.criterion, pair.head)
                for label in {entry.label for entry in entries if entry}:
                    pairs.setdefault(label, []).append((lineage, pair))
        return pairs

    def subject_of(self, finding: Finding) -> tuple[Lineage, Pair] | None:
        """The criterion that a finding is about, or that relies on the file which it is about."""
        named = self._pairs.get(finding.criterion, []) if finding.criterion else []
        keys = {finding.path, *(change.contract for change in finding.changes)}
        own = [found for found in named if keys & {found[0].last.path, *found[0].keys}]
        is_gone = finding.rule == "criterion-deleted"
        for lineage, (held, head) in own or named:
            # Without ids, a deleted entry and the one that moved up have the same label.
            if (head is None) == is_gone and (not head or head.id or head.label == finding.criterion):
                return lineage, Pair(held, head)
        return None

    def requests_answered_by(self, finding: Finding) -> Iterator[str]:
        """Their paths. A request is about the wording that it saw, which the finding may have changed."""
        if not self.filed:
            return
        gone = {change.contract for change in finding.changes if change.aspect == "contract"}
        for path, request in self.filed.items():
            if _is_about(request, finding) if request.file else request.contract in gone:
                yield path
        if found := self.subject_of(finding):
            lineage, (held, head) = found
            versions = [(lineage.last, head), (lineage.base, held and held.at_base)]
            for contract, criterion in (*versions, *([(held.origin, held.criterion)] if held else ())):
                if contract and criterion and (asked := request_about(self.filed, contract, criterion)):
                    yield asked


def _is_about(request: Request, finding: Finding) -> bool:
    """A request that names a setting or a test is not answered by a change to another."""
    subjects = [change.subject for change in finding.changes]
    if request.file != finding.path or not request.name or not all(subjects):
        return request.file == finding.path
    if request.file == CONFIG_PATH:
        return any(f"{subject}.".startswith(f"{request.name}.") for subject in subjects)
    return any(request.name in subject for subject in subjects)


def look(repository: Repository, options: CheckOptions) -> View:
    report, comparison = examine(repository, replace(options, replay_elsewhere=True))
    if options.exact_base is not None:
        # The commit hook lets a change through that only undoes an unapproved one.
        versions = Versions(repository, comparison.config)
        kept = without_restorations(list(report.findings), comparison, versions, options)
        report = replace(report, findings=tuple(kept))
    return View(report, comparison)


def views_of(repository: Repository, options: CheckOptions) -> list[View]:
    """The whole branch, then the next commit where that differs. An amendment has to satisfy both."""
    views = [look(repository, options)]
    tip = repository.resolve("HEAD")
    if tip and views[0].report.base != tip:
        views.append(look(repository, replace(options, base=None, exact_base=tip, replay="none")))
    return views
