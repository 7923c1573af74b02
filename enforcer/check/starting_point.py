"""Where the history that Enforcer answers for begins."""

from posixpath import basename

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.discovery import find_contracts
from enforcer.core.config import Config
from enforcer.core.findings import Change
from enforcer.core.git import Repository
from enforcer.core.git.history import Commit, literal, log
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.paths import CONFIG_PATH


def adoption(repository: Repository, tip: str) -> str | None:
    """The commit that added the policy. Adding it again starts afresh only if a person agreed to its removal."""
    start, removal = None, None
    for commit in log(repository, "--no-renames", "--diff-filter=AD", tip, paths=[literal(CONFIG_PATH)]):
        if repository.find_object(f"{commit.id}:{CONFIG_PATH}"):
            if removal and _was_approved(repository, removal, commit.id):
                start = None
            # The oldest commit of a shallow clone seems to add every file.
            start = start or (commit.id if commit.parents or not repository.is_shallow else None)
            removal = None
        else:
            removal = commit
    return None if removal and _was_approved(repository, removal, tip) else start


def _was_approved(repository: Repository, removal: Commit, until: str) -> bool:
    before, after = (commit_snapshot(repository, commit) for commit in (removal.parents[0], until))
    return Ledger(before, after).covers([Change(CONFIG_PATH, "policy", "file", "present", None)])


def first_list(repository: Repository, tip: str) -> str | None:
    """The oldest commit that holds one of today's lists, under its name in any folder."""
    paths = [contract.path for contract in find_contracts(commit_snapshot(repository, tip), Config())]
    if not paths or repository.is_shallow:
        return None
    names = {basename(path) for path in paths if not path.endswith(".md")}
    specs = [*map(literal, paths), *(f":(glob)**/{name}" for name in names)]
    added = log(repository, "--no-renames", "--diff-filter=A", tip, paths=specs)
    return added[0].id if added else None
