"""Where the addresses of the judge and the webhook may come from."""

from enforcer.config import CONFIG_PATH, Config, parse_config
from enforcer.git import Repository
from enforcer.git.bases import branch_point


def trusted_config(repository: Repository) -> Config:
    """The configuration where this branch began, so that the branch cannot choose who is contacted."""
    head = repository.resolve("HEAD")
    base = head and (branch_point(repository, head) or head)
    found = repository.find_object(f"{base}:{CONFIG_PATH}") if base else None
    return parse_config(found[1]) if found else Config()
