"""Reading a file in the dialect that its path and the configuration give it."""

from collections.abc import Collection
from importlib import import_module
from types import ModuleType

from enforcer.contracts import names
from enforcer.contracts.dialect_table import DIALECTS
from enforcer.contracts.dialects.structured.reading import EntryReader
from enforcer.contracts.features import Files
from enforcer.contracts.model import Contract
from enforcer.core.config import Config
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import ContentLostError, DocumentError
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
        contract: Contract | None = _module(dialect).read(path, source, dialect, self.entries, known)
        if not (contract and contract.criteria) and names.mentions_isc(content):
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
    return planned


def read_contract(path: str, content: bytes, config: Config | None = None) -> Contract | None:
    """None for a file that is not a contract. Raises `DocumentError` for one that cannot be read."""
    return ContractReader(config or Config()).read(path, content)
