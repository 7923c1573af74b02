"""Finding the contracts in a snapshot."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from enforcer.contracts import names
from enforcer.contracts.model import Contract
from enforcer.contracts.readers import ContractReader
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.globs import matcher


def _needle(pattern: str) -> str:
    """The longest plain text in a pattern: every path that it matches contains this."""
    return max(re.split(r"\[[^\]]*+\]?|[*?/\\!]", pattern.lower()), key=len)


def named_paths(snapshot: Snapshot, reader: ContractReader) -> set[str]:
    """Paths whose name, or the configuration, says that they may be contracts."""
    paths = {path for path in snapshot.matching(*names.NEEDLES) if names.dialect_by_name(path)}
    return paths.union(paths_matching(snapshot, reader.patterns))


def paths_matching(snapshot: Snapshot, patterns: Sequence[str]) -> Iterable[str]:
    if not patterns:
        return ()
    needles = [_needle(pattern) for pattern in patterns]
    return filter(matcher(patterns), snapshot.matching(*needles) if all(needles) else snapshot.under())


def markdown_with_isc(snapshot: Snapshot) -> list[str]:
    """Every Markdown file that mentions an ISC id. This reads them all."""
    paths = [
        path
        for path in snapshot.matching(".md")
        if path.lower().endswith(".md") and not names.is_left_out(path)
    ]
    return [path for path in paths if names.mentions_isc(snapshot.read(path) or b"")]


def readable_contracts(snapshot: Snapshot, reader: ContractReader, paths: Iterable[str]) -> list[Contract]:
    contracts = []
    for path in sorted(paths):
        if reader.dialect(path) and path in snapshot and not snapshot.is_link(path):
            with suppress(DocumentError):
                if contract := reader.read(path, snapshot.read(path) or b""):
                    contracts.append(contract)
    return contracts


def find_contracts(snapshot: Snapshot, config: Config) -> list[Contract]:
    """Every readable contract in the snapshot."""
    reader = ContractReader(config)
    return readable_contracts(
        snapshot, reader, named_paths(snapshot, reader).union(markdown_with_isc(snapshot))
    )
