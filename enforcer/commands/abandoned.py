"""Ticks with nothing behind them: a pass whose work and tests were deleted, and a task whose file never came."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from enforcer.artifacts.text import text_of
from enforcer.check.report import Report
from enforcer.contracts.features import Task
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.core.git.history import Commit
from enforcer.core.patterns import regex
from enforcer.core.text import listed, quoted, shell_word
from enforcer.evidence.inventory import TEST_CODE, is_note
from enforcer.evidence.origins import ListHistory, Origin, Origins
from enforcer.evidence.other_languages import SUFFIXES
from enforcer.evidence.plans import Planner
from enforcer.evidence.relevance import Relevance
from enforcer.evidence.store import EvidenceStore
from enforcer.source.languages import language_of

# Code that holds no tests, beside the languages that may.
_MORE_CODE = (".vue", ".svelte", ".astro", ".h", ".hpp", ".ex", ".sh", ".sql", ".html", ".css", ".scss")
_DATA = (".json", ".yaml", ".yml", ".toml", ".prisma", ".proto", ".graphql", ".tf", ".xml", ".txt")
_DEFINITION = regex(
    r"(?:\s*(?:(?:export|default|async|pub|public|private|static)\s+)*"
    r"(?:def|function|func(?: \([^()]*\))?|fn|fun|class|struct|interface|enum)|(?:export )?(?:const|type)) (\w+)"
)
_NOT_WORK = regex(r"""\s*(?:import|from|use|package|#|//|/?\*|["']{3}|export \*|export \{)""")
_WORD = regex(r"\w+")
_FORMATTING = regex(r"""[\s"'`;,]""")
# So much of deleted work is found again by chance, in lines such as `return None`.
_BY_CHANCE = 0.25

_STATED = regex(r"(?<![\w./\\:@~${<*-])(?:\./)?((?:[\w.@-]++/)*+[\w-][\w.-]*\w)(?![\w/*{<(\[])")
# What may be said of a file that need never exist.
_UNSURE = regex(
    r"(?i)\b(?:instead|if|unless|or|optional(?:ly)?|such as|e\.g|n/a)\b"
    r"|\b(?:rename|move|was|formerly|see|writes|reads|(?:import|copy|port)\w* from) `?$|^\W*(?:follow|test that)\b"
)
# These may be part of what is built, as in "Add a delete button in FILE".
_AGAINST = regex(r"(?i)\b(?:remove|delete|drop|no|not|never|without|like)\b")
_BUILDS_IN = regex(r"(?i)^(?:\[\w+\] )*(?:create|write|add|implement|build)\b.*(?<!like) in `?$")
_PLACEHOLDER = regex(r"YYYY|XXX|NNN|(?i:timestamp_)")
_CLAUSE = regex(r"[;()]|(?<!e\.g)[.:] | [-–—] ")
_MAKES = regex(r"(?i)\b(?:create|write|add|generate|implement)(?: (?:a|an|the|new|file))* `?$|\bin `$")
# Many files have these names, so one in another folder is another file.
_COMMON = regex(r"index|init|main|mod|routes?|page|layout|types|utils|models")


def empty_ticks(report: Report, lists: ListHistory, tip: str) -> Iterator[Finding]:
    """`report` is of the tip, and `lists` has visited every commit up to it."""
    assert report.snapshot
    contracts = [entry.contract for entry in report.contracts]
    planner = Planner(EvidenceStore(report.snapshot, contracts), contracts, report.config)
    origins = Origins(lists.versions, planner.index, tip, lists)
    remains = Remains(planner, Relevance(planner, contracts, origins))
    for entry in report.contracts:
        for criterion in entry.contract.criteria:
            # Evidence that is sound today says more than history does.
            if criterion.passing and not entry.is_settled(criterion):
                yield from remains.abandoned(entry.contract, criterion)
    if not origins.repository.is_shallow:
        yield from _never_created(contracts, origins)


class Piece(NamedTuple):
    """The lines that a commit added to one definition, or outside any."""

    path: str
    name: str
    # The commit defined that name, or added the file.
    is_new: bool
    lines: frozenset[str]


def _is_code(path: str) -> bool:
    return bool(language_of(path)) or path.lower().endswith((*SUFFIXES, *_MORE_CODE))


def _definitions(content: bytes) -> dict[str, set[str]]:
    """Each line that says something, without its formatting, by the name last defined above it."""
    found: dict[str, set[str]] = defaultdict(set)
    name, first_lines = "", {}
    for line in content.decode("utf-8-sig", errors="replace").splitlines():
        if defined := _DEFINITION.match(line):
            name = defined[1]
            first_lines[name] = _FORMATTING.sub("", line[defined.end(1) :])
        elif len(_WORD.findall(line)) > 1 and not _NOT_WORK.match(line):
            found[name].add(_FORMATTING.sub("", line))
    # Many definitions begin alike, so a first line counts only where it is the whole.
    return {name: {line} for name, line in first_lines.items()} | found


class Remains:
    """What is left of the work of each pass. It is sought by its names and its lines, wherever they now are."""

    def __init__(self, planner: Planner, relevance: Relevance) -> None:
        self._index, self._relevance, self._origins = planner.index, relevance, relevance.origins
        self._repository = planner.index.snapshot.repository
        self._pieces = cache(lambda commit: list(self._added_by(self._origins.commits[commit])))
        self._has_lost = cache(lambda commit: any(self._is_gone([piece]) for piece in self._pieces(commit)))

    def abandoned(self, contract: Contract, criterion: Criterion) -> Iterator[Finding]:
        origin = self._origins.of(contract, criterion)
        # Reading tests is slow, and most passes have lost nothing.
        if origin is None or not any(self._has_lost(commit.id) for commit in origin.commits):
            return
        tests = self._relevance.came_with(contract, criterion)
        texts = {test.id: test.text for test in tests} or self._lost_test_files(origin)
        if any(tests.values()) or (not texts and self._keeps_other_files(origin)):
            return
        work = [piece for commit in origin.commits for piece in self._pieces(commit.id)]
        # The same commits may have brought other work. Its own work is what its tests use.
        used = {word for text in texts.values() for word in _WORD.findall(text)}
        own = [piece for piece in work if piece.is_new and piece.name in used]
        if not (self._is_gone(work) or self._is_gone(own)):
            return
        files = list(dict.fromkeys(piece.path for piece in own or work))
        what = f"work ({listed(files, 3)})"
        what += f" and tests ({listed(list(texts), 2)})" if texts else ""
        yield Finding(
            "pass-abandoned",
            contract.path,
            f"Still marked as passing, but the {what} that came with it in {origin.commits[0].id[:7]} "
            f"{'have' if texts else 'has'} since been deleted: {quoted(criterion.claim)}.",
            "Set it back to open, or bind the tests that prove it now: "
            f"`enforcer verify {shell_word(criterion.label)} --test FILE::NAME`.",
            criterion.line,
            criterion=criterion.label,
        )

    def _lost_test_files(self, origin: Origin) -> dict[str, str]:
        """The texts of those in other languages that came with this pass alone, if none of them is left."""
        blobs = {
            path: change.after
            for commit in origin.commits
            for path, change in commit.files.items()
            if change.after and not any(change.before) and path.lower().endswith(SUFFIXES)
            if self._index.role(path, change.after) in TEST_CODE
        }
        is_left = (self._index.snapshot.matching(posixpath.basename(path).lower()) for path in blobs)
        if not origin.is_sole or any(is_left):
            return {}
        return {path: text_of(self._repository.read_object(blob)) for path, blob in blobs.items()}

    def _keeps_other_files(self, origin: Origin) -> bool:
        """With no test to say what it was about, its work may be a setting or a picture."""
        return any(
            not (any(change.before) or _is_code(path) or is_note(path))
            and path in self._index.snapshot
            and self._index.role(path) == "work"
            for commit in origin.commits
            for path, change in commit.files.items()
        )

    def _added_by(self, commit: Commit) -> Iterator[Piece]:
        for path, change in commit.files.items():
            if change.after and _is_code(path) and self._index.role(path, change.after) == "work":
                earlier = [_definitions(self._repository.read_object(blob)) for blob in change.before if blob]
                had = {line for version in earlier for lines in version.values() for line in lines}
                for name, lines in _definitions(self._repository.read_object(change.after)).items():
                    if lines - had:
                        is_new = not any(name in version for version in earlier)
                        yield Piece(path, name, is_new, frozenset(lines - had))

    @cached_property
    def _today(self) -> tuple[set[str], set[str]]:
        """Every name that the work defines, and every line of it."""
        snapshot, names, lines = self._index.snapshot, set[str](), set[str]()
        for path in snapshot.under():
            if _is_code(path) and self._index.role(path) == "work":
                found = _definitions(snapshot.read(path) or b"")
                names.update(found)
                lines.update(*found.values())
        return names, lines

    def _is_gone(self, work: Sequence[Piece]) -> bool:
        """Work that only changed what was there may have been changed again, so some of it must have been new."""
        new = [piece for piece in work if piece.is_new]
        if not new:
            return False
        names, lines = self._today
        kept = sum(piece.name in names if piece.name else piece.path in self._index.snapshot for piece in new)
        if kept > _BY_CHANCE * len(new):
            return False
        written = set().union(*(piece.lines for piece in work))
        return len(written & lines) <= _BY_CHANCE * len(written)


def _ticked(contract: Contract) -> Iterator[Task]:
    if contract.feature:
        yield from (task for task in contract.feature.tasks if task.state == "done")
    elif contract.dialect in ("checklist", "task-master"):
        for entry in (entry for entry in contract.criteria if entry.passing):
            yield Task(contract.path, entry.line, entry.id, entry.claim, "done")


def _stated_files(text: str) -> Iterator[str]:
    """A bare name counts only where the task says to make it, since `Node.js` is no file."""
    for clause in _CLAUSE.split(text):
        for found in _STATED.finditer(clause):
            path, before = found[1], clause[: found.start()]
            is_file = "/" in path or (
                _MAKES.search(before) and not (path[0].isupper() and path.endswith(".js"))
            )
            # As in `Next.js/React.js`, `example.com/a.json` or `../shared/a.py`.
            has_odd_folder = any("." in folder[1:] for folder in path.split("/")[:-1])
            is_unsure = _UNSURE.search(before) or (_AGAINST.search(before) and not _BUILDS_IN.search(before))
            is_known = _is_code(path) or is_note(path) or path.endswith(_DATA)
            if is_file and is_known and not (has_odd_folder or is_unsure or _PLACEHOLDER.search(path)):
                yield path


def _never_created(contracts: Sequence[Contract], origins: Origins) -> Iterator[Finding]:
    stated = {task: list(_stated_files(task.text)) for contract in contracts for task in _ticked(contract)}
    planned = {path for paths in stated.values() for path in paths}
    ever = defaultdict(set)
    for commit in origins.commits.values() if planned else ():
        for path in commit.files:
            ever[_bare_name(path)].add(path)

    def was_created(path: str) -> bool:
        """A plan often guesses the folder or the ending wrong. Another task's file is no such guess."""
        for other in ever[name := _bare_name(path)]:
            is_same = f"/{posixpath.splitext(other)[0]}".endswith(f"/{posixpath.splitext(path)[0]}")
            if is_same or not (_COMMON.fullmatch(name) or other in planned):
                return True
        return False

    absent = sorted(path for path in planned if not was_created(path))
    ignored = origins.repository.ignore_rules(absent) if absent else {}
    for task, paths in stated.items():
        if missing := [path for path in dict.fromkeys(paths) if path in absent and path not in ignored]:
            yield Finding(
                "task-not-done",
                task.path,
                f"The task {task.label} is ticked, but no commit has ever had {listed(missing, 3)}.",
                "Untick it until it is done. If the work is in another file, say which in the task.",
                task.line,
            )


def _bare_name(path: str) -> str:
    """The same for `UserCard.tsx` and `user-card.jsx`."""
    return "".join(filter(str.isalnum, posixpath.splitext(posixpath.basename(path))[0].lower()))
