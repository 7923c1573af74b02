"""Finds the contracts in a snapshot, and reads each in its dialect."""

import re
from collections.abc import Collection, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from enforcer.contracts import names
from enforcer.contracts.dialect_table import DIALECTS
from enforcer.contracts.dialects.structured.criteria import EntryReader
from enforcer.contracts.features import Files
from enforcer.contracts.model import Contract
from enforcer.contracts.names import arrived_archived
from enforcer.core.config import Config
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import ContentLostError, DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.git.snapshot import CommitFiles
from enforcer.core.globs import matcher
from enforcer.core.patterns import regex

_SIGNS_OF_WORK = regex(rb"(?i)\b(passes|userStories|acceptance_?criteria|claim)\W{0,2}:|\[[ x]\] \W{0,8}ISC-")


class ContractReader:
    """Reads contracts under one configuration."""

    def __init__(self, config: Config, arrived: Collection[str] = ()) -> None:
        """`arrived` are archived OpenSpec deltas that are to be read as open work."""
        settings, self.arrived = config.contracts, arrived
        self.entries = EntryReader(settings.free_fields)
        self._included = matcher(settings.include)
        self._excluded = matcher(settings.exclude)
        self._is_checklist = matcher(settings.checklists)
        self._reaches_into_archive = matcher(name for name in settings.checklists if not _is_wild(name))
        self.reads_features = settings.spec_tools
        self.patterns = (*settings.include, *settings.checklists)

    def dialect(self, path: str) -> str | None:
        """None for a path that is not looked at. Any Markdown file might hold ISC lines."""
        if self._excluded(path):
            return None
        if self.reads_features and (tool := "openspec" if path in self.arrived else names.spec_tool(path)):
            return tool
        if self._is_checklist(path) and (not names.is_archived(path) or self._reaches_into_archive(path)):
            return "checklist" if path.lower().endswith((".md", ".markdown", ".txt")) else None
        if names.may_be_contract(path) or self._included(path):
            return names.dialect_anywhere(path)
        return None

    def read(
        self,
        path: str,
        content: bytes,
        dialect: str | None = None,
        known: bool = False,
        files: Files | None = None,
    ) -> Contract | None:
        """None for a file that is not a contract. `known` says that another version of it is one.

        A feature has its tasks, and the statuses that they give, only with the `files` around it.
        """
        dialect = dialect or self.dialect(path) or names.dialect_anywhere(path)
        if dialect is None:
            return None
        if DIALECTS[dialect].feature_files:
            return self._read_feature(path, content, dialect, known, files)
        if dialect == "isc-markdown" and (feature := self._included_feature(path, content, files)):
            return feature
        try:
            if (
                dialect == "isc-markdown"
                and not known
                and not (names.dialect_by_name(path) or names.mentions_isc(content))
            ):
                return None
            contract: Contract | None = _module(dialect).read(
                path, decode(content), dialect, self.entries, known
            )
        except DocumentError:
            doubtful = names.is_shared_name(path) and not self._included(path)
            if known or not doubtful or _SIGNS_OF_WORK.search(content.replace(b"\0", b"")):
                raise
            return None
        if contract and contract.is_guide and not (names.dialect_by_name(path) or self._included(path)):
            if known:
                raise ContentLostError(
                    "its criteria now read as the samples of a guide, which nothing guards"
                )
            return None
        if contract is None and known:
            raise ContentLostError("the list of entries is no longer where a reader looks for it")
        return contract

    def is_configured(self, path: str) -> bool:
        return self._included(path) or self._is_checklist(path)

    def is_included_spec(self, path: str) -> bool:
        """Whether `include` names a Markdown file outside the spec tools' folders, which may have their form."""
        is_named = self.reads_features and self._included(path) and path.lower().endswith(".md")
        return is_named and not names.spec_tool(path)

    def _included_feature(self, path: str, content: bytes, files: Files | None) -> Contract | None:
        if not self.is_included_spec(path) or (names.mentions_isc(content) and self._has_isc(path, content)):
            return None
        from enforcer.contracts.dialects.specs.labels import tools_by_form

        for tool in tools_by_form(path, decode(content).text):
            if (contract := self._read_feature(path, content, tool, False, files)) and contract.criteria:
                return contract
        return None

    def _has_isc(self, path: str, content: bytes) -> bool:
        return bool(_module("isc-markdown").read(path, decode(content), "isc-markdown", self.entries, False))

    def _read_feature(
        self, path: str, content: bytes, dialect: str, known: bool, files: Files | None
    ) -> Contract | None:
        try:
            source = decode(content)
        except DocumentError:
            # Many projects have a `specs/` of their own.
            if known or dialect != "spec-kit" or b"FR-" in content:
                raise
            return None
        from enforcer.contracts.dialects.specs.requirements import read_feature

        contract = read_feature(_module(dialect).read, path, source, known)
        if (
            not (contract and contract.criteria)
            and names.mentions_isc(content)
            and self._has_isc(path, content)
        ):
            contract = self.read(path, content, "isc-markdown") or contract
        return with_plan(contract, files) if contract and files else contract


def _module(dialect: str) -> ModuleType:
    return import_module(f"enforcer.contracts.dialects.{DIALECTS[dialect].reader}")


def _is_wild(pattern: str) -> bool:
    """Whether it could match an archived copy without meaning to, as `**/tasks.md` does."""
    return not pattern.startswith("!") and not names.is_archived(f"{pattern}/")


def with_plan(contract: Contract, files: Files, path: str | None = None) -> Contract:
    """A feature with its tasks laid on; any other contract as it is. `path` is where an archived copy lies."""
    if contract.feature is None:
        return contract
    planned: Contract = _module(contract.dialect).plan(contract, files, path or contract.path)
    feature = planned.feature
    if feature and not (
        feature.tasks or names.spec_tool(contract.path) or names.openspec_place(contract.path)
    ):
        # A person named it under `include`, and it has no plan whose first tick could lock it.
        return replace(planned, feature=feature._replace(started=True))
    return planned


def read_contract(path: str, content: bytes, config: Config | None = None) -> Contract | None:
    """None for a file that is not a contract. Raises `DocumentError` for one that cannot be read."""
    return ContractReader(config or Config()).read(path, content)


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


def _readable_contracts(snapshot: Snapshot, reader: ContractReader, paths: Iterable[str]) -> list[Contract]:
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
    return _readable_contracts(snapshot, reader, paths)
