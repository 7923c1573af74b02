"""The features' own part in `check`. It speaks only of what this change brings."""

from collections.abc import Iterator

from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.core.findings import Finding
from enforcer.rules.specs.archiving import arrived_early
from enforcer.rules.specs.gates import check_plan, nothing_read
from enforcer.rules.specs.tasks import check_tasks


def check_features(comparison: Comparison) -> Iterator[Finding]:
    # The deltas of one OpenSpec change share their tasks.
    found = (finding for lineage in comparison.lineages for finding in _of_one(lineage, comparison))
    return iter(dict.fromkeys(found))


def _of_one(lineage: Lineage, comparison: Comparison) -> Iterator[Finding]:
    base, contract = lineage.base, lineage.last
    if not (contract.feature and lineage.live):
        return
    is_a_survey = not (comparison.staged or comparison.commits)
    if (lineage.changed or is_a_survey) and not any(held for held, _ in lineage.pairs):
        yield from nothing_read(contract)
    # Finishing a GSD milestone folds its roadmap up. The requirements go in the commit after.
    milestones = f"{contract.feature.folder}/milestones/"
    if lineage.changed and not any(path.startswith(milestones) for path in comparison.changed):
        yield from arrived_early(contract)
        yield from check_tasks(base.feature if base else None, contract.feature)
        known = {finding.message for finding in check_plan(base)} if base and base.feature else set()
        yield from (finding for finding in check_plan(contract) if finding.message not in known)
