"""Where a criterion's receipt and request are kept, under names that Windows and macOS can check out too.

Windows reserves names such as `aux`, and both take `Auth-1` and `auth-1` for one folder. Such a name gets a mark in
front. Earlier versions left it plain, and so does a list that has lost the twin, so both spellings are read.
"""

from collections import Counter
from functools import lru_cache

from enforcer.contracts.identity import contract_folder, criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.patterns import regex
from enforcer.core.text import text_hash

_RESERVED = regex(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


def is_reserved(name: str) -> bool:
    """With any ending too: Windows opens the device for `aux.json`."""
    return bool(_RESERVED.match(name))


def marked(name: str) -> str:
    """No criterion's own name has a `+`."""
    return f"{text_hash(name)[:6]}+{name}"


def unmarked(name: str) -> str:
    plain = name.partition("+")[2]
    return plain if plain and name == marked(plain) else name


def stored_names(contract: Contract, criterion: Criterion) -> tuple[str, str]:
    """The name to write, then the other spelling."""
    name = criterion_name(contract, criterion)
    needs_mark = is_reserved(name) or name.lower() in _twins(contract)
    return (marked(name), name) if needs_mark else (name, marked(name))


def criterion_folders(contract: Contract, criterion: Criterion, key: str | None = None) -> list[str]:
    """The one to write, then the other. `key` is one that the contract had before it moved."""
    return [f"{contract_folder(key or contract.key)}{name}/" for name in stored_names(contract, criterion)]


def other_spelling(folder: str) -> str:
    """Of a criterion's folder."""
    home, _, name = folder[:-1].rpartition("/")
    return f"{home}/{marked(name) if unmarked(name) == name else unmarked(name)}/"


@lru_cache(maxsize=8)
def _twins(contract: Contract) -> set[str]:
    ids = {entry.terms.id for entry in contract.criteria if entry.terms.id}
    return {name for name, count in Counter(map(str.lower, ids)).items() if count > 1}
