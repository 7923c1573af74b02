"""`--require-done`: nothing may be left open."""

from collections.abc import Iterator, Sequence

from enforcer.check.options import CheckOptions
from enforcer.check.report import ContractReport
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.paths import CONFIG_PATH, OWN_FOLDER
from enforcer.core.text import listed


def _brings_work(comparison: Comparison) -> bool:
    """A pull request with only the list, notes about it or Enforcer's own set-up is a plan."""
    plans = {contract.path for contract in comparison.contracts} | {CONFIG_PATH}
    return any(path not in plans and not path.startswith(OWN_FOLDER) for path in comparison.changed)


def judge_completion(
    reports: Sequence[ContractReport], comparison: Comparison, options: CheckOptions
) -> Iterator[Finding]:
    chosen = [
        report
        for report in reports
        if report.contract.has_statuses and options.contract in (None, report.path)
    ]
    if options.require_done == "new-isc":
        new = [
            report
            for report in chosen
            if report.contract.is_isc and (report.base is None or report.base.draft)
        ]
        chosen = [report for report in new if report.changed and _brings_work(comparison)]
    elif not chosen and not any(lineage.is_retiring for lineage in comparison.lineages):
        message = "There is no contract, so nothing shows that the work is done."
        yield Finding(
            "done-too-early", options.contract or ".", message, "Commit the list of criteria, and prove each."
        )
    for report in chosen:
        left, needed = report.remaining, report.total - len(report.approved_skips)
        if report.contract.draft or not needed:
            problem = "It is still a draft" if report.contract.draft else "It has no criteria to prove"
            yield Finding(
                "done-too-early",
                report.path,
                f"{problem}, so it is not done.",
                "Finish the list, then prove each criterion.",
                1,
            )
        elif left:
            yield Finding(
                "done-too-early",
                report.path,
                f"{needed - len(left)}/{needed} verified. "
                f"Still to prove: {listed([entry.label for entry in left], 8)}.",
                "Prove what is left (`enforcer next`), or ask a person to change it (`enforcer ask`).",
                left[0].line,
            )
