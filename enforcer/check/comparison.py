"""From options to a comparison: opens both sides, walks the range, and follows each contract."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from posixpath import dirname

from enforcer.amendments.ledger import Ledger
from enforcer.artifacts import kind_of
from enforcer.check.configuration import governing_config, recent_base, since_approved_policy
from enforcer.check.options import CheckOptions
from enforcer.check.starting_point import adoption, first_list
from enforcer.contracts.discovery import feature_paths, markdown_with_isc, named_paths
from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.history.status_commits import without_status_changes
from enforcer.contracts.history.tracker import Tracker
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.identity import contract_folder
from enforcer.contracts.names import arrived_archived, is_of_a_feature, planned_by
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository, bases, snapshot
from enforcer.core.git.history import Commit, log
from enforcer.core.git.snapshot import Sides
from enforcer.core.paths import CONFIG_PATH, EVIDENCE_FOLDER, is_receipt
from enforcer.core.progress import tracked
from enforcer.evidence.inventory import TEST_CODE, Inventory
from enforcer.source.languages import may_hold_tests

# Which features a change could harm. A repository may have hundreds, and a hook cannot read them all.


def features_at_stake(features: list[str], both: Sides, touched: Iterable[str]) -> list[str]:
    """Those whose tasks or evidence changed, or whose receipts name a changed file, such as a locked test."""
    others = [path for path in both.changed if path in both.base and not is_of_a_feature(path)]
    if not features or any(map(_is_placed_evidence, others)):
        return features
    planned = {spec for path in touched for spec in planned_by(path, both.head)}
    folders = {
        "/".join(path.split("/")[:3]) + "/" for path in (*both.changed, *_receipts_naming(both, others))
    }
    # A standing spec keeps the receipts of archived changes, whose folders are no feature's.
    unowned = folders.difference(map(contract_folder, features))
    may_stand = any(folder.startswith(EVIDENCE_FOLDER) and "openspec" in folder for folder in unowned)
    return [
        path
        for path in features
        if path in planned or contract_folder(path) in folders or (may_stand and "openspec/specs/" in path)
    ]


def _is_placed_evidence(path: str) -> bool:
    """Whose it is shows only in the requirements themselves."""
    is_placed = any(folder in path.lower() for folder in ("evidence/", "verification/"))
    return is_placed and bool(kind_of(path)) and not path.startswith(EVIDENCE_FOLDER)


def _receipts_naming(both: Sides, paths: list[str]) -> list[str]:
    repository, commit = both.base.repository, both.base.commit
    if not (commit and paths and repository.find_object(f"{commit}:{EVIDENCE_FOLDER}")):
        return []
    # A receipt keeps the path that a test had when it ran, so one that has moved is known by its digest.
    digests = (test.digest for test in Inventory(both.base).tests(filter(may_hold_tests, paths)))
    patterns = "\n".join((*paths, *digests)).encode(errors="surrogateescape")
    found = repository.ask(
        "grep", "-lzF", "-f", "-", commit, "--", f"{EVIDENCE_FOLDER}*.json", stdin=patterns
    )
    return [name.partition(":")[2] for name in (found or "").split("\0")]


def _base(repository: Repository, options: CheckOptions, tip: str | None, merged: list[str]) -> str | None:
    if options.exact_base is not None:
        return repository.commit(options.exact_base) if options.exact_base else None
    if options.base is not None:
        return bases.merge_base(repository, options.base, tip, *merged)
    if options.staged or tip is None:
        return tip
    if options.whole_history and (start := _start(repository, tip, merged)):
        return start
    if options.needs_base and bases.default_branch(repository) is None:
        raise _no_base("This checkout has no default branch")
    if point := bases.branch_point(repository, tip, *merged):
        return point
    if options.needs_base and not bases.has_trunk(repository, tip):
        raise _no_base("This checkout has no history in common with the default branch")
    if options.head is None:
        # An agent's next step is tried against HEAD, which must be quick.
        return tip if options.precedes_a_commit else adoption(repository, tip) or tip
    raise EnforcerError(
        f"There is no default branch or upstream to compare {options.head} with.",
        "Name the base with --base REF.",
    )


def _start(repository: Repository, tip: str, merged: list[str]) -> str | None:
    if start := adoption(repository, tip):
        return start
    start, point = first_list(repository, tip), bases.branch_point(repository, tip, *merged)
    # A list that the branch deleted is not among today's.
    return repository.merge_base(start, point) if start and point else start


def with_the_base_named(
    findings: list[Finding], comparison: Comparison, options: CheckOptions
) -> list[Finding]:
    """Where a plain `enforcer check` would look at less, a fix that names it says how to see the same."""
    repository, base = comparison.repository, comparison.base.commit
    is_plain = not (options.whole_history or options.base) or options.head
    if is_plain or base is None or not any(found.severity == "error" for found in findings):
        return findings
    with suppress(EnforcerError):
        if base == _base(repository, CheckOptions(), repository.resolve("HEAD"), bases.merging(repository)):
            return findings
    has_policy = options.base or CONFIG_PATH in comparison.base or CONFIG_PATH in comparison.head
    accept = (
        " Or a person can accept the history as it stands: run `enforcer init`, and commit what it writes."
    )

    def named(found: Finding) -> Finding:
        fix = re.sub(r"`(enforcer check[^`]*)`", rf"`\1 --base {base[:12]}`", found.fix)
        is_history = found.severity == "error" and found.rule != "done-too-early"
        return replace(found, fix=fix + accept if is_history and not has_policy else fix)

    return list(map(named, findings))


def _no_base(problem: str) -> EnforcerError:
    return EnforcerError(
        f"{problem}, so there is no base to compare it with.",
        "Fetch the branch that this work will merge into, and name it. For main: "
        "`git fetch --depth=2147483647 origin +main:refs/remotes/origin/main`, then add `--base origin/main`.",
    )


def notices_about_base(comparison: Comparison, options: CheckOptions) -> list[str]:
    """Says so where no commit was compared, and the user might think otherwise."""
    repository, base = comparison.repository, comparison.base.commit
    is_chosen = options.exact_base is not None or options.staged or options.head or options.edits
    if is_chosen or comparison.commits or base is None:
        return []
    if options.needs_base:
        return ["The base already holds this commit, so nothing but the working tree was compared."]
    if options.base is not None or bases.has_trunk(repository, base):
        return []
    return [
        "No base was found, so nothing but the working tree was compared, with HEAD. "
        "To check the commits too, name the branch that they left: --base REF."
    ]


def open_sides(repository: Repository, options: CheckOptions) -> tuple[Sides, list[Commit]]:
    tip = repository.commit(options.head) if options.head else repository.resolve("HEAD")
    # In the middle of a merge, the working tree is judged as the commit that it is about to become.
    is_working_tree = not options.head and not options.staged and options.exact_base is None
    merged = bases.merging(repository) if is_working_tree else []
    base = _base(repository, options, tip, merged)
    if options.head and tip:
        both = snapshot.against_commit(repository, base, tip)
    elif options.staged:
        both = snapshot.against_index(repository, base)
    else:
        both = snapshot.against_working_tree(repository, base)
    if options.edits:
        both = Sides(both.base, both.head.with_edits(options.edits), both.changed.union(options.edits))
    commits: dict[str, Commit] = {}
    before = [f"^{base}"] if base else []
    for head in (*options.earlier_heads, tip, *merged):
        if head and head != base:
            commits |= {commit.id: commit for commit in log(repository, head, *before)}
    return both, list(commits.values())


def _candidates(
    both: Sides, commits: Sequence[Commit], versions: Versions, options: CheckOptions
) -> list[str]:
    reader = versions.reader
    named = named_paths(both.head, reader)
    paths = named.union(both.changed, *(commit.files for commit in commits))
    is_narrow = (options.staged or bool(options.edits)) and not options.thorough and options.replay != "all"
    features = feature_paths(both.head) if reader.reads_features else []
    if reader.reads_features:
        named.update(filter(is_of_a_feature, both.changed))
        paths.update(features_at_stake(features, both, paths) if is_narrow else features)
    # Reading every Markdown file is slow, so a commit's check does it only if an untouched list could suffer.
    if options.thorough or not options.staged or any(_may_prove(path, both) for path in both.changed - named):
        paths.update(markdown_with_isc(both.head, outside=set(map(dirname, features)) if is_narrow else ()))
    return sorted(filter(reader.dialect, paths))


def _may_prove(path: str, both: Sides) -> bool:
    """Whether a list may rely on this file of the base: as its evidence, or as its test."""
    return path in both.base and (
        is_receipt(path) or bool(kind_of(path)) or Inventory(both.base).role(path) in TEST_CODE
    )


def compare_sides(
    repository: Repository,
    both: Sides,
    commits: Sequence[Commit],
    config: Config,
    ledger: Ledger,
    options: CheckOptions,
) -> tuple[Comparison, Versions]:
    touched = both.changed.union(*(commit.files for commit in commits))
    versions = Versions(repository, config, arrived_archived(touched, both.base, both.head))
    paths = _candidates(both, commits, versions, options)
    tracker = Tracker(versions, both, ledger.covers, ledger.was_amended)
    with versions.remembering_entries(config):
        tracker.start(paths)
        for commit in tracked(
            "Reading commits", without_status_changes(commits, versions, config), len(commits)
        ):
            tracker.step(commit)
        lineages = tracker.finish(paths)
    unreadable = tuple(tracker.unreadable.items())
    comparison = Comparison(
        repository, *both, config, tuple(commits), tuple(lineages), options.staged, unreadable
    )
    return comparison, versions


def compare(repository: Repository, options: CheckOptions) -> tuple[Comparison, Ledger, Versions]:
    both, commits = open_sides(repository, options)
    is_local = options.exact_base is None and not (options.head or options.staged)
    recent = recent_base(both) if is_local and commits else both.base
    # A key that was enrolled since the base has signed amendments since. CI takes none on trust.
    signers = both.base if options.strict_approval else recent
    ledger = Ledger(both.base, both.head, options.strict_approval, options.reviewer, signers)
    config = governing_config(since_approved_policy(both, recent, ledger), ledger, options.is_base_trusted)
    comparison, versions = compare_sides(repository, both, commits, config, ledger, options)
    return comparison, ledger, versions
