"""Running plans in one place, each distinct run once, with some files laid over it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from enforcer.check.replay.checkout import write_files
from enforcer.core.config.settings import VerifySettings
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.sides import Sides
from enforcer.core.git.snapshot import Entry
from enforcer.core.text import one_line
from enforcer.rules.evidence.deciding import SharedRun, run_key, run_together
from enforcer.rules.evidence.plans import Plan
from enforcer.runners.environment import check_environment
from enforcer.runners.model import RunResult, Site

Laid = dict[str, Entry | None]


class Place(Protocol):
    repository: Repository
    env: dict[str, str]

    def refresh(self) -> RunResult | None:
        """Make it ready for a check. Returns the set-up command's failure, if it has one."""


@dataclass
class WorkingTree:
    """The user's own files, as they are."""

    repository: Repository
    env: dict[str, str] = field(default_factory=check_environment)

    def refresh(self) -> None:
        return None


class Round(NamedTuple):
    place: Place
    # What `unchanged` judges there.
    change: Sides
    # The files to lay over the place, for the plans that share a run.
    laid: Callable[[list[Plan]], Laid] | None = None
    # What to do once they are laid. It gives a failure, or None.
    then: Callable[[], RunResult | None] | None = None
    whole: bool = False
    brief: bool = True
    # On a broken base a failure says nothing, but a pass still shows a check of nothing.
    despite_set_up: bool = False
    timeout: float | None = None


def entries_of(snapshot: Snapshot, paths: frozenset[str]) -> Laid:
    return {path: snapshot.entry(path) for path in paths}


class Trials:
    def __init__(self, settings: VerifySettings, progress: Callable[[int, int], None] | None) -> None:
        self._settings, self._progress = settings, progress or (lambda done, total: None)
        self._done = 0

    def run(self, plans: Sequence[Plan], how: Round) -> dict[Plan, SharedRun]:
        groups: dict[str, list[Plan]] = {}
        for plan in plans:
            groups.setdefault(run_key(plan), []).append(plan)
        runs: dict[Plan, SharedRun] = {}
        total = self._done + len(groups)
        for group in groups.values():
            self._progress(self._done, total)
            runs |= dict.fromkeys(group, self._run(group, how))
            self._done += 1
        if groups:
            self._progress(self._done, total)
        return runs

    def _run(self, plans: list[Plan], how: Round) -> SharedRun:
        # `unchanged` reads only git's objects.
        failure = None if "unchanged" in plans[0].spec else self._prepare(plans, how)
        if failure and not how.despite_set_up:
            return SharedRun(failure)
        settings = replace(
            self._settings, timeout=min(how.timeout or self._settings.timeout, self._settings.timeout)
        )
        site = Site(how.place.repository, settings, how.place.env, lambda: how.change, plans[0].contract.path)
        try:
            run = run_together(plans, site, how.whole, how.brief)
        except DocumentError as error:
            return SharedRun(RunResult(False, f"the check cannot run: {error.problem}"))
        except EnforcerError as error:
            return SharedRun(RunResult(False, one_line(f"{error.cause} {error.remedy}", 300), judged=False))
        has_failures = any(case.status == "failed" for case in run.result.tests or ())
        return SharedRun(failure) if failure and (has_failures or not run.result.passed) else run

    def _prepare(self, plans: list[Plan], how: Round) -> RunResult | None:
        failure = how.place.refresh()
        if laid := how.laid(plans) if how.laid else None:
            write_files(how.change.head.with_entries(laid), sorted(laid), how.place.repository.root)
        return failure or (how.then() if how.then else None)
