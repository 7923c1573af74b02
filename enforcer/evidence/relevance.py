"""Which existing tests are about a criterion, by what its entry cites, by history and by their words."""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Literal, NamedTuple, Self

from enforcer.contracts.history.versions import Versions
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.git.history import Commit
from enforcer.core.patterns import regex
from enforcer.evidence.names import Named, words
from enforcer.evidence.origins import Origin, Origins
from enforcer.evidence.plans import Planner
from enforcer.source.languages import language_of
from enforcer.source.model import SourceTest

Reason = Literal["named", "older", "cited", "history", "words"]
# A contract's key, and a position in it.
_Key = tuple[str, int]

_FILLER = """a all also an and any are as at be been by can check correct correctly create do does each ensure for from
function get give handle has have if implement in into is it its make must new no not of on or pass properly return set
shall should so spec system test that the their then there this to unit use user valid verify want when where which
will with work"""
_ENDING = regex(r"(?<=\w{3})(?:ations?|ating|ated|ates?|ions?|ings?|ies|ied|ed|es|(?<!s)s|e|y)$")
_FILE = regex(r"[\w@.\[\]/-]{1,300}\.\w{2,4}(?!\w)")
_TEST_FUNCTION = regex(r"(?<![\w/:])(?:test_|Test[A-Z])\w++(?![./]\w|::)")
# A word of the steps or of the file's name counts for less than one of the claim or the title.
_ASIDE = 0.4
# Likeness, from 0 to 1: enough to count at all, to choose among the tests of a commit, and to stand alone.
_FAINT, _CLEAR, _STRONG = 0.12, 0.2, 0.4
_MOST_COMMITS = 3


class Proposal(NamedTuple):
    tests: Sequence[SourceTest] = ()
    reasons: Sequence[Reason] = ()
    # The tests that came with its pass and have since been deleted, as they were.
    gone: Sequence[SourceTest] = ()
    # Only their words say that the tests are this criterion's.
    is_guess: bool = False


def _stems(*texts: str) -> set[str]:
    found: set[str] = set()
    for word in words(" ".join(texts)):
        if word >= "\u2e80":
            # Chinese and Japanese have no spaces, so pairs of characters stand in for words.
            found.update(word[start : start + 2] for start in range(len(word) - 1))
        elif len(word) > 1:
            found.add(_ENDING.sub("", word))
    return found


_IGNORED = _stems(_FILLER)


def _weights(main: Iterable[str], aside: Iterable[str]) -> dict[str, float]:
    return dict.fromkeys(_stems(*aside) - _IGNORED, _ASIDE) | dict.fromkeys(_stems(*main) - _IGNORED, 1.0)


def _wording(criterion: Criterion) -> list[str]:
    return [*(text for name, text in criterion.terms.texts if name != "category"), *criterion.terms.steps]


class Nearest(NamedTuple):
    """The criteria that a test is most like. Several may be worded alike."""

    likeness: float
    keys: list[_Key]


class Likeness:
    """The cosine of a test's title and a criterion's text, where a word that few criteria have weighs most."""

    def __init__(self, contracts: Sequence[Contract]) -> None:
        texts = {
            (contract.key, entry.position): _weights([entry.claim], _wording(entry))
            for contract in contracts
            for entry in contract.criteria
        }
        counts = Counter(word for text in texts.values() for word in text)
        self._rarity = {word: math.log(1 + len(texts) / count) for word, count in counts.items()}
        # A word that no criterion has says that the test is about something else, but may only be jargon.
        self._unknown = math.log(1 + len(texts)) / 2
        self._holders: dict[str, dict[_Key, float]] = defaultdict(dict)
        for key, text in texts.items():
            for word, weight in self._unit(text).items():
                self._holders[word][key] = weight
        self.nearest = cache(self._find_nearest)

    def _unit(self, text: dict[str, float]) -> dict[str, float]:
        weighted = {word: weight * self._rarity.get(word, self._unknown) for word, weight in text.items()}
        length = math.hypot(*weighted.values()) or 1
        return {word: weight / length for word, weight in weighted.items()}

    def _title(self, test: SourceTest) -> dict[str, float]:
        return self._unit(_weights(test.name, [_file_name(test.path)]))

    def _find_nearest(self, test: SourceTest) -> Nearest:
        scores: dict[_Key, float] = defaultdict(float)
        for word, weight in self._title(test).items():
            for key, own in self._holders.get(word, {}).items():
                scores[key] += weight * own
        best = max(scores.values(), default=0)
        return Nearest(best, [key for key, score in scores.items() if score == best])

    def fits(self, test: SourceTest, key: _Key, least: float, share: float) -> bool:
        """Whether it is that much like the criterion, with that share of its likeness to any other."""
        score = sum(weight * self._holders[word].get(key, 0) for word, weight in self._title(test).items())
        return score >= max(least, share * self.nearest(test).likeness)


class Relevance:
    def __init__(self, planner: Planner, contracts: Sequence[Contract], origins: Origins) -> None:
        self._planner, self._index, self.origins = planner, planner.index, origins
        self._contracts = [contract for contract in contracts if contract.has_statuses]
        self._shared_out = cache(self._share_out)

    @classmethod
    def of(cls, planner: Planner, contracts: Sequence[Contract]) -> Self:
        """With the history that leads to the planner's files."""
        snapshot = planner.index.snapshot
        tip = snapshot.commit or snapshot.repository.resolve("HEAD")
        return cls(
            planner, contracts, Origins(Versions(snapshot.repository, planner.config), planner.index, tip)
        )

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness(self._contracts)

    def propose(self, contract: Contract, criterion: Criterion) -> Proposal:
        """The tests that name it, and those that the best other clue leads to. Words alone are the last resort."""
        came = self.came_with(contract, criterion)
        kept = [now for now in came.values() if now and self._is_there(now)]
        clues: dict[Reason, list[SourceTest]] = {"named": self._planner.binder.tests(contract, criterion)}
        if cited := self._cited(contract, criterion, kept):
            clues["cited"] = cited
        elif kept:
            clues["history"] = kept
        elif not clues["named"]:
            alike = self._by_words.get((contract.key, criterion.position), ())
            clues["words"] = [test for test in alike if not self._names_another(test, contract, criterion)]
            older = self._planner.binder.older(contract, criterion)
            clues["older"] = [test for test in older if self.is_about(test, contract, criterion)]
            if not any(clues.values()):
                clues["cited"] = self._left_over(contract, criterion)
        origin = self.origins.of(contract, criterion)
        has_own = origin is not None and bool(self._added(self._own_commits(origin, contract, criterion)))
        return Proposal(
            list(dict.fromkeys(test for tests in clues.values() for test in tests)),
            [reason for reason, tests in clues.items() if tests],
            [test for test, now in came.items() if now is None],
            is_guess=not (clues["named"] or cited or (kept and has_own)),
        )

    def cites(self, test: SourceTest, contract: Contract, criterion: Criterion) -> bool:
        return test.path in self._citations[contract.key, criterion.position]

    def is_about(
        self, test: SourceTest, contract: Contract, criterion: Criterion, is_new: bool = False
    ) -> bool:
        """Whether words or history connect the two. It takes less than a proposal, since someone chose the test.

        `is_new`: the change under check brings the test or the pass. An id does not count: it may be an older list's.
        """
        key = contract.key, criterion.position
        if self._names_another(test, contract, criterion):
            return False
        if self._likeness.fits(test, key, _FAINT, 2 / 3) or test in self._by_words.get(key, ()):
            return True
        if test in self.came_with(contract, criterion).values():
            return True
        if self._likeness.nearest(test).likeness >= _CLEAR:
            return False
        # Its title says nothing either way.
        claimed = _stems(criterion.claim) - _IGNORED
        if 3 * len(claimed & _stems(test.text)) >= len(claimed) > 0:
            return True
        origin = self.origins.of(contract, criterion)
        if origin and origin.was_born_passing and self._are_words_mute:
            return True
        return (is_new or self._are_words_mute) and not (origin and self.origins.predates(test, origin))

    @cached_property
    def _are_words_mute(self) -> bool:
        """As where the list and the tests are in different languages."""
        return all(self._likeness.nearest(test).likeness < _CLEAR for test in self._tests)

    def _is_there(self, test: SourceTest) -> bool:
        return self._index.holds_tests(test.path)

    def _names_another(self, test: SourceTest, contract: Contract, criterion: Criterion) -> bool:
        named = self._planner.binder.names.in_test(test)
        return bool(named) and Named(contract, criterion) not in named

    # By history.

    def came_with(self, contract: Contract, criterion: Criterion) -> dict[SourceTest, SourceTest | None]:
        """The tests that were written for its pass, each with what it is now."""
        origin, key = self.origins.of(contract, criterion), (contract.key, criterion.position)
        if origin is None:
            return {}
        added = self._added(self._own_commits(origin, contract, criterion))
        if not added:
            added = [each for commit in origin.commits for each in self._shared_out(commit.id).get(key, ())]
        return {
            test: self.origins.now(test, commit)
            for test, commit in added
            if not self._names_another(test, contract, criterion)
        }

    def _share_out(self, commit: str) -> dict[_Key, list[tuple[SourceTest, str]]]:
        """The tests that it added, by the criterion that each is most like."""
        found = defaultdict(list)
        for test in self.origins.added(commit):
            likeness, keys = self._likeness.nearest(test)
            if likeness >= _CLEAR:
                for key in keys:
                    found[key].append((test, commit))
        return found

    def _added(self, commits: Iterable[Commit]) -> list[tuple[SourceTest, str]]:
        return [(test, commit.id) for commit in commits for test in self.origins.added(commit.id)]

    def _own_commits(self, origin: Origin, contract: Contract, criterion: Criterion) -> list[Commit]:
        """Those that were made for it alone: their subject says so, or they are the last work before a sole pass."""
        names, own = self._planner.binder.names, [Named(contract, criterion)]
        said = {commit.id: names.of(contract.path, [commit.subject]) for commit in origin.commits}
        work = [
            commit.id
            for commit in origin.commits
            if any(map(language_of, commit.files))
            and (commit.id != origin.written_in or origin.was_born_passing)
        ]
        # A long stretch with no pass has other work in it.
        last = () if not origin.is_sole else work if len(work) <= _MOST_COMMITS else work[:1]
        found = [
            commit
            for commit in origin.commits
            if said[commit.id] == own or (commit.id in last and not said[commit.id])
        ]
        if found or not origin.was_born_passing:
            return found
        # The list may have come here after its first stories were built. An older list may have had the id too.
        claimed = _stems(criterion.claim) - _IGNORED
        naming = self._naming_commits.get((contract.key, criterion.position), ())
        return [one for one in naming if 2 * len(claimed & _stems(one.subject)) >= len(claimed) > 0]

    @cached_property
    def _naming_commits(self) -> dict[_Key, list[Commit]]:
        """Those whose subject names one criterion alone."""
        found = defaultdict(list)
        for commit in self.origins.commits.values():
            if len(named := self._planner.binder.names.of("", [commit.subject])) == 1:
                found[named[0].contract.key, named[0].criterion.position].append(commit)
        return found

    # By citation.

    @cached_property
    def _citations(self) -> dict[_Key, dict[str, str]]:
        """For each criterion, the test files that its entry or its tasks mention, each with the texts that do."""
        found: dict[_Key, dict[str, str]] = defaultdict(lambda: defaultdict(str))
        for contract in self._contracts:
            for entry in contract.criteria:
                for text in _texts_of(contract, entry):
                    for paths in self._files_in(text):
                        if len(paths) == 1:
                            found[contract.key, entry.position][paths.pop()] += f"{text}\n"
        return found

    def _files_in(self, text: str) -> Iterator[set[str]]:
        """For each file or test function that the text mentions, the paths that it may mean."""
        for name in _FILE.findall(text.replace("\\", "/")):
            ending = "/" + name.removeprefix("./")
            yield {path for path in self._files[posixpath.basename(name)] if f"/{path}".endswith(ending)}
        for name in _TEST_FUNCTION.findall(text):
            yield {test.path for test in self._tests if name in test.name}

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self._index.paths:
            by_name[posixpath.basename(path)].append(path)
        return by_name

    @cached_property
    def _tests(self) -> list[SourceTest]:
        return self._index.tests()

    @cached_property
    def _citers(self) -> Counter[str]:
        return Counter(path for files in self._citations.values() for path in files)

    def _cited(
        self, contract: Contract, criterion: Criterion, came: Sequence[SourceTest]
    ) -> list[SourceTest]:
        """The tests that it mentions by name. Of a whole file, those that came with it or fit it, if that tells."""
        key, found = (contract.key, criterion.position), []
        for path, text in self._citations[key].items():
            tests = list(filter(self._is_there, self._index.tests_in(path).values()))
            own = [test for test in tests if _is_mentioned(test, text)] or [
                test for test in tests if test in came
            ]
            if not own and self._citers[path] == 1 and not path.endswith(".rs"):
                own = tests
            found += own or [test for test in tests if self._likeness.fits(test, key, _CLEAR, 2 / 3)]
        return found

    def _left_over(self, contract: Contract, criterion: Criterion) -> list[SourceTest]:
        """Where nothing tells its share of the files that it cites: their tests that are clearly no other's."""
        return [
            test
            for test in self._index.tests(self._citations[contract.key, criterion.position])
            if self._is_there(test) and not self._names_another(test, contract, criterion)
            if self._likeness.nearest(test).likeness < _CLEAR
        ]

    # By words.

    @cached_property
    def _by_words(self) -> dict[_Key, list[SourceTest]]:
        """Each test goes to the criterion that it is most like, or else to the only one that its file is named for."""
        claims = {
            (contract.key, entry.position): _stems(entry.claim)
            for contract in self._contracts
            for entry in contract.criteria
        }
        found, by_file = defaultdict(list), defaultdict(list)
        for path in filter(self._index.holds_tests, self._index.paths):
            name = _stems(_file_name(path)) - _IGNORED
            namesakes = [key for key, claim in claims.items() if name and name <= claim]
            for test in self._index.tests_in(path).values():
                likeness, keys = self._likeness.nearest(test)
                if likeness >= _STRONG:
                    found[keys[0]].append(test)
                elif len(namesakes) == 1 and namesakes[0] in keys:
                    by_file[namesakes[0]].append(test)
        return by_file | found


def _file_name(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _texts_of(contract: Contract, criterion: Criterion) -> Iterator[str]:
    terms = criterion.terms
    yield from (*_wording(criterion), *criterion.notes, *criterion.citations, *terms.probes)
    yield from (text for _, text in terms.extras)
    for task in contract.feature.serving.get(criterion.position, ()) if contract.feature else ():
        yield from (task.text, *task.commands)


def _is_mentioned(test: SourceTest, text: str) -> bool:
    """A title of one plain word may be there by chance."""
    return any(
        f"::{part}" in text or len(words(part)) > 1
        for part in test.name
        if re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text)
    )
