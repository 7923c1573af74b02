"""The receipts and artifacts of one snapshot, each opened at most once, and which are offered for a criterion."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from enforcer import artifacts
from enforcer.amendments.rewordings import Rewordings
from enforcer.artifacts import Inspection, kind_of
from enforcer.contracts.discovery import feature_paths
from enforcer.contracts.folders import criterion_folders, unmarked
from enforcer.contracts.history.succession import Predecessors
from enforcer.contracts.identity import contract_folder, criterion_name, has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.derived import Derivation
from enforcer.core.git.repository import decode_path
from enforcer.core.paths import EVIDENCE_FOLDER, RECEIPT_NAME, is_receipt
from enforcer.core.patterns import regex
from enforcer.evidence.inventory import Inventory
from enforcer.evidence.receipts import Receipt
from enforcer.evidence.standing import Inheritance

_PLACE = regex(r"(?i)(?:^|/)(?:evidence|verification)/")
_QUOTED = regex(r"""`([^`]{1,300})`|\]\(<?([^)>]{1,300})>?\)|"([^"]{1,300})"|'([^']{1,300})'""")
_BETWEEN_WORDS = regex(r"""[\s`"'()\[\]<>,;*|=]+""")
_LOOKS_LIKE_A_PATH = regex(r"[^\s:]*(?::[\\/]\S*)?\.\w{1,6}")

_INSPECTION = Derivation[Inspection]("inspections")
_RECEIPT = Derivation[Receipt | str]("receipts")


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


class StoredReceipt(NamedTuple):
    """A receipt where a criterion's belongs. One that cannot be read has a `problem` instead."""

    path: str
    receipt: Receipt | None
    problem: str = ""


def _receipt_or_problem(content: bytes) -> Receipt | str:
    try:
        return Receipt.load(content)
    except DocumentError as error:
        return error.problem


def committed_receipt(repository: Repository, blob: str) -> Receipt | None:
    """None for one that cannot be read."""
    found = repository.derived.get(_RECEIPT, blob, lambda: _receipt_or_problem(repository.read_object(blob)))
    return None if isinstance(found, str) else found


class EvidenceStore:
    def __init__(
        self, snapshot: Snapshot, contracts: Sequence[Contract], other: "EvidenceStore | None" = None
    ) -> None:
        """`other` is another snapshot's store, which has opened most of the same files."""
        self.snapshot = snapshot
        self.locator = Locator(snapshot, contracts)
        self.rewordings = Rewordings(snapshot)
        self._keys = [contract.key for contract in contracts]
        self._by_criterion: dict[tuple[Contract, int, tuple[str, ...]], StoredReceipt | None] = {}
        self._predecessors = Predecessors(snapshot.repository, snapshot.commit)
        self.sources: Inventory = Inventory(
            snapshot, other.sources if other else None, [each.path for each in contracts]
        )

    @cached_property
    def _folders(self) -> set[str]:
        """Those that have an owner, which may be a feature that this check had no need to read."""
        return set(map(contract_folder, (*self._keys, *feature_paths(self.snapshot))))

    @cached_property
    def receipts(self) -> dict[str, list[str]]:
        """Receipt paths, by the name of the criterion's folder."""
        found = defaultdict(list)
        for path in self.snapshot.under(EVIDENCE_FOLDER):
            parts = path.removeprefix(EVIDENCE_FOLDER).split("/")
            if parts[2:] == [RECEIPT_NAME]:
                found[unmarked(parts[1])].append(path)
        return dict(found)

    def receipt(
        self, contract: Contract, criterion: Criterion, keys: Sequence[str] = ()
    ) -> StoredReceipt | None:
        """Under the contract's key, else one that it had before it moved."""
        if not (self.receipts and (contract.has_statuses or contract.feature)):
            return None
        key = contract, criterion.position, tuple(filter(contract.key.__ne__, keys))
        if key not in self._by_criterion:
            self._by_criterion[key] = self._find(contract, criterion, keys)
        return self._by_criterion[key]

    def _find(self, contract: Contract, criterion: Criterion, keys: Sequence[str]) -> StoredReceipt | None:
        if not contract.has_statuses:
            inherited = self._inheritance.receipt_path(contract, criterion)
            return self.open(inherited) if inherited else None
        paths = self.receipts.get(criterion_name(contract, criterion), [])
        for key in (contract.key, *reversed(keys)) if paths else ():
            if own := [path for path in paths if path.startswith(contract_folder(key))]:
                # Under both spellings, the one that `verify` writes is the newer.
                path = criterion_folders(contract, criterion, key)[0] + RECEIPT_NAME if own[1:] else own[0]
                stored = self.open(path)
                is_anothers = stored.receipt and self._predecessors.left(
                    path, stored.receipt.fingerprint, contract, criterion
                )
                return None if is_anothers else stored
        return self.left_behind(contract, criterion)

    @cached_property
    def _inheritance(self) -> Inheritance:
        return Inheritance(self.snapshot, self.receipts, lambda path: self.open(path).receipt)

    def left_behind(self, contract: Contract, criterion: Criterion) -> StoredReceipt | None:
        """Its receipt from before its list moved, or from before a person reworded an entry with no id."""
        for earlier in self.rewordings.earlier_names(contract, criterion):
            path = f"{contract_folder(contract.key)}{earlier}/{RECEIPT_NAME}"
            if path in self.receipts.get(earlier, ()):
                return self.open(path)
        name = criterion_name(contract, criterion)
        strays = (
            self.open(path)
            for path in self.receipts.get(name, ())
            if path.rsplit("/", 2)[0] + "/" not in self._folders
        )
        return next((stored for stored in strays if self._was_left_by(stored, contract, criterion)), None)

    def _was_left_by(self, stored: StoredReceipt, contract: Contract, criterion: Criterion) -> bool:
        if stored.receipt is None or not has_fingerprint(contract, criterion, stored.receipt.fingerprint):
            return False
        path, _, branch = stored.receipt.contract.partition("@")
        return path not in self.snapshot and branch == (contract.branch or "")

    def open(self, path: str) -> StoredReceipt:
        found = self.snapshot.derive(_RECEIPT, path, _receipt_or_problem)
        return StoredReceipt(path, None, found) if isinstance(found, str) else StoredReceipt(path, found)

    def target(self, path: str) -> str | None:
        """The file that a path is, or links to. None for a link that leaves the snapshot."""
        for _ in range(8):
            if not self.snapshot.is_link(path):
                return path if path in self.snapshot else None
            link = decode_path(self.snapshot.read(path) or b"")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
        return None

    def inspect(self, path: str) -> Inspection:
        target = self.target(path)
        if target is None:
            return Inspection(kind_of(path), "is a link that leads out of the repository", path, path)
        if not kind_of(target):
            return artifacts.inspect(target, b"")
        extension = target.rpartition(".")[2]
        return self.snapshot.derive(_INSPECTION, target, partial(artifacts.inspect, target), extension)

    def hash(self, path: str) -> str | None:
        if path.startswith(EVIDENCE_FOLDER) and kind_of(path) and self.target(path) == path:
            return self.inspect(path).hash
        return self.sources.hash(path)
