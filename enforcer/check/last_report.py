"""Spares `next`, `status` and the agent hooks a second check of a repository in which nothing has changed."""

from dataclasses import replace

from enforcer.check import CheckOptions, Report, run_check
from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git import Repository, Snapshot, bases
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.paths import TRACE_FOLDER, state_folder
from enforcer.core.text import text_hash
from enforcer.rules.gates.stage import has_judge
from enforcer.rules.wording.files import check_untracked


def check_unless_unchanged(repository: Repository, options: CheckOptions) -> Report:
    """For the working tree, with no replay. An error, or the verdict of `done`, is always worked out afresh."""
    head = working_snapshot(repository)
    slot, state = text_hash(repr(options))[:16], _state(head)
    last: Report | None = repository.derived.last(slot, state)
    if last and not _has_outside_inputs(last, head):
        return replace(last, snapshot=head)
    report = run_check(repository, options)
    # The state is taken again, since an agent may have been writing meanwhile.
    if report.ok and not report.was_done_run and report.snapshot and _state(report.snapshot) == state:
        repository.derived.keep_last(slot, state, replace(report, snapshot=None))
    return report


def _state(head: Snapshot) -> str:
    """The files, the refs that choose the base, and the replays that are remembered."""
    repository = head.repository
    refs = repository.ask("for-each-ref", "--format=%(HEAD) %(refname) %(objectname) %(symref) %(upstream)")
    replays = (state_folder(repository.git_dir) / name for name in ("done.json", "support.json"))
    times = [file.stat().st_mtime_ns if file.exists() else None for file in replays]
    history = refs, repository.resolve("HEAD"), bases.merging(repository), repository.is_shallow
    return text_hash(repr((head.fingerprint, history, times)))


def _has_outside_inputs(report: Report, head: Snapshot) -> bool:
    """Whether its verdict may rest on more than that state: a judge, a run's record, or a list that git ignores."""
    unchanged = Comparison(head.repository, head, head, frozenset(), report.config, (), ())
    return bool(
        has_judge(report.config)
        or head.under(TRACE_FOLDER)
        or any(found.rule == "contract-untracked" for found in report.findings)
        or any(check_untracked(unchanged, ContractReader(report.config)))
    )
