"""The facts that every rule judges: both sides, and which criterion became which."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from enforcer.contracts.model import Clause, Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.history import Commit


class Held(NamedTuple):
    """The wording that a criterion is held to, and the version of the file that has it."""

    criterion: Criterion
    origin: Contract
    born: str | None = None  # the commit that first held it; None for the base
    at_base: Criterion | None = None
    checked_since: str | None = None  # the commit that gave it its `verify` or its probe command


class Pair(NamedTuple):
    """`held` is None for a criterion that no commit holds yet, `head` for one that is gone."""

    held: Held | None
    head: Criterion | None

    @property
    def base(self) -> Criterion | None:
        return self.held.at_base if self.held else None


@dataclass(frozen=True, eq=False)
class Lineage:
    """One contract, followed from the base to head through moves and commits."""

    base: Contract | None
    # Its newest readable version: in head, or the last one before it was retired or deleted.
    last: Contract
    pairs: tuple[Pair, ...]
    clauses: tuple[tuple[Clause, Contract], ...] = ()
    # "replaced": the next list took its place. "archived": an intact copy is in an archive.
    # "moved": `pairs` are entries that went, finished and intact, to an archive. The rest has another lineage.
    fate: Literal["live", "unreadable", "deleted", "replaced", "archived", "moved"] = "live"
    # Where `last` is: None for head, else a commit.
    last_commit: str | None = None
    # Some version outside a draft was committed.
    locked: bool = False
    changed: bool = True
    # Every key that it had, newest last.
    keys: tuple[str, ...] = ()
    # By subject: the commit that both edited an entry and passed it. None stands for head.
    edited_to_pass: Mapping[str, str | None] = field(default_factory=dict)
    # Of a feature in which no task was ever ticked.
    is_planning: bool = False
    # The intact copy that an archive holds.
    copy: Contract | None = None
    # The fingerprints of the entries whose id another entry had too. Each one's receipts are its own.
    contested: frozenset[str] = frozenset()

    @property
    def live(self) -> bool:
        return self.fate == "live"

    @property
    def is_retiring(self) -> bool:
        """Whether it was archived or replaced with nothing open. Its last version is then checked."""
        if self.fate in ("replaced", "archived"):
            return all(entry.state != "open" for entry in self.last.criteria)
        return self.fate == "moved"


@dataclass(frozen=True, eq=False)
class Comparison:
    repository: Repository
    base: Snapshot
    head: Snapshot
    changed: frozenset[str]
    # From `check.configuration`: a change cannot loosen its own check.
    config: Config
    # The commits after the base, oldest first. Empty for `--staged`.
    commits: tuple[Commit, ...]
    lineages: tuple[Lineage, ...]
    staged: bool = False
    unreadable: tuple[tuple[str, DocumentError], ...] = ()

    @cached_property
    def contracts(self) -> tuple[Contract, ...]:
        """The contracts in head."""
        return tuple(lineage.last for lineage in self.lineages if lineage.live)
