"""From options to a comparison: open both sides, walk the range, and follow each contract."""

from collections.abc import Sequence

from enforcer.check.options import CheckOptions
from enforcer.contracts.discovery import markdown_with_isc, named_paths
from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.history.hindsight import with_restored_passes
from enforcer.contracts.history.tracking import Tracker
from enforcer.contracts.history.versions import Versions
from enforcer.core.config import Config, load_config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository, bases, sides
from enforcer.core.git.history import Commit, log
from enforcer.core.git.sides import Sides
from enforcer.core.paths import CONFIG_PATH, EVIDENCE_FOLDER
from enforcer.core.text import slug
from enforcer.rules.amendments.ledger import Ledger


def _base(repository: Repository, options: CheckOptions, tip: str | None, merged: list[str]) -> str | None:
    if options.exact_base is not None:
        return repository.commit(options.exact_base) if options.exact_base else None
    if options.base is not None:
        return bases.merge_base(repository, options.base, tip, *merged)
    if options.staged or tip is None:
        return tip
    if point := bases.branch_point(repository, tip, *merged):
        return point
    if options.head is None:
        return tip
    raise EnforcerError(
        f"There is no default branch or upstream to compare {options.head} with.",
        "Name the base with --base REF.",
    )


def open_sides(repository: Repository, options: CheckOptions) -> tuple[Sides, list[Commit]]:
    tip = repository.commit(options.head) if options.head else repository.resolve("HEAD")
    # In the middle of a merge, the working tree is judged as the commit that it is about to become.
    is_working_tree = not options.head and not options.staged and options.exact_base is None
    merged = bases.merging(repository) if is_working_tree else []
    base = _base(repository, options, tip, merged)
    if options.head and tip:
        both = sides.against_commit(repository, base, tip)
    elif options.staged:
        both = sides.against_index(repository, base)
    else:
        both = sides.against_working_tree(repository, base)
    if options.edits:
        both = Sides(both.base, both.head.with_edits(options.edits), both.changed.union(options.edits))
    commits: dict[str, Commit] = {}
    before = [f"^{base}"] if base else []
    for head in (*options.earlier_heads, tip, *merged):
        if head and head != base:
            commits |= {commit.id: commit for commit in log(repository, head, *before)}
    return both, list(commits.values())


def _candidates(both: Sides, commits: Sequence[Commit], versions: Versions, thorough: bool) -> list[str]:
    reader = versions.reader
    paths = (
        named_paths(both.head, reader) | both.changed | {path for commit in commits for path in commit.files}
    )
    if thorough:
        paths.update(markdown_with_isc(both.head))
    else:
        # An ISC file under any name is found by its receipts, so that their locks hold while it is untouched.
        folders = {path.split("/")[2] for path in both.base.under(EVIDENCE_FOLDER)}
        folders = {folder for folder in folders if ".json" not in folder and ".yaml" not in folder}
        paths.update(path for path in (both.head.matching(".md") if folders else ()) if slug(path) in folders)
    return sorted(filter(reader.dialect, paths))


def compare_sides(
    repository: Repository,
    both: Sides,
    commits: Sequence[Commit],
    config: Config,
    ledger: Ledger,
    options: CheckOptions,
) -> tuple[Comparison, Versions]:
    versions = Versions(repository, config)
    paths = _candidates(both, commits, versions, options.thorough)
    tracker = Tracker(versions, both, ledger.covers)
    tracker.start(paths)
    for commit in commits:
        tracker.step(commit)
    lineages = tracker.finish(paths)
    if options.precedes_a_commit:
        lineages = [with_restored_passes(lineage, versions, both.base.commit) for lineage in lineages]
    unreadable = tuple(tracker.unreadable.items())
    comparison = Comparison(
        repository, *both, config, tuple(commits), tuple(lineages), options.staged, unreadable
    )
    return comparison, versions


def compare(repository: Repository, options: CheckOptions) -> tuple[Comparison, Ledger, Versions]:
    both, commits = open_sides(repository, options)
    ledger = Ledger(both.base, both.head, options.strict_approval, options.reviewer)
    comparison, versions = compare_sides(repository, both, commits, _base_config(both), ledger, options)
    return comparison, ledger, versions


def _base_config(both: Sides) -> Config:
    try:
        return load_config(both.base)
    except EnforcerError:
        # A broken file in the base must not block the change that mends it. The defaults judge that change.
        if both.base.blob_id(CONFIG_PATH) == both.head.blob_id(CONFIG_PATH):
            raise
        load_config(both.head)
        return Config()
