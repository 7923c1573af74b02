"""What is wrong with the working tree, and which part of that is new."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from enforcer.check import CheckOptions, run_check
from enforcer.check.last_report import check_unless_unchanged
from enforcer.check.report import Report
from enforcer.contracts.names import companion_paths
from enforcer.core import paths as names
from enforcer.core.agents.model import Reply
from enforcer.core.catalogue import RULES
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.paths import TRACE_FOLDER
from enforcer.evidence.checks import own_check
from enforcer.evidence.receipts import current_tests
from enforcer.evidence.store import EvidenceStore, StoredReceipt
from enforcer.integrations.agents.memory import Memory
from enforcer.reporters.phrases import group
from enforcer.reporters.terminal import Pen, page
from enforcer.rules.gates.stage import is_about_a_run

_LONGEST_REPLY = 6000  # Claude Code cuts a hook's answer at 10,000 characters
COULD_NOT_CHECK = "could-not-check"
# The hooks cannot tell the agent's change from one that the person made meanwhile.
NOT_YOURS = "If you did not make this change, leave it and tell the person."


class TreeCheck(NamedTuple):
    errors: list[Finding]
    report: Report | None  # None where the check could not run

    @property
    def keys(self) -> list[str]:
        return [_key(finding) for finding in self.errors]

    def beyond(self, known: Iterable[str]) -> list[Finding]:
        """The errors that the `known` keys do not account for."""
        unused = Counter(known)
        new = []
        for finding in self.errors:
            unused[_key(finding)] -= 1
            if unused[_key(finding)] < 0:
                new.append(finding)
        return new


def _key(finding: Finding) -> str:
    """Identifies an error by its gate, file and criterion.

    The rule and the position are left out, since both change during a repair that takes several edits.
    """
    gate = RULES[finding.rule].gate if finding.rule in RULES else finding.rule
    label = finding.criterion or ""
    if label.startswith("#"):
        label = "#"
    return f"{gate} {finding.path} {label}"


def check_tree(repository: Repository, edits: Mapping[str, bytes | None] | None = None) -> TreeCheck:
    check = run_check if edits else check_unless_unchanged
    try:
        report = check(repository, CheckOptions(edits=edits or {}, replay_elsewhere=True, errors_only=True))
    except EnforcerError as error:
        return TreeCheck([Finding(COULD_NOT_CHECK, "", error.cause, error.remedy)], None)
    errors = [one for one in report.findings if one.severity == "error" and not is_about_a_run(one)]
    return TreeCheck(errors, report)


def refresh(repository: Repository, memory: Memory) -> TreeCheck:
    """Check the working tree, and remember the result with the files that it rests on."""
    damage = check_tree(repository)
    report = damage.report
    paths = {*names.FIXED_PATHS, *(finding.path for finding in damage.errors if finding.path)}
    test_files: set[str] = set()
    if report and report.snapshot:
        config = report.config
        store = EvidenceStore(report.snapshot, [entry.contract for entry in report.contracts])
        paths.update(_guarded_files(report, store), config.contracts.schemas.values())
        test_files = set(_files_of_locked_tests(report, store))
        memory.awaits_list = config.agents.require_list and not _has_live_list(report)
    else:
        paths.update(memory.watched)
        memory.awaits_list = False
    memory.watch(paths, test_files)
    memory.known = damage.keys
    return damage


def _has_live_list(report: Report) -> bool:
    """Whether an ISC list is unfinished or new on this branch, and so is about the work in hand."""
    return any(
        entry.contract.is_isc
        and entry.total
        and not entry.contract.draft
        and (entry.changed or entry.passing < entry.total)
        for entry in report.contracts
    )


def _receipts(report: Report, store: EvidenceStore) -> Iterator[StoredReceipt]:
    for entry in report.contracts:
        passes = (criterion for criterion in entry.contract.criteria if criterion.passing)
        yield from filter(None, (store.receipt(entry.contract, criterion) for criterion in passes))


def _files_of_locked_tests(report: Report, store: EvidenceStore) -> Iterator[str]:
    for receipt in filter(None, (stored.receipt for stored in _receipts(report, store))):
        yield from (test.path for test in receipt.tests)
        # A receipt keeps the paths that its tests had when they ran.
        if any(test.path not in store.snapshot for test in receipt.tests):
            yield from (test.path for test in current_tests(receipt, store.sources))


def _guarded_files(report: Report, store: EvidenceStore) -> Iterator[str]:
    snapshot = store.snapshot
    yield from filter(
        names.may_be_policy, snapshot.matching(names.WORKFLOW_FOLDER, names.VENDOR_FOLDER, *names.GIT_HOOKS)
    )
    yield from snapshot.under(TRACE_FOLDER)
    for entry in report.contracts:
        yield entry.path
        yield from companion_paths(entry.path, entry.dialect)
        yield from entry.contract.feature.files if entry.contract.feature else ()
        for proof in entry.proofs.values():
            yield from proof.artifacts
        for criterion in entry.contract.criteria:
            if verification := own_check(criterion, None):
                yield from (*verification.whole_files(store.sources), *dict(verification.selection.files))
    for path, receipt, _ in _receipts(report, store):
        yield path
        yield from (*receipt.locks, *receipt.logs) if receipt else ()


def report_damage(memory: Memory) -> Reply | None:
    known = memory.known
    with Repository.discover(memory.root) as repository:
        new = refresh(repository, memory).beyond(known)
    memory.save()
    if not new:
        return None
    opening = f"Enforcer: the contract is now damaged. Repair it before anything else. {NOT_YOURS}"
    return Reply("inform", describe(opening, new))


def describe(opening: str, errors: list[Finding]) -> str:
    pen = Pen()
    stopped = [pen(f"{one.message} {one.fix}") for one in errors if one.rule == COULD_NOT_CHECK]
    found = pen.findings(group([one for one in errors if one.rule != COULD_NOT_CHECK]))
    text = page([opening], [*stopped, *found])
    return (
        text if len(text) <= _LONGEST_REPLY else f"{text[:_LONGEST_REPLY]}…\n`enforcer check` lists the rest."
    )
