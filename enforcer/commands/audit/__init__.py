"""A repository's whole history: which commits dropped, softened or skipped a criterion, or passed one unproven."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from enforcer.check import CheckOptions, run_check
from enforcer.check.report import ContractReport, Report
from enforcer.commands.audit.walk import Walk
from enforcer.contracts import names
from enforcer.contracts.identity import subject
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.git.history import log
from enforcer.core.paths import AMENDMENTS_FOLDER
from enforcer.core.text import quoted, shell_word


def _unproven(report: ContractReport, walk: Walk) -> Iterator[Finding]:
    contract = report.contract
    for entry in contract.criteria:
        if entry.passing and not report.is_proven(entry):
            yield Finding(
                "evidence-missing",
                contract.path,
                f"Marked as passing, and still without evidence: {quoted(entry.claim)}.",
                f"Prove it with `enforcer verify {shell_word(entry.label)} -- COMMAND`.",
                entry.line,
                criterion=entry.label,
                severity="warning",
                commit=walk.passed_in.get((contract.key, subject(entry))),
            )


def audit(
    repository: Repository, progress: Callable[[int, int], None] | None = None, head: str = "HEAD"
) -> Report:
    """Each commit is compared with its parent, under head's configuration. Evidence is judged as it stands at head."""
    if head == "HEAD" and repository.resolve(head) is None:
        raise EnforcerError("This repository has no commits yet.", "Commit your list, then audit again.")
    tip = repository.commit(head)
    now = run_check(repository, CheckOptions(exact_base=tip, head=tip, replay_elsewhere=True))
    walk = Walk(repository, now.config)
    needles = (*names.NEEDLES, ".md", AMENDMENTS_FOLDER)
    # Configured paths may have any name, so then every commit is read.
    patterns = [] if walk.versions.reader.patterns else [f":(icase)*{needle}*" for needle in needles]
    commits = log(repository, "--full-history", tip, paths=patterns)
    for number, commit in enumerate(commits, 1):
        walk.visit(commit)
        if progress:
            progress(number, len(commits))
    found = [*walk.findings, *(finding for report in now.contracts for finding in _unproven(report, walk))]
    order = {commit.id: number for number, commit in enumerate(commits)}
    graded = sorted(
        filter(None, map(now.config.grade, found)),
        key=lambda entry: (not entry.with_pass, order.get(entry.commit or "", len(order))),
    )
    shallow = "This clone is shallow, so older commits were not audited. Run `git fetch --unshallow` first."
    return replace(
        now,
        findings=tuple(graded),
        base=None,
        amendments=tuple(walk.checker.amendments),
        notices=(shallow,) if repository.is_shallow else (),
        history=tuple(walk.revisions),
    )
