"""Where each pass came from: the commits that made it, the tests that they added, and where those are now."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from enforcer.contracts import names
from enforcer.contracts.history.succession import continues
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.git.history import Commit, FileChange, log
from enforcer.core.paths import AMENDMENTS_FOLDER
from enforcer.evidence.inventory import Inventory
from enforcer.source.languages import may_hold_tests
from enforcer.source.model import SourceTest

# A contract's key, and the subject of one of its criteria.
_Name = tuple[str, str]
# Out of 100. Below it, a test that came as another went is a new test.
_ALIKE = 75


class Step(NamedTuple):
    """What one commit did to one list."""

    # None where it is gone, unreadable or no list.
    contract: Contract | None
    was_a_list: bool
    passed: list[Criterion]
    # It changed no more than statuses, and skipped nothing.
    is_plain: bool = False


class ListHistory:
    """The commit that wrote each criterion, and the one that last passed it. Parents are visited first."""

    def __init__(self, versions: Versions) -> None:
        self.versions = versions
        self.latest: dict[str, Contract] = {}
        self.written_in: dict[_Name, str] = {}
        self.passed_in: dict[_Name, str] = {}
        # How many criteria each commit passed.
        self.passes: Counter[str] = Counter()

    def commits(self, tip: str) -> list[Commit]:
        """Those that may have changed a list or an amendment, with only those files."""
        needles = (*names.NEEDLES, ".md", AMENDMENTS_FOLDER)
        # Configured paths may have any name, so then every commit is read.
        patterns = [] if self.versions.reader.patterns else [f":(icase)*{needle}*" for needle in needles]
        return log(self.versions.repository, "--full-history", tip, paths=patterns)

    def visit(self, commit: Commit) -> dict[str, Step]:
        return {path: self._step(commit, path, one) for path, one in self.versions.touched(commit).items()}

    def _step(self, commit: Commit, path: str, change: FileChange) -> Step:
        parents = self.versions.parents(commit, path, change)
        contract, was_a_list = self.versions.readable(path, change.after, commit.id), any(parents)
        if contract is None:
            return Step(None, was_a_list, [])
        earlier, self.latest[path] = self.latest.get(path), contract
        if (
            len(parents) == 1
            and (parent := parents[0])
            and parent.all_but_statuses == contract.all_but_statuses
        ):
            pairs = zip(parent.criteria, contract.criteria, strict=True)
            changed = [new for old, new in pairs if old.state != new.state]
            is_plain = all(entry.state != "skip" for entry in changed) and not contract.is_markdown
        else:
            if not was_a_list:
                # It was unreadable or absent for a while, or has just moved here.
                parents = [earlier, *self._moved_from(commit, contract)]
            same_list = (old for old in parents if old and old.key == contract.key)
            before = {subject(entry) for old in same_list for entry in old.criteria if entry.passing}
            changed, is_plain = [entry for entry in contract.criteria if subject(entry) not in before], False
            for entry in changed:
                self.written_in.setdefault((contract.key, subject(entry)), commit.id)
        passed = [entry for entry in changed if entry.passing]
        self.passed_in |= {(contract.key, subject(entry)): commit.id for entry in passed}
        self.passes[commit.id] += len(passed)
        return Step(contract, was_a_list, passed, is_plain)

    def _moved_from(self, commit: Commit, contract: Contract) -> Iterator[Contract]:
        """A moved list keeps the history of its passes."""
        for path, change in commit.files.items():
            if change.after or path not in self.latest:
                continue
            old = self.versions.readable(path, change.before[0])
            if old and continues(old, contract):
                for known in (self.written_in, self.passed_in):
                    known |= {(contract.key, name): at for (key, name), at in known.items() if key == old.key}
                yield replace(old, path=contract.path)


class Origin(NamedTuple):
    # The commit that passed it, then those before it since the previous pass.
    commits: list[Commit]
    # No other criterion passed with it.
    is_sole: bool
    # The commit that wrote the criterion.
    written_in: str

    @property
    def was_born_passing(self) -> bool:
        """Then its work may be older than the list."""
        return self.written_in == self.commits[0].id


class Origins:
    """`index` is of the files as they are now. A history that is given has visited every commit up to `tip`."""

    def __init__(
        self, versions: Versions, index: Inventory, tip: str | None, history: ListHistory | None = None
    ) -> None:
        self.repository, self._versions, self._index, self._tip = versions.repository, versions, index, tip
        if history:
            self._history = history
        self._turnover = cache(self._find_turnover)
        self._origin = cache(self._find_origin)
        self.now = cache(self._follow)

    @cached_property
    def commits(self) -> dict[str, Commit]:
        return {commit.id: commit for commit in log(self.repository, self._tip)} if self._tip else {}

    @cached_property
    def _order(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.commits)}

    @cached_property
    def _history(self) -> ListHistory:
        history = ListHistory(self._versions)
        for commit in history.commits(self._tip) if self._tip else ():
            history.visit(commit)
        return history

    def of(self, contract: Contract, criterion: Criterion) -> Origin | None:
        """None for a pass that is not committed."""
        history, name = self._history, (contract.key, subject(criterion))
        if (passed := history.passed_in.get(name)) is None:
            return None
        return self._origin(history.written_in.get(name, passed), passed)

    def _find_origin(self, written: str, passed: str) -> Origin:
        history, found, waiting = self._history, {}, [passed]
        for each in waiting:
            is_own = each == passed or not history.passes[each]
            if is_own and each not in found and self._order.get(each, -1) >= self._order[written]:
                found[each] = self.commits[each]
                waiting += found[each].parents
        return Origin(list(found.values()), history.passes[passed] == 1, written)

    def predates(self, test: SourceTest, origin: Origin) -> bool:
        """Whether the test was there before the work on a pass began."""
        found = (
            self.repository.find_object(f"{commit}:{test.path}") for commit in origin.commits[-1].parents
        )
        return any(test.id in self._index.tests_in(test.path, each[0]) for each in found if each)

    def added(self, commit: str) -> list[SourceTest]:
        """The tests that it wrote, as they were then. Those that it only moved or renamed are not among them."""
        return self._turnover(commit)[0]

    def _tests_of(self, path: str, blob: str | None) -> dict[str, SourceTest]:
        return self._index.tests_in(path, blob) if blob else {}

    def _find_turnover(self, commit: str) -> tuple[list[SourceTest], dict[str, SourceTest | None]]:
        """The tests that it added, and by id what became of each that it took from its place."""
        came: list[SourceTest] = []
        went: list[SourceTest] = []
        for path, change in self.commits[commit].files.items():
            if may_hold_tests(path):
                before = {
                    name: one for blob in change.before for name, one in self._tests_of(path, blob).items()
                }
                after = self._tests_of(path, change.after)
                came += (test for name, test in after.items() if name not in before)
                went += (test for name, test in before.items() if name not in after)
        heirs = {test.id: _heir(test, came) for test in went}
        moved = {test.id for test in heirs.values() if test}
        return [test for test in came if test.id not in moved], heirs

    @cached_property
    def _touching(self) -> dict[str, list[str]]:
        """By path, the commits that changed or deleted it."""
        found = defaultdict(list)
        for commit in self.commits.values():
            for path, change in commit.files.items():
                if any(change.before):
                    found[path].append(commit.id)
        return found

    def _follow(self, test: SourceTest, since: str) -> SourceTest | None:
        """What a test that this commit had is now, through every move and rename."""
        if found := self._index.tests_in(test.path).get(test.id):
            return found
        for commit in self._touching.get(test.path, ()):
            if self._order[commit] > self._order[since] and test.id in (heirs := self._turnover(commit)[1]):
                if heir := heirs[test.id]:
                    return self.now(heir, commit)
                break
        # It may have been copied in one commit and deleted in another, or moved since the last one.
        return self._index.locate(test)


def _heir(test: SourceTest, arrivals: list[SourceTest]) -> SourceTest | None:
    """Unlike a lock, history also follows a test that was reworked as it moved."""
    from rapidfuzz import fuzz, process

    from enforcer.source.changes import follow

    if found := follow(test, arrivals) or next((new for new in arrivals if new.name == test.name), None):
        return found
    best = process.extractOne(
        test.text, [new.text for new in arrivals], scorer=fuzz.ratio, score_cutoff=_ALIKE
    )
    return arrivals[best[2]] if best else None
