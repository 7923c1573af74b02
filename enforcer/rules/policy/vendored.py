"""The copy of Enforcer that a repository holds for CI: changes to it, and the lines that take it from the base."""

import hashlib
import json
from collections.abc import Iterator, Sequence

from enforcer.core.findings import Finding
from enforcer.core.git import Snapshot
from enforcer.core.git.history import Commit
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.paths import VENDOR_FOLDER, is_vendored
from enforcer.rules.policy.guards import Loosening, loosening

FOLDER = VENDOR_FOLDER[:-1]
ACTION = f"./{FOLDER}"
# A change must not edit its own judge. Only the change that first brings the copy runs its own.
GITHUB_SCRIPT = (
    f"if git rev-parse -q --verify HEAD^:{FOLDER}; then",
    f"  git restore --source=HEAD^ --staged --worktree {FOLDER}",
    "fi",
)
GITLAB_SCRIPT = (
    'git fetch -q origin "$CI_DEFAULT_BRANCH"',
    f"copy=$(git rev-parse -q --verify FETCH_HEAD:{FOLDER} || echo HEAD:{FOLDER})",
    'git archive --prefix=enforcer/ "$copy" | tar -x -C "$home"',
)
RUNS_ITS_OWN = f"it can run the branch's own {FOLDER}"


def _has_copy(snapshot: Snapshot) -> bool:
    return any(path.endswith(".whl") for path in snapshot.under(VENDOR_FOLDER))


def locked_copy(base: Snapshot, commits: Sequence[Commit]) -> Snapshot:
    """The base or, where that has no copy, the commit of the branch that brought one."""
    if _has_copy(base):
        return base
    changing = (commit.id for commit in commits if any(map(is_vendored, commit.files)))
    return next(filter(_has_copy, (commit_snapshot(base.repository, one) for one in changing)), base)


def vendored_loosenings(before: Snapshot, after: Snapshot) -> Iterator[Loosening]:
    """Nothing here can tell an upgrade from a gutted copy, so a person must. They approve it whole."""
    if _has_copy(before) and (old := _identity(before)) != (new := _identity(after)):
        message = f"the copy of Enforcer that CI runs was {'changed' if new else 'removed'}"
        yield loosening(FOLDER, "copy", old, new, message)


def vendored_findings(rule: str, before: Snapshot, after: Snapshot) -> Iterator[Finding]:
    """One for each file, since that is what `--fix` restores and `amend` stages."""
    old, new = _files(before), _files(after)
    for found in vendored_loosenings(before, after):
        for path in sorted(path for path in old | new if old.get(path) != new.get(path)):
            yield Finding(
                rule,
                path,
                f"The policy was loosened: {found.message}.",
                f"{'Restore' if path in old else 'Delete'} this file. Only a person upgrades or removes that "
                "copy, with `enforcer init` and then `enforcer amend`.",
                changes=(found.change,),
                original=before.blob_id(path),
            )


def _files(snapshot: Snapshot) -> dict[str, tuple[str | None, bool]]:
    paths = filter(is_vendored, snapshot.matching(VENDOR_FOLDER))
    return {path: (snapshot.blob_id(path), snapshot.is_link(path)) for path in paths}


def _identity(snapshot: Snapshot) -> str | None:
    """Amendments store it: the wheel's name for the reader, and a digest of every file."""
    files = _files(snapshot)
    wheels = [path.removeprefix(VENDOR_FOLDER) for path in files if path.endswith(".whl")]
    digest = hashlib.sha256(json.dumps(files).encode()).hexdigest()
    return f"{', '.join(wheels) or 'no wheel'}, in files {digest}" if files else None
