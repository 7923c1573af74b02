"""Reading a file in the dialect that its path and the configuration give it."""

from importlib import import_module

from enforcer.contracts import names
from enforcer.contracts.dialect_table import DIALECTS
from enforcer.contracts.dialects.structured.reading import EntryReader
from enforcer.contracts.model import Contract
from enforcer.core.config import Config
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import ContentLostError, DocumentError
from enforcer.core.globs import matcher
from enforcer.core.patterns import regex

_SIGNS_OF_WORK = regex(rb"(?i)\b(passes|userStories|acceptance_?criteria|claim)\W{0,2}:|\[[ x]\] \W{0,8}ISC-")


class ContractReader:
    """Reads contracts under one configuration."""

    def __init__(self, config: Config) -> None:
        settings = config.contracts
        self.entries = EntryReader(settings.free_fields)
        self._included = matcher(settings.include)
        self._excluded = matcher(settings.exclude)
        self._is_checklist = matcher(settings.checklists)
        self.patterns = (*settings.include, *settings.checklists)

    def dialect(self, path: str) -> str | None:
        """None for a path that is not looked at. Any Markdown file might hold ISC lines."""
        if self._excluded(path):
            return None
        if self._is_checklist(path):
            return "checklist" if path.lower().endswith((".md", ".markdown", ".txt")) else None
        if names.may_be_contract(path) or self._included(path):
            return names.dialect_anywhere(path)
        return None

    def read(
        self, path: str, content: bytes, dialect: str | None = None, known: bool = False
    ) -> Contract | None:
        """None for a file that is not a contract. `known` says that another version of it is one."""
        dialect = dialect or self.dialect(path) or names.dialect_anywhere(path)
        if dialect is None:
            return None
        try:
            if (
                dialect == "isc-markdown"
                and not known
                and not (names.dialect_by_name(path) or names.mentions_isc(content))
            ):
                return None
            module = import_module(f"enforcer.contracts.dialects.{DIALECTS[dialect].reader}")
            contract: Contract | None = module.read(path, decode(content), dialect, self.entries, known)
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


def read_contract(path: str, content: bytes, config: Config | None = None) -> Contract | None:
    """None for a file that is not a contract. Raises `DocumentError` for one that cannot be read."""
    return ContractReader(config or Config()).read(path, content)
