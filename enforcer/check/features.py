"""Which features a change could harm. A repository may have hundreds, and a hook cannot read them all."""

from collections.abc import Iterable

from enforcer.artifacts import kind_of
from enforcer.contracts.identity import contract_folder
from enforcer.contracts.names import is_of_a_feature
from enforcer.contracts.spec_paths import planned_by
from enforcer.core.git.sides import Sides
from enforcer.core.paths import EVIDENCE_FOLDER


def features_at_stake(features: list[str], both: Sides, touched: Iterable[str]) -> list[str]:
    """Those whose tasks or evidence changed, or whose receipts name a changed file, such as a locked test."""
    others = [path for path in both.changed if path in both.base and not is_of_a_feature(path)]
    if not features or any(map(_is_placed_evidence, others)):
        return features
    planned = {spec for path in touched for spec in planned_by(path, both.head)}
    folders = {
        "/".join(path.split("/")[:3]) + "/" for path in (*both.changed, *_receipts_naming(both, others))
    }
    return [path for path in features if path in planned or contract_folder(path) in folders]


def _is_placed_evidence(path: str) -> bool:
    """Whose it is shows only in the requirements themselves."""
    is_placed = any(folder in path.lower() for folder in ("evidence/", "verification/"))
    return is_placed and bool(kind_of(path)) and not path.startswith(EVIDENCE_FOLDER)


def _receipts_naming(both: Sides, paths: list[str]) -> list[str]:
    repository, commit = both.base.repository, both.base.commit
    if not (commit and paths and repository.find_object(f"{commit}:{EVIDENCE_FOLDER}")):
        return []
    patterns = "\n".join(paths).encode(errors="surrogateescape")
    found = repository.ask(
        "grep", "-lzF", "-f", "-", commit, "--", f"{EVIDENCE_FOLDER}*.json", stdin=patterns
    )
    return [name.partition(":")[2] for name in (found or "").split("\0")]
