"""Which of a spec tool's features is in hand. The others were inherited, and must not nag."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress

from enforcer.contracts.model import Contract
from enforcer.core.git import Repository


def _named_by_spec_kit(repository: Repository) -> str | None:
    """It is read from disk, since many projects have git ignore it."""
    name = os.environ.get("SPECIFY_FEATURE_DIRECTORY") or os.environ.get("SPECIFY_FEATURE")
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        name = (
            name or json.loads((repository.root / ".specify/feature.json").read_bytes())["feature_directory"]
        )
    return name.replace("\\", "/").rstrip("/").rpartition("/")[2] if isinstance(name, str) else None


def _number(name: str) -> str | None:
    found = re.match(r"\d{8}-\d{6}|\d{3,}(?=-)", name)
    return found[0] if found else None


def named(repository: Repository, contracts: Sequence[Contract]) -> list[Contract]:
    """Those that the branch names, by `branchName` or as a feature's folder; else those that the tool names.

    Naming a feature sets the other features aside, and no other list.
    """
    branch = repository.branch or ""
    if lists := [contract for contract in contracts if branch and contract.branch == branch]:
        return lists
    names = {contract: contract.feature.name for contract in contracts if contract.feature}
    last = branch.rpartition("/")[2]
    tool = _named_by_spec_kit(repository) if names else None
    for is_named in (
        lambda name: name == last,
        lambda name: _number(last) and _number(name) == _number(last),
        lambda name: name == tool,
    ):
        if found := [contract for contract, name in names.items() if is_named(name)]:
            return [contract for contract in contracts if contract in found or not contract.feature]
    return []
