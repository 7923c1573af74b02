"""Who must review a change to the policy, according to CODEOWNERS."""

from collections.abc import Iterator

from enforcer.core import paths
from enforcer.core.git import Snapshot
from enforcer.core.globs import matcher
from enforcer.rules.policy.documents import read_text
from enforcer.rules.policy.guards import Guard


def codeowners_path(snapshot: Snapshot) -> str | None:
    return next((path for path in paths.CODEOWNERS_PATHS if path in snapshot), None)


def codeowner_guards(snapshot: Snapshot) -> Iterator[Guard]:
    path = codeowners_path(snapshot)
    if path is None:
        return
    rows = [words for line in read_text(snapshot, path).splitlines() if (words := line.split("#")[0].split())]
    # The owners of a repository that never singled Enforcer out are none of its business.
    deliberate = any("enforcer" in pattern.lower() for pattern, *_ in rows)
    guarded = (*paths.POLICY_FILES, f"{paths.WORKFLOW_FOLDER}enforcer.yml", paths.GITLAB_CI, path)
    for file in guarded:
        for pattern, *owners in reversed(rows):
            # GitHub skips a line with syntax that it does not support.
            if set(pattern).isdisjoint("![]\\") and matcher([pattern])(file):
                if owners:
                    duty = f"demands an owner's review of {'CODEOWNERS' if file == path else file}"
                    escapes = frozenset(f"{owner.lower()} may approve changes to it" for owner in owners)
                    yield Guard(path, duty, escapes, binding=deliberate and pattern != "*")
                break
