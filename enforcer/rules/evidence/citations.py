"""Finding the files that are offered for a criterion: cited in its entry, or lying in the agreed place."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from enforcer.artifacts import kind_of
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.git import Snapshot
from enforcer.core.paths import EVIDENCE_FOLDER, is_receipt
from enforcer.core.patterns import regex

_PLACE = regex(r"(?i)(?:^|/)(?:evidence|verification)/")
_QUOTED = regex(r"""`([^`]{1,300})`|\]\(<?([^)>]{1,300})>?\)|"([^"]{1,300})"|'([^']{1,300})'""")
_BETWEEN_WORDS = regex(r"""[\s`"'()\[\]<>,;*|=]+""")
_LOOKS_LIKE_A_PATH = regex(r"[^\s:]*(?::[\\/]\S*)?\.\w{1,6}")


class Offer(NamedTuple):
    paths: list[str]
    # Named as evidence, but not in the snapshot.
    absent: list[str]


def _spellings(text: str) -> Iterator[str]:
    yield text
    for match in _QUOTED.finditer(text):
        yield next(filter(None, match.groups())).replace("%20", " ")
    for word in _BETWEEN_WORDS.split(text):
        if ("." in word or "/" in word) and "://" not in word:
            yield re.sub(r"(?i)^evidence:|[:#]L?\d+(-L?\d+)?$", "", word.rstrip(".:!?"))


def _names_an_artifact(spelling: str) -> bool:
    return bool(_LOOKS_LIKE_A_PATH.fullmatch(spelling) and "://" not in spelling and kind_of(spelling))


class Locator:
    """Answers for one snapshot. `contracts` are all of its contracts: a package's evidence is its own."""

    def __init__(self, snapshot: Snapshot, contracts: Sequence[Contract]) -> None:
        self._snapshot = snapshot
        self._contracts = contracts
        self._placed: dict[Contract, dict[int, list[str]]] = {}

    def offered(self, contract: Contract, criterion: Criterion) -> Offer:
        found = dict.fromkeys(self.placed(contract, criterion))
        absent: dict[str, None] = {}
        for text in (*criterion.citations, *(criterion.notes if contract.is_markdown else ())):
            here = {}
            for spelling in _spellings(text[:10_000]):
                here[spelling] = self._resolve(contract, spelling)
                found.update(dict.fromkeys(here[spelling]))
            for spelling, paths in here.items():
                # Prose mentions many names. Only a bare path, or one into an evidence folder, is surely a citation.
                is_meant = (spelling == text and not contract.is_markdown) or _PLACE.search(spelling)
                is_part = any(spelling in other for other, resolved in here.items() if resolved)
                if is_meant and not paths and not is_part and _names_an_artifact(spelling):
                    absent[spelling] = None
        return Offer([path for path in found if not is_receipt(path)], list(absent))

    def _resolve(self, contract: Contract, spelling: str) -> list[str]:
        """Relative to the root, else to the contract. A folder stands for the artifacts in it."""
        spelling = spelling.replace("\\", "/")
        if len(spelling) > 300 or "\n" in spelling or not spelling.strip("./"):
            return []
        for folder in dict.fromkeys(("", posixpath.dirname(contract.path))):
            path = posixpath.normpath(posixpath.join(folder, spelling))
            if path in self._snapshot:
                return [path]
            if _PLACE.search(path) and (inside := list(filter(kind_of, self._snapshot.under(path + "/")))):
                return inside
        return []

    def placed(self, contract: Contract, criterion: Criterion) -> list[str]:
        if contract not in self._placed:
            self._placed[contract] = self._assign(contract)
        return self._placed[contract].get(criterion.position, [])

    @cached_property
    def _candidates(self) -> list[tuple[str, str, list[str]]]:
        """Each file in an evidence folder: its path, the folder above that one, and its names below it."""
        paths = self._snapshot.matching("evidence/", "verification/")
        places = ((path, _PLACE.search(path)) for path in paths if not _is_recorded(path))
        return [
            (path, path[: place.start()], path[place.end() :].lower().split("/"))
            for path, place in places
            if place
        ]

    def _assign(self, contract: Contract) -> dict[int, list[str]]:
        assigned: dict[int, list[str]] = defaultdict(list)
        if not self._candidates:
            return assigned
        # An id wins over a position that reads the same.
        positions = {str(entry.position): entry.position for entry in contract.criteria}
        positions |= {entry.name.lower(): entry.position for entry in contract.criteria if entry.name}
        positions |= {
            name.lower().replace("/", "-"): entry.position for name, entry in contract.by_id.items()
        }
        homes = {posixpath.dirname(other.path) + "/" for other in self._contracts}
        foreign = tuple(home for home in homes if home != "/" and not contract.path.startswith(home))
        own = _names_of(contract)
        others = {
            name for other in self._contracts if other.path != contract.path for name in _names_of(other)
        }
        others -= {*own, *positions}
        for path, parent, parts in self._candidates:
            if f"{parent}/".startswith(foreign) or not others.isdisjoint(parts[:-1]):
                continue
            # A folder such as `001-jars` names the list, and not its first entry.
            names = [part for part in parts[:-1] if part not in own or part in positions] + parts[-1:]
            if owner := next(filter(None, (_owner(name, positions) for name in names)), None):
                assigned[owner].append(path)
        return assigned


def _names_of(contract: Contract) -> set[str]:
    """What a folder of evidence for this list may be called: after its folder, its file or its branch."""
    *folders, file = contract.path.lower().split("/")
    return {*folders[-1:], file, file.rpartition(".")[0], *(contract.branch or "").lower().split("/")} - {""}


def _is_recorded(path: str) -> bool:
    """Whether the file lies beside a receipt, and so counts only through that receipt."""
    return path.startswith(EVIDENCE_FOLDER) and path.count("/") > EVIDENCE_FOLDER.count("/") + 1


def _owner(name: str, positions: dict[str, int]) -> int | None:
    """The longest id or position that the name starts with as a whole word: `ISC-1.1.png` is not ISC-1's."""
    name = name.removeprefix("#")
    for word in reversed(list(re.finditer(r"[^\W_]+", name))):
        start = name[: word.end()]
        if position := positions.get(start) or (start.isdecimal() and positions.get(start.lstrip("0"))):
            return position
    return None
