"""Finding the contracts in a snapshot."""

import re
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress

from enforcer.contracts import names
from enforcer.contracts.model import Contract
from enforcer.contracts.readers import ContractReader
from enforcer.contracts.spec_paths import arrived_archived
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.git.trees import CommitFiles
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


def feature_paths(snapshot: Snapshot) -> list[str]:
    return list(filter(names.spec_tool, snapshot.matching(*names.FEATURE_NEEDLES)))


def markdown_with_isc(snapshot: Snapshot, outside: Container[str] = ()) -> list[str]:
    """Every Markdown file that mentions an ISC id. This reads them all, but for the folders in `outside`."""
    paths = [
        path
        for path in snapshot.matching(".md")
        if path.lower().endswith(".md") and not names.is_left_out(path)
        if not any(path[: cut.start()] in outside for cut in re.finditer("/", path))
    ]
    return [path for path in paths if names.mentions_isc(snapshot.read(path) or b"")]


def readable_contracts(snapshot: Snapshot, reader: ContractReader, paths: Iterable[str]) -> list[Contract]:
    contracts = []
    for path in sorted(paths):
        if reader.dialect(path) and path in snapshot and not snapshot.is_link(path):
            with suppress(DocumentError):
                if contract := reader.read(path, snapshot.read(path) or b"", files=snapshot):
                    contracts.append(contract)
    return contracts


def _archived_since_head(snapshot: Snapshot) -> set[str]:
    paths = snapshot.matching("openspec/changes/archive/")
    head = snapshot.repository.resolve("HEAD") if paths else None
    roots = {path[: path.rindex("openspec/changes/")] for path in paths if "openspec/changes/" in path}
    files = CommitFiles(snapshot.repository, head) if head else None
    before = {path for root in roots for path in (files.under(f"{root}openspec/changes/") if files else ())}
    return arrived_archived({*paths, *before}, before, snapshot)


def find_contracts(snapshot: Snapshot, config: Config) -> list[Contract]:
    """Every readable contract in the snapshot."""
    reader = ContractReader(config, _archived_since_head(snapshot))
    features = [*feature_paths(snapshot), *reader.arrived] if reader.reads_features else []
    paths = named_paths(snapshot, reader).union(features, markdown_with_isc(snapshot))
    return readable_contracts(snapshot, reader, paths)
