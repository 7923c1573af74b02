"""Where the addresses of the judge and the webhook may come from."""

from enforcer.core.config import Config, parse_config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.bases import branch_point, default_branch
from enforcer.core.paths import CONFIG_PATH


def trusted_config(repository: Repository) -> Config:
    """The configuration where this branch began, so that the branch cannot choose who is contacted."""
    base = _trusted_commit(repository)
    found = repository.find_object(f"{base}:{CONFIG_PATH}") if base else None
    return parse_config(found[1]) if found else Config()


def _trusted_commit(repository: Repository) -> str | None:
    head, default = repository.resolve("HEAD"), default_branch(repository)
    if default is None:
        # CI often clones one branch alone, and then nothing shows what the base had.
        return None if repository.ask("remote") else head
    if head is None or default == f"refs/heads/{repository.branch}":
        return head
    try:
        return branch_point(repository, head)
    except EnforcerError:
        return None
