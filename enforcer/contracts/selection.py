"""Which contract, which feature and which criterion a command is about.

A name says which list comes first. It never sets aside one that is unfinished, unless that is another
branch's list, or a spec tool's feature that was inherited.
"""

import json
import os
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from enforcer.contracts.discovery import ContractReader, find_contracts, named_paths
from enforcer.contracts.history.succession import is_finished
from enforcer.contracts.links import unread_links
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.names import is_plan, openspec_place
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository, Snapshot, bases
from enforcer.core.git.history import literal
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.text import listed, shell_word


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
    """The lists whose `branchName` is the branch, and the features that the branch or else a tool names."""
    branch = repository.branch or ""
    lists = [contract for contract in contracts if branch and contract.branch == branch]
    names = {contract: contract.feature.name for contract in contracts if contract.feature}
    last = branch.rpartition("/")[2]
    tool = _named_by_spec_kit(repository) if names and not lists else None
    for is_named in (
        lambda name: name == last,
        lambda name: _number(last) and _number(name) == _number(last),
        lambda name: name == tool,
    ):
        if found := [contract for contract, name in names.items() if is_named(name)]:
            return [*lists, *found]
    return lists


def is_set_aside(contract: Contract, current: Sequence[Contract]) -> bool:
    """Whether a plain list gives way to a list that names the branch. `current` are the named ones."""
    if contract in current or not any(each.branch for each in current):
        return False
    return bool(contract.branch) or is_finished(contract)


def inherited(snapshot: Snapshot, features: Sequence[Contract]) -> list[Contract]:
    """The features that are as the branch found them, when it left the default branch."""
    repository = snapshot.repository
    default = bases.default_branch(repository) if features else None
    if default is None or default.endswith(f"/{repository.branch}"):
        return []
    fork = repository.merge_base(default, snapshot.commit or "HEAD")
    if fork is None:
        return []
    before = commit_snapshot(repository, fork)
    return [
        contract
        for contract in features
        if all(before.blob_id(path) == snapshot.blob_id(path) for path in _files_of(contract))
    ]


def _files_of(contract: Contract) -> tuple[str, ...]:
    return (contract.path, *(contract.feature.files if contract.feature else ()))


def locate(snapshot: Snapshot, typed: str) -> str | None:
    """The repository path of a file named relative to the current folder, else to the root."""
    root = snapshot.repository.root.resolve()
    for file in (Path(typed).resolve(), (root / typed).resolve()):
        if file.is_relative_to(root) and (path := file.relative_to(root).as_posix()) in snapshot:
            return path
    return None


def _in_a_folder(snapshot: Snapshot, config: Config, typed: str) -> list[Contract]:
    """The feature that has this folder, or these tasks."""
    root = snapshot.repository.root.resolve()
    places = {Path(typed).resolve(), (root / typed).resolve()}
    if not any(place.is_dir() or is_plan(place.as_posix()) for place in places):
        return []
    return [
        contract
        for contract in find_contracts(snapshot, config)
        if contract.feature and contract.has_statuses
        if any(root / path in places for path in (contract.feature.folder, *contract.feature.files))
    ]


def contracts_at(snapshot: Snapshot, config: Config, typed: str) -> list[Contract]:
    """One, except for an OpenSpec change with several deltas."""
    is_listed = (path := locate(snapshot, typed)) and ContractReader(config).dialect(path) == "checklist"
    return (not is_listed and _in_a_folder(snapshot, config, typed)) or [_named(snapshot, config, typed)]


def _read(snapshot: Snapshot, reader: ContractReader, path: str) -> Contract | None:
    try:
        return reader.read(path, snapshot.read(path) or b"", files=snapshot)
    except DocumentError as error:
        raise EnforcerError(
            f"{path}:{error.line}:{error.column} cannot be read: {error.problem}.",
            "Correct it, or restore it with `enforcer check --fix`.",
        ) from error


def _named(snapshot: Snapshot, config: Config, typed: str) -> Contract:
    path = locate(snapshot, typed)
    reader = ContractReader(config, [path] if path and openspec_place(path) else ())
    if path is None or not reader.dialect(path):
        for link in unread_links(snapshot, reader):
            if f"{posixpath.normpath(typed)}/".startswith(f"{link.path}/"):
                raise EnforcerError(f"{link.path} {link.problem}.", link.remedy)
    if path is None:
        raise EnforcerError(
            f"There is no {typed} that git can see.", "Check the path, and that git does not ignore it."
        )
    contract = _read(snapshot, reader, path) if reader.dialect(path) else None
    if contract is None or not contract.has_statuses:
        raise EnforcerError(
            f"{path} is not a list of criteria that Enforcer guards.",
            "See docs/formats.md for the shapes, and `[contracts] include` in enforcer.toml for other names.",
        )
    return contract


def changed_last(snapshot: Snapshot, contracts: list[Contract]) -> Contract:
    if len(contracts) == 1:
        return contracts[0]
    repository = snapshot.repository
    by_path = {
        path: contract for contract in reversed(contracts) for path in _files_of(contract) if path in snapshot
    }
    committed = {path: repository.find_object(f"HEAD:{path}") for path in by_path}
    edited = [path for path, found in committed.items() if not found or found[0] != snapshot.blob_id(path)]
    if on_disk := [path for path in edited if (repository.root / path).exists()]:
        return by_path[max(on_disk, key=lambda path: (repository.root / path).stat().st_mtime)]
    newest = repository.ask("log", "-1", "--format=", "--name-only", "-z", "--", *map(literal, by_path)) or ""
    changed = {by_path.get(path) for path in newest.split("\0")}
    return next((contract for contract in contracts if contract in changed), contracts[0])


def select_contract(snapshot: Snapshot, config: Config, path: str | None = None) -> Contract:
    """The one named, else the one that the branch or a spec tool names, else the one changed last."""
    if path:
        return changed_last(snapshot, contracts_at(snapshot, config, path))
    contracts = _in_question(snapshot, config)
    if any(each.branch for each in named(snapshot.repository, contracts)):
        contracts = [each for each in contracts if not is_finished(each)] or contracts
    return changed_last(snapshot, contracts)


def _in_question(snapshot: Snapshot, config: Config) -> list[Contract]:
    """What the branch names, until that is finished and a list that it does not set aside is not; else all."""
    found = find_contracts(snapshot, config)
    contracts = [contract for contract in found if contract.has_statuses]
    if not contracts:
        if any(contract.feature for contract in found):
            raise EnforcerError(
                "No OpenSpec change is open. The standing specs are locked, and have nothing to prove.",
                "Propose a change with OpenSpec. `enforcer check` judges one that was just archived.",
            )
        reader = ContractReader(config)
        if link := next(unread_links(snapshot, reader), None):
            raise EnforcerError(f"{link.path} {link.problem}.", link.remedy)
        for candidate in sorted(filter(reader.dialect, named_paths(snapshot, reader))):
            if not snapshot.is_link(candidate):
                _read(snapshot, reader, candidate)
        raise EnforcerError(
            "No contract found: this repository has no feature list, prd.json, spec or ISC file that git can see.",
            'Start one with `enforcer new "REQUEST"`, or name yours under `[contracts] include` in enforcer.toml.',
        )
    current = named(snapshot.repository, contracts)
    if not current:
        return contracts
    beside = [
        each for each in contracts if not (each.feature or each in current or is_set_aside(each, current))
    ]
    if any(each.branch for each in current) and not all(map(is_finished, current)):
        return current
    return [*current, *beside]


def _refuse_ambiguity(contracts: list[Contract], name: str) -> None:
    """Guessing would tick, or ask about, another list's entry."""
    holders = [contract for contract in contracts if contract.find(name)]
    if len(holders) > 1:
        # The lists that still have it to do come first.
        holders.sort(key=lambda contract: (entry := contract.find(name)) is None or entry.state != "open")
        choices = [shell_word(f"{contract.path}:{name}") for contract in holders]
        raise EnforcerError(
            f"{name} is in {len(holders)} lists, so it is not clear which is meant.",
            f"Name one as PATH:ID, or with --contract: {listed(choices)}.",
        )


def select_criterion(
    snapshot: Snapshot, config: Config, name: str, path: str | None = None
) -> tuple[Contract, Criterion]:
    """`name` is an id, `#N`, or either after `PATH:`."""
    for colon in (index for index, character in enumerate(name) if character == ":"):
        if locate(snapshot, name[:colon]) or (colon and _in_a_folder(snapshot, config, name[:colon])):
            path, name = name[:colon], name[colon + 1 :]
            break
    contracts = contracts_at(snapshot, config, path) if path else _in_question(snapshot, config)
    _refuse_ambiguity(contracts, name)
    contract = changed_last(
        snapshot, [contract for contract in contracts if contract.find(name)] or contracts
    )
    if criterion := contract.find(name):
        return contract, criterion

    labels = [criterion.label for criterion in contract.criteria]
    raise EnforcerError(
        f"{contract.path} has no criterion {name}.",
        f"Use one of {listed(get_close_matches(name, labels) or labels)}, or PATH:ID for another contract.",
    )
