"""What a git hook makes of a check that has errors."""

from dataclasses import replace
from pathlib import Path

from enforcer.check.report import Report
from enforcer.core.config import readable_config
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.paths import CONFIG_PATH, POLICY_FILES
from enforcer.rules.gates.runs import as_warning
from enforcer.rules.gates.stage import is_about_a_run
from enforcer.traces.lines import read_trace
from enforcer.traces.records import was_observed


def has_policy(repository: Repository, commit: str | None) -> bool:
    return commit is not None and repository.find_object(f"{commit}:{CONFIG_PATH}") is not None


def commit_policy_alone(root: Path) -> str:
    """The command that commits only the policy, its signers and the pre-commit file."""
    paths = " ".join(
        f":/{path}" if Path.cwd() != root else path for path in POLICY_FILES if (root / path).exists()
    )
    return f'git add {paths} && git commit -m "Add Enforcer\'s policy" {paths}'


def advice(repository: Repository, report: Report, staged: bool) -> str | None:
    """A notice to commit the first policy alone, where it would have allowed what was refused."""
    if report.snapshot is None or has_policy(repository, report.base):
        return None
    if (policy := readable_config(report.snapshot)) is None:
        return None
    graded = (policy.grade(finding) for finding in report.findings if finding.severity == "error")
    if any(finding and finding.severity == "error" for finding in graded):
        return None
    reason = f"The new {CONFIG_PATH} would allow this, but it governs only later changes."
    if staged:
        return f"{reason} Commit it first: {commit_policy_alone(repository.root)}"
    return f"{reason} Get the commit that adds it onto the remote's default branch first, on its own."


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
