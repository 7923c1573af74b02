"""The stored forms of amendments, requests and rejections."""

from dataclasses import dataclass, field
from typing import Literal

from enforcer.core.documents.stored import Stored, Time, about
from enforcer.core.findings import Change


@dataclass(frozen=True, kw_only=True)
class ChangeRecord(Stored):
    """One exact change. Null stands for "absent"."""

    contract: str = field(metadata=about("A path, followed by @branchName for a Ralph list."))
    aspect: str = field(metadata=about('What changed, such as "wording", "skip", "file" or "attested".'))
    subject: str
    before: str | None
    after: str | None

    def as_change(self) -> Change:
        return Change(self.contract, self.aspect, self.subject, self.before, self.after)


@dataclass(frozen=True, kw_only=True)
class Amendment(Stored):
    """A person's approval of exactly these changes."""

    version: Literal[1] = 1
    reason: str = field(metadata={"min_length": 1})
    author: str
    created_at: Time
    confirmed: bool = field(metadata=about("A person confirmed it at a terminal."))
    changes: tuple[ChangeRecord, ...] = field(metadata={"min_length": 1})
    signature: str | None = field(
        default=None,
        metadata=about(
            "An SSH signature, in the namespace `enforcer`, of the other fields as canonical JSON."
        ),
    )


@dataclass(frozen=True, kw_only=True)
class Replacement(Stored):
    """Text that stands exactly once in a file or an entry, and what is to take its place."""

    before: str
    after: str


@dataclass(frozen=True, kw_only=True)
class Request(Stored):
    """An agent's request that a person change a criterion, a locked file or a setting.

    Version 1 has only `contract`, `criterion`, `fingerprint`, `reason`, `proposed` and `created_at`.
    """

    version: Literal[1, 2, 3] = 3
    contract: str | None = None
    criterion: str | None = field(
        default=None, metadata=about("With `file`: the criterion that waits for the answer.")
    )
    fingerprint: str | None = field(default=None, metadata=about("SHA-256 of that criterion's wording."))
    passing: bool = field(
        default=False, metadata=about("It passed already, so its proof does not close the request.")
    )
    file: str | None = field(
        default=None, metadata=about("The locked file, or enforcer.toml, that is to change.")
    )
    name: str | None = field(default=None, metadata=about("The test or the setting in that file."))
    reason: str = field(metadata={"min_length": 1})
    proposed: str | None = field(
        default=None, metadata=about("The new claim or step; for enforcer.toml, lines of TOML.")
    )
    step: int | None = field(
        default=None, metadata=about("The step to change or drop, counting from 1.", ge=1)
    )
    drop: bool = False
    replacements: tuple[Replacement, ...] = ()
    # From version 3.
    kept: tuple[ChangeRecord, ...] = field(
        default=(), metadata=about("The edit that `--keep` left in place. Hooks accept it, and CI does not.")
    )
    created_at: Time


@dataclass(frozen=True, kw_only=True)
class Rejection(Stored):
    """A person's no to a request, an edit or a pass. It grants nothing, so it needs no signature."""

    version: Literal[1] = 1
    contract: str | None
    criterion: str | None
    fingerprint: str | None = field(metadata=about("SHA-256 of the wording that stays."))
    file: str | None
    what: str = field(metadata=about("What was rejected, in a few words."))
    request: Request | None = field(metadata=about("The request, which cannot be filed again."))
    note: str = field(metadata={"min_length": 1})
    author: str
    created_at: Time
