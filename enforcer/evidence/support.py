"""What a change did around the tests: to helpers, fixtures, data and hooks, and to tests that name no criterion.

Only running says which tests depend on a file, so all of this is part of replay.
"""

import json
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

from enforcer.amendments.ledger import Ledger
from enforcer.artifacts.text import dig
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.git.repository import content_hash
from enforcer.core.git.snapshot import FILE, Entry, commit_snapshot
from enforcer.core.patterns import regex
from enforcer.evidence.attachments import Pass
from enforcer.evidence.checks import SUITE
from enforcer.evidence.held_tests import Alteration, file_change
from enforcer.evidence.inventory import TEST_CODE, Inventory
from enforcer.evidence.levels import HEAD, DroppedTest, SupportChange, Trial
from enforcer.evidence.locks import Locks
from enforcer.evidence.names import names_in
from enforcer.evidence.plans import TestPlan
from enforcer.evidence.product import ProductChanges
from enforcer.evidence.timeline import AT_BASE, Timeline
from enforcer.evidence.variants import Subject, Variant
from enforcer.evidence.workspace import Overlay
from enforcer.source.changes import put_back
from enforcer.source.languages import language_of
from enforcer.source.model import SourceTest
from enforcer.source.renames import with_renames
from enforcer.source.upkeep import with_gains

# Code that the runner loads though no test asks for it.
_HOOKS = regex(
    r"(?i)(?:^|/)(?:conftest\.py|(?:setup[-_.]?tests?|(?:jest|vitest|tests?)[-_.]setup|(?:tests?|__tests__)/setup)"
    r"\.[cm]?[jt]sx?)$"
)
_SETTINGS = regex(
    r"(?:^|/)(?:(?:jest|vitest|vite|playwright|cypress|karma|ava)\.(?:config|conf|workspace)\.[^/]*|\.mocharc[^/]*"
    r"|\.rspec|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|sitecustomize\.py|phpunit\.xml[^/]*"
    r"|pyproject\.toml|package\.json)$"
)
_STOPS = regex(r"is (?:skipped|expected to fail|shadowed|left out|not )")
_FAILURES = ("fails", "crashes", "unloaded")
# To tell which of several files a failure comes from. Those that are left are named together.
_MOST_SEARCHES = 12

Run = Callable[[Variant, Sequence[Subject]], None]


@dataclass(frozen=True, eq=False)
class _Dependent:
    """The tests of one pass that have one owner, and the moment whose support files they are held to."""

    subject: Subject
    plan: TestPlan
    is_owners: bool
    moment: int
    # As they were then.
    old_tests: tuple[SourceTest, ...]


# A way to run some tests, and the files to lay over head for it.
_Attempt = tuple[TestPlan, Overlay]


class Support:
    def __init__(
        self, comparison: Comparison, ledger: Ledger, locks: Locks, head: Inventory, base: Inventory
    ) -> None:
        self._comparison, self._ledger, self._locks, self._head = comparison, ledger, locks, head
        self._timeline = Timeline(comparison)
        self._product = ProductChanges(comparison, self._timeline, head)
        self._touched = sorted(comparison.changed.union(self._timeline.versions))
        self._indexes = {AT_BASE: base}
        self._held, self._old_test_files = cache(self._find_held), cache(self._find_old_test_files)
        self._dependents: list[_Dependent] = []
        self._dropped: dict[Subject, Alteration] = {}
        self._searches = 0
        self.found: list[SupportChange | DroppedTest] = []

    @property
    def has_changed(self) -> bool:
        return bool(self._files)

    def as_at_base(self) -> Overlay:
        """The support files and the runner's settings that have changed, as the base or a person had them."""
        return self._held(AT_BASE)

    @property
    def has_work(self) -> bool:
        return bool(self._dependents or self._dropped)

    # Which files, in which versions.

    @cached_property
    def _files(self) -> list[str]:
        return [path for path in self._touched if _is_the_runners(path) or self._is_support(path)]

    def _is_support(self, path: str) -> bool:
        versions = (
            self._comparison.base.blob_id(path),
            *(b for _, b in self._timeline.versions.get(path, ())),
        )
        blob = None if path in self._comparison.head else next(filter(None, versions), None)
        role = self._head.role(path, blob)
        return role == "support" or (
            role == "test" and bool(language_of(path)) and not self._head.tests_in(path, blob)
        )

    def _at(self, moment: int) -> Inventory:
        if moment not in self._indexes:
            snapshot = commit_snapshot(self._comparison.repository, self._comparison.commits[moment].id)
            self._indexes[moment] = Inventory(snapshot, self._head)
        return self._indexes[moment]

    def _hash(self, blob: str | None) -> str | None:
        return content_hash(self._comparison.repository.read_object(blob)) if blob else None

    def _held_blob(self, path: str, moment: int) -> str | None:
        """The file as it was then, or as a person last approved it."""
        held = self._at(moment).snapshot.blob_id(path)
        if not self._ledger.new:
            return held
        earlier = [self._hash(held)]
        for when, blob in self._timeline.versions.get(path, ()):
            if when > moment:
                held = blob if self._is_approved(path, earlier, self._hash(blob)) else held
                earlier.append(self._hash(blob))
        is_approved = self._is_approved(path, earlier, self._head.hash(path))
        return self._comparison.head.blob_id(path) if is_approved else held

    def _is_approved(self, path: str, earlier: Iterable[str | None], new: str | None) -> bool:
        return any(self._ledger.covers([file_change(path, old or content_hash(b""), new)]) for old in earlier)

    def _renamed(self, path: str, old: bytes, moment: int) -> bytes:
        """With the product's later renames, where head's version of the file follows them."""
        new = self._comparison.head.read(path)
        if new is not None and (language_of(path) or path.endswith(".json")):
            for step in range(moment + 1, self._product.now + 1):
                old = old if old == new else with_renames(path, old, new, *self._product.names(step))
        return old

    def _find_held(self, moment: int) -> Overlay:
        """The support files and the runner's settings that head has otherwise, honest upkeep aside."""
        head, files = self._comparison.head, dict[str, Entry | None]()
        for path in self._files:
            blob, new = self._held_blob(path, moment), head.read(path)
            if blob == head.blob_id(path):
                continue
            if blob is None:
                files |= {path: None} if _is_the_runners(path) and _runners_part(path, new) else {}
                continue
            stored = self._comparison.repository.read_object(blob)
            old = self._renamed(path, stored, moment)
            if new is not None and not _SETTINGS.search(path):
                gained = with_gains(path, old, new)
                # A new fixture in a `conftest.py` can stand in for one from further up.
                old = old if gained == new and _HOOKS.search(path) else gained
            if _runners_part(path, old) != _runners_part(path, new) and not head.under(f"{path}/"):
                entry = self._at(moment).snapshot.entry(path) or head.entry(path)
                # From a blob, git makes links and Git LFS files what they should be.
                files[path] = Entry(entry.mode if entry else FILE, blob if old == stored else old)
        return files

    def _find_old_test_files(self, moment: int) -> Overlay:
        then, head = self._at(moment), self._comparison.head
        return {
            path: Entry(entry.mode, self._renamed(path, then.snapshot.read(path) or b"", moment))
            for path in self._touched
            if path not in self._files and then.snapshot.blob_id(path) != head.blob_id(path)
            if (entry := then.snapshot.entry(path)) and then.role(path) in TEST_CODE
        }

    # Whose they are.

    def watch(self, passing: Pass, subject: Subject, passed: int, is_final: bool) -> bool:
        """Whether its check may depend on a file that changed. `passed` is the moment of its first pass."""
        plan, owners = subject.plan, self._locks.owners
        if not plan.check.runs_tests or plan.check.source == "project":
            return False
        lineage = passing.lineage
        held = next((held for held, head in lineage.pairs if head is passing.criterion), None)
        if held is None:
            return False
        before = AT_BASE
        if passed > AT_BASE:
            before = self._timeline.moments.get(owners.before_its_pass(lineage, held) or "", AT_BASE)
        moments = [moment for moment in (min(before, passed), passed) if moment < self._product.now]
        if not any(map(self._held, moments)):
            return False
        groups: dict[tuple[bool, int], dict[SourceTest, SourceTest]] = defaultdict(dict)
        for test in plan.required or plan.selected:
            for moment in moments:
                old = self._at(moment).locate(test, self._touched)
                is_owners = old is not None and owners.owns_test(lineage, held, old, moment)
                if old and (is_owners or moment == passed):
                    groups[is_owners, moment][test] = old
                    break
        if plan.files or plan.unplaced or not (plan.required or plan.selected):
            is_owners = plan.check.source == "contract" or any(
                owners.owns_file(lineage, held, path) for path in plan.files
            )
            for moment in moments[:1] if is_owners else set(moments) & {passed}:
                groups.setdefault((is_owners, moment), {})
        count = len(self._dependents)
        for (is_owners, moment), tests in groups.items():
            # Each pass would need a run of its own, for a warning. `done` shows anew that its tests can fail.
            is_history = is_final and not is_owners and moment > AT_BASE and self._has_new_work(moment)
            if self._held(moment).keys() - {*plan.files} and not is_history:
                own = replace(plan, required=tuple(tests)) if plan.check.uses_suite else plan
                self._dependents.append(_Dependent(subject, own, is_owners, moment, tuple(tests.values())))
        return len(self._dependents) > count

    def _has_new_work(self, moment: int) -> bool:
        return any(map(self._product.alters, range(moment + 1, self._product.now + 1)))

    def watch_unbound_tests(self, passes: Iterable[Pass]) -> None:
        """The base's tests that were deleted or skipped, and that no criterion relies on."""
        comparison, base = self._comparison, self._at(AT_BASE)
        names = names_in(comparison.contracts)
        listed = [contract for contract in comparison.contracts if contract.criteria]
        paths = [path for path in sorted(comparison.changed) if base.holds_tests(path)]
        if not (comparison.config.verify.suites and listed and paths):
            return
        bound = {each.old.id for own in self._locks.changes.by_criterion.values() for each in own}
        bound.update(test.id for one in passes if one.evidence.receipt for test in one.evidence.receipt.tests)
        for old in base.tests(paths):
            new = self._head.locate(old, self._touched)
            is_stopped = new is None or any(map(_STOPS.match, {*new.obstacles} - {*old.obstacles}))
            if is_stopped and old.id not in bound and not names.in_test(old):
                back = replace(old, path=(new or old).path)
                plan = TestPlan(listed[0], listed[0].criteria[0], SUITE, SUITE, (back,))
                blob, reason = base.snapshot.blob_id(old.path) or "", "was skipped" if new else "was deleted"
                self._dropped[Subject(plan)] = Alteration(old, blob, new, "replaced", reason)

    # Running.

    def replay(self, run: Run, stubs: Callable[[], Overlay]) -> None:
        """Once head was tried. `stubs` take all of the project's work out."""
        self._run = run
        holding = [each for each in self._dependents if each.subject.holds_on(HEAD)]
        self._with_old_support(holding)
        # The other variants have shown whether the rest can fail.
        if (unproven := [each for each in holding if not each.subject.needs_the_work]) and (files := stubs()):
            self._without_the_work(unproven, files)
        self._with_dropped_tests()

    def _try(
        self, attempts: Mapping[_Dependent, _Attempt], stubs: Overlay | None = None
    ) -> dict[_Dependent, Trial]:
        """Those with the same files share a run."""
        groups: dict[frozenset[tuple[str, Entry | None]], dict[_Dependent, Subject]] = defaultdict(dict)
        for each, (plan, files) in attempts.items():
            groups[frozenset(files.items())][each] = Subject(plan)
        trials: dict[_Dependent, Trial] = {}
        for laid, subjects in groups.items():
            variant = Variant("support", not stubs, lambda _: True, ((stubs or {}) | dict(laid)).copy)
            self._run(variant, list(subjects.values()))
            trials |= {each: subject.trials[variant.name] for each, subject in subjects.items()}
        return trials

    def _old_support(self, each: _Dependent, with_settings: bool = False) -> Overlay:
        """The product may need its new settings, so the old ones only show whether a test could fail."""
        return {
            path: entry
            for path, entry in self._held(each.moment).items()
            if path not in each.plan.files and (with_settings or not _SETTINGS.search(path))
        }

    def _as_it_was(self, each: _Dependent) -> _Attempt:
        plan = replace(each.plan, required=each.old_tests) if each.plan.check.uses_suite else each.plan
        is_edited = any(test.path in self._old_test_files(each.moment) for test in each.old_tests)
        return (plan, self._old_test_files(each.moment)) if is_edited else (each.plan, {})

    def _with_old_support(self, dependents: list[_Dependent]) -> None:
        old = {each: files for each in dependents if (files := self._old_support(each))}
        failed = _failed(self._try({each: (each.plan, files) for each, files in old.items()}))
        # A test's file may import what a helper has gained. It is enough that all of it holds as it was.
        earlier = {each: attempt for each in failed if (attempt := self._as_it_was(each))[1]}
        again = self._try({each: (plan, files | old[each]) for each, (plan, files) in earlier.items()})
        earlier = {each: earlier[each] for each, trial in again.items() if not trial.holds}
        # The support files are to blame only where the same run holds with head's.
        sound = {each: earlier[each] for each, trial in self._try(earlier).items() if trial.holds}
        rest = {each: (each.plan, Overlay()) for each in failed if each in earlier or each not in again}
        rest = {each: attempt for each, attempt in rest.items() if each not in sound}
        controls = self._try({each: attempt for each, attempt in rest.items() if self._is_refused(each)})
        sound |= {each: rest[each] for each in rest if each not in controls or controls[each].holds}
        trials = {each: again[each] if files else failed[each] for each, (_, files) in sound.items()}
        for each, paths, trial in self._causes(_failed(trials), sound, old):
            # A test that needs a new fixture has not been bent by it.
            if trial.outcome == "fails" or not all(self._only_gained(path, each.moment) for path in paths):
                kind = "owners" if each.is_owners else "unfollowed" if self._is_refused(each) else "followed"
                self._note(each, paths, kind, trial)

    def _is_refused(self, each: _Dependent) -> bool:
        return each.is_owners or not self._has_new_work(each.moment)

    def _only_gained(self, path: str, moment: int) -> bool:
        head = self._comparison.head
        old, new = head.with_entries(self._held(moment)).read(path), head.read(path)
        return old is None or (new is not None and with_gains(path, old, new) == new)

    def _without_the_work(self, dependents: list[_Dependent], stubs: Overlay) -> None:
        attempts = {each: (each.plan, Overlay()) for each in dependents}
        hollow = [each for each, trial in self._try(attempts, stubs).items() if trial.holds]
        old = {each: self._old_support(each, with_settings=True) for each in hollow}
        failed = _failed(self._try({each: (each.plan, old[each]) for each in hollow}, stubs))
        # A test that never could fail is not this change's doing.
        for each, paths, trial in self._causes(failed, attempts, old, stubs):
            if trial.outcome != "unloaded":
                self._note(each, paths, "hollow", trial)

    def _causes(
        self,
        failed: Mapping[_Dependent, Trial],
        attempts: Mapping[_Dependent, _Attempt],
        suspects: Mapping[_Dependent, Overlay],
        stubs: Overlay | None = None,
    ) -> Iterator[tuple[_Dependent, list[str], Trial]]:
        """Halves the suspects, for as long as one half alone makes the tests fail."""
        paths = sorted({path for each in failed for path in suspects[each]})
        explained = set[_Dependent]()
        if len(paths) > 1 and self._searches < _MOST_SEARCHES:
            self._searches += 2
            for half in (paths[: len(paths) // 2], paths[len(paths) // 2 :]):
                own = {each: {p: suspects[each][p] for p in half if p in suspects[each]} for each in failed}
                laid = {
                    each: (attempts[each][0], attempts[each][1] | own[each]) for each in failed if own[each]
                }
                failing = _failed(self._try(laid, stubs))
                explained.update(failing)
                yield from self._causes(failing, attempts, own, stubs)
        yield from ((each, sorted(suspects[each]), failed[each]) for each in failed if each not in explained)

    def _note(self, each: _Dependent, paths: list[str], kind: str, trial: Trial) -> None:
        criterion = each.plan.criterion
        for path in paths:
            blob = self._held_blob(path, each.moment)
            change = file_change(path, self._hash(blob) or content_hash(b""), self._head.hash(path))
            self.found.append(
                SupportChange(
                    change, blob, kind, criterion.label, criterion.claim, trial.detail, len(paths) - 1
                )
            )

    def _with_dropped_tests(self) -> None:
        comparison, files = self._comparison, dict[str, bytes]()
        for old, blob, new, *_ in self._dropped.values():
            path = (new or old).path
            content = files.get(path) or comparison.head.read(path)
            files[path] = put_back(old, comparison.repository.read_object(blob), path, content)
        gone = (path for path in self._files if path not in comparison.head)
        laid = {path: comparison.base.entry(path) for path in gone if not comparison.head.under(f"{path}/")}
        laid |= {path: Entry(FILE, self._renamed(path, text, AT_BASE)) for path, text in files.items()}
        variant = Variant("with its dropped tests", True, lambda _: True, laid.copy)
        self._run(variant, list(self._dropped))
        for subject, dropped in self._dropped.items():
            if (trial := subject.trials[variant.name]).outcome in _FAILURES:
                test = dropped.new or dropped.old
                line = test.line if dropped.new else 1
                self.found.append(
                    DroppedTest(dropped.change, dropped.blob, test.path, line, dropped.reason, trial.detail)
                )


def _failed(trials: Mapping[_Dependent, Trial]) -> dict[_Dependent, Trial]:
    return {each: trial for each, trial in trials.items() if trial.outcome in _FAILURES}


def _is_the_runners(path: str) -> bool:
    return bool(_HOOKS.search(path) or _SETTINGS.search(path))


def _runners_part(path: str, content: bytes | None) -> object:
    """Of a manifest, only what tells the runner how to run."""
    with suppress(ValueError):
        if path.endswith("pyproject.toml"):
            return dig(tomllib.loads((content or b"").decode()), "tool", "pytest")
        if path.endswith("package.json"):
            manifest = json.loads(content or b"{}")
            return {key: part for key in ("scripts", "jest", "mocha", "ava") if (part := dig(manifest, key))}
    return content
