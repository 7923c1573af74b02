"""The gates' part in `check`. Nothing more is imported unless a trace changed or a judge is configured."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.model import Criterion
from enforcer.core.config import Config
from enforcer.core.findings import Finding
from enforcer.core.paths import is_trace
from enforcer.evidence.levels import Proof

if TYPE_CHECKING:
    from enforcer.rules.gates.judge import Judge


def check_traces(comparison: Comparison) -> Iterator[Finding | str]:
    touched = comparison.changed.union(*(commit.files for commit in comparison.commits))
    paths = sorted(filter(is_trace, touched))
    if not paths:
        return
    from enforcer.rules.gates import runs
    from enforcer.rules.gates.runs import check_promises, follow

    histories, model = follow(comparison, paths), _model(comparison)
    yield from check_promises(comparison, histories)
    yield from runs.check_runs(comparison, histories, model)
    yield from model.warnings if model else ()


def is_about_a_run(finding: Finding) -> bool:
    """Whether it is about a failed or unfinished run, whose trace is still an honest record."""
    return is_trace(finding.path) and finding.family == "run"


def with_opinions(comparison: Comparison, findings: Iterable[Finding]) -> tuple[list[Finding], list[str]]:
    """The findings, each edit with the judge's labelled opinion, and warnings about the judge."""
    findings = list(findings)
    model = _model(comparison) if any(finding.before and finding.after for finding in findings) else None
    if model is None:
        return findings, []
    from enforcer.rules.gates.judge import comment_on_edits

    return comment_on_edits(model, findings), model.warnings


def doubted_tests(
    comparison: Comparison, passes: Iterable[tuple[str, Criterion, Proof]]
) -> tuple[list[Finding], list[str]]:
    """The passes whose tests the judge doubts, and warnings about the judge."""
    is_off = comparison.config.grade(Finding("verification-doubted", "", "")) is None
    shown = [entry for entry in passes if entry[2].tests and entry[2].proven]
    model = _model(comparison) if shown and not is_off else None
    if model is None:
        return [], []
    from enforcer.rules.gates.judge import review_tests

    return list(review_tests(model, shown)), model.warnings


def has_judge(config: Config) -> bool:
    return bool(config.judge or os.environ.get("ENFORCER_JUDGE_URL"))


def _model(comparison: Comparison) -> "Judge | None":
    if not has_judge(comparison.config):
        return None
    from enforcer.rules.gates.judge import configured_judge

    return configured_judge(comparison.config, comparison.repository.git_dir)
