"""Which contract, and which criterion, a command is about."""

from difflib import get_close_matches
from pathlib import Path

from enforcer.contracts.discovery import find_contracts, named_paths
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.readers import ContractReader
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Snapshot
from enforcer.core.git.history import literal
from enforcer.core.text import listed, shell_word


def locate(snapshot: Snapshot, typed: str) -> str | None:
    """The repository path of a file named relative to the current folder, else to the root."""
    root = snapshot.repository.root.resolve()
    for file in (Path(typed).resolve(), (root / typed).resolve()):
        if file.is_relative_to(root) and (path := file.relative_to(root).as_posix()) in snapshot:
            return path
    return None


def _read(snapshot: Snapshot, reader: ContractReader, path: str) -> Contract | None:
    try:
        return reader.read(path, snapshot.read(path) or b"")
    except DocumentError as error:
        raise EnforcerError(
            f"{path}:{error.line}:{error.column} cannot be read: {error.problem}.",
            "Correct it, or restore it with `enforcer check --fix`.",
        ) from error


def _named(snapshot: Snapshot, config: Config, typed: str) -> Contract:
    path, reader = locate(snapshot, typed), ContractReader(config)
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
    repository, by_path = snapshot.repository, {contract.path: contract for contract in contracts}
    committed = {path: repository.find_object(f"HEAD:{path}") for path in by_path}
    edited = [path for path, found in committed.items() if not found or found[0] != snapshot.blob_id(path)]
    if on_disk := [path for path in edited if (repository.root / path).exists()]:
        return by_path[max(on_disk, key=lambda path: (repository.root / path).stat().st_mtime)]
    newest = repository.ask("log", "-1", "--format=", "--name-only", "-z", "--", *map(literal, by_path)) or ""
    return next((by_path[path] for path in newest.split("\0") if path in by_path), contracts[0])


def select_contract(snapshot: Snapshot, config: Config, path: str | None = None) -> Contract:
    """The one named, else the one whose `branchName` is the branch, else the one changed last."""
    return _named(snapshot, config, path) if path else changed_last(snapshot, _in_question(snapshot, config))


def _in_question(snapshot: Snapshot, config: Config) -> list[Contract]:
    """The lists that the branch names, else all of them."""
    contracts = [contract for contract in find_contracts(snapshot, config) if contract.has_statuses]
    if not contracts:
        reader = ContractReader(config)
        for candidate in sorted(filter(reader.dialect, named_paths(snapshot, reader))):
            _read(snapshot, reader, candidate)
        raise EnforcerError(
            "No contract found: this repository has no feature list, prd.json or ISC file that git can see.",
            'Start one with `enforcer new "REQUEST"`, or name yours under `[contracts] include` in enforcer.toml.',
        )
    branch = snapshot.repository.branch
    return [contract for contract in contracts if branch and contract.branch == branch] or contracts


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
        if locate(snapshot, name[:colon]):
            path, name = name[:colon], name[colon + 1 :]
            break
    contracts = [_named(snapshot, config, path)] if path else _in_question(snapshot, config)
    _refuse_ambiguity(contracts, name)
    contract = changed_last(snapshot, contracts)
    if criterion := contract.find(name):
        return contract, criterion

    labels = [criterion.label for criterion in contract.criteria]
    raise EnforcerError(
        f"{contract.path} has no criterion {name}.",
        f"Use one of {listed(get_close_matches(name, labels) or labels)}, or PATH:ID for another contract.",
    )
