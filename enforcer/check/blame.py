"""What a commit is not to blame for: putting right an earlier cheat, and what a merge only brings in."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from enforcer.amendments.ledger import Ledger
from enforcer.check.comparison import compare, compare_sides, open_sides
from enforcer.check.findings import apply_rules, check_changes
from enforcer.check.options import CheckOptions
from enforcer.check.starting_point import adoption
from enforcer.contracts.history.comparison import Comparison, Lineage, Pair
from enforcer.contracts.history.versions import Versions
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Repository, Snapshot, bases
from enforcer.core.git.history import Commit, literal, log
from enforcer.core.git.repository import content_hash
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.paths import is_receipt
from enforcer.evidence.assessment import Assessment
from enforcer.evidence.proofs import Demands
from enforcer.rules.policy import changed_policy_files


def blamed_on_the_change(
    findings: list[Finding], comparison: Comparison, versions: Versions, options: CheckOptions
) -> list[Finding]:
    """Where the base is only what came before, less what the change merely undoes or a merge merely brings in."""
    if options.exact_base is not None or options.base is not None or options.head is not None:
        return findings
    findings = without_restorations(findings, comparison, versions, options)
    return _of_a_staged_merge(findings, comparison, options) if options.staged else findings


def without_restorations(
    findings: list[Finding], comparison: Comparison, versions: Versions, options: CheckOptions
) -> list[Finding]:
    """Drop the refusals of a change that only goes back to what was locked before an unapproved one."""
    tip = comparison.base.commit
    if tip is None:
        return findings
    restored = list(_returned_passes(findings, comparison, versions)) if options.precedes_a_commit else []
    if not comparison.commits:
        approvable = [finding for finding in findings if finding.changes]
        if suspects := [finding for finding in approvable if _is_a_refused_edit(finding, comparison)]:
            restored += _restored_locks(
                suspects, comparison, replace(options, exact_base=_anchor(comparison, tip))
            )
        if suspects := [finding for finding in approvable if finding.family == "policy"]:
            restored += _restored_policy(suspects, comparison, _anchor(comparison, tip))
    dropped = set(map(id, restored))
    return [finding for finding in findings if id(finding) not in dropped]


def _is_a_refused_edit(finding: Finding, comparison: Comparison) -> bool:
    """An edited test is mostly a warning, which is not worth a walk through the history."""
    if finding.family != "lock":
        return finding.family in ("edit", "deletion")
    graded = comparison.config.grade(finding)
    return graded is not None and graded.severity == "error"


def _returned_passes(
    findings: list[Finding], comparison: Comparison, versions: Versions
) -> Iterator[Finding]:
    """A passing entry that is put back as it last stood is not a new pass."""
    for lineage in comparison.lineages:
        contract = lineage.last
        new = {head.terms: head for held, head in lineage.pairs if not held and head and head.passing}
        for terms in lineage.base.terms if lineage.base and new else ():
            new.pop(terms, None)  # A copy of an entry is not its return.
        returned = set()
        for version in versions.earlier(contract.path, comparison.base.commit) if new else ():
            for entry in version.criteria if version.key == contract.key else ():
                if (head := new.pop(entry.terms, None)) and entry.passing and not version.draft:
                    returned.add((contract.path, head.line, head.label))
            if not new:
                break
        yield from (
            found
            for found in (findings if returned else ())
            if (found.path, found.line, found.criterion) in returned and found.family in ("pass", "remark")
        )


def _restored_locks(suspects: list[Finding], comparison: Comparison, options: CheckOptions) -> list[Finding]:
    """Those that a check of the whole history no longer finds."""
    repository = comparison.repository
    if options.exact_base == comparison.base.commit:
        return []
    both, commits = open_sides(repository, options)
    # Only the history shows whether a test came before the check that selects it, and so is locked.
    if not (any(map(_is_about_a_test, suspects)) or _was_edited({found.path for found in suspects}, commits)):
        return []
    ledger = Ledger(both.base, both.head, signers=comparison.base)
    history, _ = compare_sides(repository, both, commits, comparison.config, ledger, options)
    refused, _ = check_changes(history, ledger, Assessment(history, ledger, Demands()).locks)
    standing = {_place(finding) for finding in refused if finding.changes and finding.family != "remark"}
    # To the history, a test that was moved and then weakened is gone, and so is in another place.
    bereft = {one.criterion for one in refused if _is_about_a_test(one) and one.changes[0].after is None}
    return [
        found
        for found in suspects
        if _place(found) not in standing and _goes_back(found, comparison, history)
        if not (_is_about_a_test(found) and found.criterion in bereft)
    ]


def _restored_policy(suspects: list[Finding], comparison: Comparison, anchor: str) -> list[Finding]:
    """Those whose settings the history refuses as HEAD has them, and accepts as head has them."""
    from enforcer.rules.policy.changes import loosenings

    repository, paths = comparison.repository, changed_policy_files(comparison)
    if not anchor or not paths:
        return []

    def refused(start: Snapshot, side: Snapshot) -> list[Change]:
        # Amendments since the start count, so undoing what a person approved is no restoration.
        ledger = Ledger(start, comparison.base, signers=comparison.base)
        return [one.change for one in loosenings(start, side, paths) if not ledger.covers([one.change])]

    later = log(repository, f"{anchor}..HEAD", paths=list(map(literal, paths)))
    pending = {change for finding in suspects for change in finding.changes}
    restored: set[Change] = set()
    for commit in (anchor, *(commit.id for commit in later)):
        start = commit_snapshot(repository, commit)
        with suppress(EnforcerError):
            was, still = refused(start, comparison.base), refused(start, comparison.head)
            mended = _settings(was) - _settings(still)
            restored |= {change for change in pending if _settings([change]) & mended}
            # A setting is held to its first value, which it may have been given after this commit.
            unset = {change[:3] for change in was if change.before is None}
            pending = {change for change in pending - restored if change[:3] in unset}
        if not pending:
            break
    return [finding for finding in suspects if restored.issuperset(finding.changes)]


def _settings(changes: list[Change]) -> set[tuple[str, ...]]:
    """Each file, and each setting in it."""
    return {place for change in changes for place in ((change.contract,), (change.contract, change.subject))}


def _anchor(comparison: Comparison, tip: str) -> str:
    """Where the locked wording is taken from: the branch point, else since Enforcer was set up, else all history."""
    repository = comparison.repository
    try:
        if point := bases.branch_point(repository, tip):
            return point
    except EnforcerError:
        return tip
    return adoption(repository, tip) or ""


def _was_edited(paths: set[str], commits: list[Commit]) -> bool:
    return any(
        any(change.before) and (path in paths or is_receipt(path))
        for commit in commits
        for path, change in commit.files.items()
    )


def _is_about_a_test(finding: Finding) -> bool:
    return any(change.aspect == "test" for change in finding.changes)


def _is_about_a_file(finding: Finding) -> bool:
    return finding.original is not None or finding.path.endswith(".trace")


def _place(finding: Finding) -> Hashable:
    """Its line in head, which both comparisons share. Ids and positions depend on the base."""
    if _is_about_a_test(finding):
        return finding.path, finding.line, finding.rule
    if _is_about_a_file(finding):
        return finding.path
    return finding.path, "deletions" if finding.rule == "criterion-deleted" else finding.line


def _goes_back(finding: Finding, change: Comparison, history: Comparison) -> bool:
    """Requires a match in the older version, since tracking can lose an entry."""
    path = finding.path
    if _is_about_a_test(finding):
        return all(
            held for _, (held, head) in _all_pairs(history) if head and head.label == finding.criterion
        )
    if finding.original:
        return _was_committed_before(path, history)
    unknown = {head.line for _, (held, head) in _pairs(history, path) if head and not held}
    if finding.rule != "criterion-deleted":
        return finding.line not in unknown
    # An entry may go only as the one that it displaced comes back.
    return any(
        head and head.line not in unknown and not (held and held.origin is lineage.base)
        for lineage, (held, head) in _pairs(change, path)
    )


def _was_committed_before(path: str, history: Comparison) -> bool:
    content = history.head.read(path)
    blobs = {blob for commit in history.commits if path in commit.files for blob in commit.files[path].before}
    earlier = (content_hash(history.repository.read_object(blob)) for blob in blobs if blob)
    return content is not None and content_hash(content) in earlier


def _pairs(comparison: Comparison, path: str) -> Iterator[tuple[Lineage, Pair]]:
    for lineage in comparison.lineages:
        if lineage.live and lineage.last.path == path:
            yield from ((lineage, pair) for pair in lineage.pairs)


def _all_pairs(comparison: Comparison) -> Iterator[tuple[Lineage, Pair]]:
    return (each for contract in comparison.contracts for each in _pairs(comparison, contract.path))


def _identity(finding: Finding) -> Hashable:
    """The same in two comparisons of the same edit, though lines and positions differ."""
    outcomes = tuple((change.aspect, change.after or change.before) for change in finding.changes)
    label = finding.criterion or ""
    return finding.rule, finding.path, outcomes or (finding.message if label.startswith("#") else label)


def blamed_on_a_merge(
    repository: Repository,
    parents: Sequence[str],
    against: Callable[[str], Iterable[Finding]],
    between: Callable[[str | None, str], Iterable[Finding]],
) -> list[Finding]:
    """`against` checks the merge's result against one parent, and `between` one commit against an earlier."""
    blamed: list[Finding] = []
    for parent in parents:
        known = set(map(_identity, blamed))
        for other in (other for other in parents if other != parent):
            known.update(map(_identity, between(repository.merge_base(parent, other), other)))
        blamed += [finding for finding in against(parent) if _identity(finding) not in known]
    return blamed


def _of_a_staged_merge(
    findings: list[Finding], comparison: Comparison, options: CheckOptions
) -> list[Finding]:
    repository, ours = comparison.repository, comparison.base.commit
    others = bases.merging(repository)
    if not others or ours is None:
        return findings

    def found_with(options: CheckOptions) -> list[Finding]:
        return apply_rules(*compare(repository, options)[:2], options).findings

    def against(parent: str) -> list[Finding]:
        if parent == ours:
            return findings
        # Evidence was checked against HEAD. Another parent adds only what it locked.
        found = found_with(replace(options, exact_base=parent, replay="none"))
        return [finding for finding in found if finding.changes and finding.family != "remark"]

    def between(fork: str | None, tip: str) -> list[Finding]:
        # Strictly, so that amendments hide nothing of what that side changed.
        return found_with(CheckOptions(exact_base=fork or "", head=tip, strict_approval=True))

    return blamed_on_a_merge(repository, (ours, *others), against, between)
