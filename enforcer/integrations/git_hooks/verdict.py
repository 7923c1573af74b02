"""What a git hook makes of a check that has errors."""

from dataclasses import replace

from enforcer.check.report import Report
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.integrations.git_hooks.first_policy import advice
from enforcer.rules.gates.runs import as_warning
from enforcer.rules.gates.stage import is_about_a_run
from enforcer.traces.observation import was_observed
from enforcer.traces.reading import read_trace


def reconsider(repository: Repository, report: Report, staged: bool) -> Report:
    """Lowers to warnings the faults in a trace that Enforcer itself saw fail. CI still refuses them."""
    snapshot = report.snapshot
    assert snapshot

    def is_honest(finding: Finding) -> bool:
        if finding.severity != "error" or not is_about_a_run(finding):
            return False
        return was_observed(repository.git_dir, read_trace(snapshot.read(finding.path) or b""))

    report = replace(report, findings=tuple(as_warning(f) if is_honest(f) else f for f in report.findings))
    if not report.ok and (notice := advice(repository, report, staged)):
        return replace(report, notices=(*report.notices, notice))
    return report
