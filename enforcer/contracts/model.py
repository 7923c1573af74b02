"""One model for every dialect."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from enforcer.contracts.dialect_table import DIALECTS
from enforcer.contracts.features import Feature
from enforcer.core.documents.encoding import Decoded

State = Literal["open", "pass", "skip"]
# Where an entry is in its file: keys and indexes in JSON and YAML, first and after-last line elsewhere.
Place = tuple[str | int, ...]

# These name the same thing, so renaming one to another is no change. The first present is the claim.
CLAIM_NAMES = ("claim", "goal", "title", "description", "name", "feature", "featurename")
# In an entry that has none of those, the first of these is the claim. Elsewhere they are unknown fields.
STAND_IN_CLAIMS = (
    *(
        "behavior",
        "behaviour",
        "uservisiblebehavior",
        "requirement",
        "criterion",
        "statement",
        "userstory",
        "story",
    ),
    *("scenario", "task", "desc", "text", "summary", "test", "content"),
)
ALL_CLAIM_NAMES = (*CLAIM_NAMES, *STAND_IN_CLAIMS)
# Opens the claim of a task that Kiro stars, so that adding a star is an edit.
OPTIONAL = "(optional) "


class Terms(NamedTuple):
    """The locked part of a criterion, with whitespace and Unicode normalised."""

    id: str | None
    texts: tuple[tuple[str, str], ...]  # (field, text), sorted by field
    steps: tuple[str, ...] = ()
    negative: bool = False
    # The rest may be added to, and is locked from then on.
    depends_on: tuple[str, ...] = ()
    verify: str | None = None  # canonical JSON of the `verify` object
    probes: tuple[str, ...] = ()  # Markdown `Verify:` and `Probe:` text
    extras: tuple[tuple[str, str], ...] = ()  # (unknown field, one piece of its text)

    @property
    def claim(self) -> str:
        texts = dict(self.texts)
        return next((texts[name] for name in ALL_CLAIM_NAMES if name in texts), "")

    @property
    def wording(self) -> str:
        """What must be proven, as exact and readable text. Amendments are bound to it."""
        lines = [f"id: {self.id}"] if self.id is not None else []
        lines += [f"{name}: {text}" for name, text in self.texts]
        lines += [f"step: {step}" for step in self.steps]
        return "\n".join(lines + (["polarity: negative"] if self.negative else []))


class EntryFault(NamedTuple):
    problem: str  # completes "This entry ..."
    about_status: bool = False
    # It is counted as open whatever was meant, so a warning is enough.
    is_harmless: bool = False


class Criterion(NamedTuple):
    """A tuple rather than a dataclass, because long lists and histories make these by the 100,000."""

    position: int  # from 1
    line: int
    place: Place
    terms: Terms
    state: State = "open"
    notes: tuple[str, ...] = ()
    citations: tuple[str, ...] = ()  # the text of `evidence` fields, which may name files
    command: str | None = None  # a probe that is plainly a shell command
    status_field: str | None = None
    faults: tuple[EntryFault, ...] = ()
    priority: float | None = None  # lower is sooner; free to change, so not among the terms
    fields: tuple[str, ...] = ()  # its keys, as they are written
    # Its id where the terms, which are stored, lack it or differ: a `feature_id`, or Task Master's `1.1` for `1.1.1`.
    short_id: str | None = None
    # Its tool appends progress to `details`, so only the text that is already there is locked.
    logs_in_details: bool = False
    # Other terms under which its receipt and its amendments may be stored: see `identity.spellings`.
    former: Terms | None = None
    skipped_with_group: bool = False
    # What its tool calls an entry whose id is only a position, such as Kiro's `2.3`. It pairs by text.
    name: str | None = None
    # False for a requirement that is claimed by its tasks or its receipt: there is no status to write.
    has_box: bool = True
    # The lines on which a mark such as `✅` says that it passes.
    marked_at: tuple[int, ...] = ()
    # While it is open, it does not stand in the way of done.
    optional: bool = False
    # The plan's command for it, which serves where it has no check of its own. It is not locked.
    planned_check: str | None = None
    # Of a spec tool, whose users put work off with a note.
    is_requirement: bool = False

    @property
    def id(self) -> str | None:
        return self.short_id or self.terms.id

    @property
    def label(self) -> str:
        """How reports and commands name it."""
        return self.id or self.name or f"#{self.position}"

    @property
    def claim(self) -> str:
        return self.terms.claim

    @property
    def category(self) -> str | None:
        return dict(self.terms.texts).get("category")

    @property
    def passing(self) -> bool:
        return self.state == "pass"


class Clause(NamedTuple):
    """Locked text that belongs to the file: its request, or a Test Strategy row."""

    name: str
    text: str
    line: int
    place: Place
    criterion: str | None = None
    # Of a row: every id that it names, however it spells them, and what it says of each.
    covers: tuple[str, ...] = ()
    check: str = ""


@dataclass(frozen=True, eq=False)
class Contract:
    path: str
    dialect: str  # a key of `DIALECTS`
    source: Decoded
    criteria: tuple[Criterion, ...]
    clauses: tuple[Clause, ...] = ()
    branch: str | None = None
    draft: bool = False
    # What the file says of itself, each with its line: "phase: complete", "progress: 3/4".
    complete_line: int | None = None
    progress: tuple[int, int, int] | None = None
    # In JSON and YAML: the lists in which an agent's harness looks for work.
    main_lists: tuple[Place, ...] = ()
    # Of a spec tool's contract. `path` is then the file that holds the requirements.
    feature: Feature | None = None
    # Its lines read as the samples of a guide.
    is_guide: bool = False

    @property
    def key(self) -> str:
        """Its identity in receipts and amendments. Every Ralph list starts again at US-001."""
        return f"{self.path}@{self.branch}" if self.branch else self.path

    @property
    def request(self) -> str | None:
        return next((clause.text for clause in self.clauses if clause.name == "request"), None)

    @property
    def is_isc(self) -> bool:
        return DIALECTS[self.dialect].is_isc

    @property
    def is_markdown(self) -> bool:
        return DIALECTS[self.dialect].syntax == "markdown"

    @property
    def has_statuses(self) -> bool:
        """False for a loop or a standing spec, which is locked like any contract but never passes."""
        return DIALECTS[self.dialect].syntax != "loop" and not (self.feature and self.feature.standing)

    @cached_property
    def passing(self) -> int:
        return [criterion.state for criterion in self.criteria].count("pass")

    @cached_property
    def terms(self) -> list[Terms]:
        return [criterion.terms for criterion in self.criteria]

    @cached_property
    def all_but_statuses(self) -> object:
        """Equal for two versions that differ in statuses and bookkeeping at most."""
        lists = [entry.place[0] for entry in self.criteria] if self.main_lists else []
        commands = [entry.command for entry in self.criteria]
        return self.terms, lists, commands, self.branch, self.draft, [clause.text for clause in self.clauses]

    @cached_property
    def by_id(self) -> dict[str, Criterion]:
        return {name: entry for entry in reversed(self.criteria) if (name := entry.id) is not None}

    @cached_property
    def by_text(self) -> dict[str, Criterion]:
        return {
            text: entry
            for entry in self.criteria
            for name, text in entry.terms.texts
            if name in ALL_CLAIM_NAMES
        }

    @cached_property
    def occurrences(self) -> dict[int, int]:
        """By position: which copy this is, from 1, among entries that have no id and the same claim."""
        seen: Counter[str] = Counter()
        numbers = {}
        for criterion in self.criteria:
            if criterion.terms.id is None:
                seen[criterion.claim] += 1
                numbers[criterion.position] = seen[criterion.claim]
        return numbers

    @cached_property
    def subtasks(self) -> dict[int, list[Criterion]]:
        """By the position of their task. Only Task Master's are criteria."""
        found: dict[int, list[Criterion]] = {}
        if self.dialect == "task-master":
            positions = {entry.place: entry.position for entry in self.criteria}
            for entry in self.criteria:
                if parent := positions.get(entry.place[:-2]):
                    found.setdefault(parent, []).append(entry)
        return found

    def list_left(self, old: Criterion, new: Criterion) -> str | None:
        """The name of the main list that an entry has moved out of, while this version still has that list."""
        if old.place[0] == new.place[0] or old.id != new.id:
            return None
        home = next((place for place in self.main_lists if old.place[: len(place)] == place), None)
        return ".".join(map(str, home)) if home else None

    def find(self, label: str) -> Criterion | None:
        """By id, else by `#N`, else by a bare position, a name or an id in another letter case."""
        if label in self.by_id:
            return self.by_id[label]
        number = label.removeprefix("#")
        if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= len(self.criteria):
            found = self.criteria[int(number) - 1]
            if label.startswith("#") or found.id is None:
                return found
        return self._by_lower_id.get(label.lower())

    def dependency(self, name: str) -> Criterion | None:
        """The entry that a `depends_on` names: by id or position, else by its title or name."""
        return self.by_id.get(name) or self.by_text.get(name) or self.find(name)

    @cached_property
    def _by_lower_id(self) -> dict[str, Criterion]:
        named = {entry.name.lower(): entry for entry in reversed(self.criteria) if entry.name}
        named |= {
            entry.terms.id.lower(): entry for entry in self.criteria if entry.short_id and entry.terms.id
        }
        return named | {name.lower(): entry for name, entry in reversed(self.by_id.items())}


def prerequisites(contract: Contract, criterion: Criterion) -> list[Criterion]:
    """What it depends on, and its subtasks. A subtask that depends on its own task cannot come first."""
    subtasks = contract.subtasks.get(criterion.position, ())
    return [
        *_dependencies(contract, criterion),
        *(entry for entry in subtasks if criterion not in _dependencies(contract, entry)),
    ]


def _dependencies(contract: Contract, criterion: Criterion) -> list[Criterion]:
    return list(filter(None, map(contract.dependency, criterion.terms.depends_on)))


def open_dependencies(contract: Contract, criterion: Criterion, subtasks: bool = True) -> list[Criterion]:
    """A skipped one holds nothing up: the skip has a rule of its own. So has an unknown one."""
    found = (prerequisites if subtasks else _dependencies)(contract, criterion)
    return [entry for entry in found if entry.state == "open"]
