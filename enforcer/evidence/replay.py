"""Runs the checks of passes again: one loop over the variants of the project, in a clean copy."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git.history import Commit
from enforcer.core.git.snapshot import Sides
from enforcer.core.progress import tracked
from enforcer.core.scratch import scratch_folder
from enforcer.core.signals import interruptible
from enforcer.core.text import listed, one_line
from enforcer.evidence.attachments import Pass
from enforcer.evidence.checks import SUITE
from enforcer.evidence.held_out import HeldOut
from enforcer.evidence.inventory import Inventory, is_bookkeeping
from enforcer.evidence.levels import EMPTIED, HEAD, NOTHING, OLD_FORM, STUBBED, Grade, Trial
from enforcer.evidence.locks import LockChanges
from enforcer.evidence.plans import Planner, TestPlan
from enforcer.evidence.proofs import Demands, Replayed, holds_rightly_on_base
from enforcer.evidence.receipts import Receipt, receipt_path
from enforcer.evidence.support import Support
from enforcer.evidence.timeline import AT_BASE, Timeline
from enforcer.evidence.trials import SharedRun, run_together
from enforcer.evidence.variants import Subject, Variant, Variants
from enforcer.evidence.workspace import CleanCopy, Overlay, needs_setup
from enforcer.runners.model import Pace, RunResult, Series, Site

# An emptied function can send its caller into an endless loop.
_LEAST_SECONDS, _SLOWER_BY = 60, 5
_WITHOUT_BODIES = (EMPTIED, STUBBED, NOTHING)
_SAMPLED, _WORTH_SPARING = 3, 100
_WITH_IGNORED = "head with ignored files"


def replay_passes(
    passes: Sequence[Pass],
    comparison: Comparison,
    ledger: Ledger,
    demands: Demands,
    planners: tuple[Planner, Planner],
    edited: LockChanges,
    support: Support,
    held_out: HeldOut | None,
    throwing: Overlay,
) -> dict[Pass, Replayed]:
    """`planners` are head's and the base's. `support` keeps what is seen of the files around the tests.

    `throwing` are the files in which code that is written for tests raises an error instead.
    """
    share, shares = demands.shard or (1, 1)
    chosen = (passing for passing in passes if demands.contract in (None, passing.contract.path))
    arrivals = _arrivals(passes, comparison)

    def may_depend(passing: Pass, subject: Subject) -> bool:
        return support.watch(passing, subject, arrivals.get(passing, AT_BASE), demands.is_final)

    watch = may_depend if support.has_changed else None
    subjects = ((each, _subjects(each, ledger, demands, planners[0], edited, watch)) for each in chosen)
    due = [(passing, own) for passing, own in subjects if any(own)][share - 1 :: shares]
    settled = {passing for passing, (own, _) in due if own and _is_settled(passing, own.plan)}
    runs = [each for passing, (own, extra) in due for each in (passing not in settled and own, extra) if each]
    earlier = _since_previous_pass(arrivals, comparison)
    for passing, (own, _) in due:
        if own and passing in earlier:
            own.earlier = earlier[passing][0].id
        can_be_attested = passing.contract.has_statuses and not passing.is_attested
        if own and own.plan.check.runs_code and own.plan.check.source != "project" and can_be_attested:
            own.suspects = throwing
    if share == 1:
        support.watch_unbound_tests(passes)
    try_variants(
        runs, comparison, *planners, demands, support, held_out if held_out and held_out.subjects else None
    )
    found = {}
    for passing, (own, extra) in due:
        if own and passing in settled:
            own.trials[HEAD] = Trial("holds")
        for subject in filter(None, (own, extra)):
            grade = subject.grade
            if subject is own or (grade.failure and not grade.failure.could_not_start):
                found[passing] = Replayed(
                    subject.plan, grade, subject.trials[HEAD], subject.trials.get(OLD_FORM)
                )
    for passing, failure in held_out.failures if held_out else ():
        # Reports show a pass's plan and its trial on head, so these stay the visible ones.
        plan = planners[0].plan(passing.contract, passing.criterion, SUITE, None)
        grade = Grade("none", "failed held-out", failure=failure)
        found[passing] = found.get(passing, Replayed(plan, grade, Trial("holds")))._replace(grade=grade)
    return found


def _subjects(
    passing: Pass,
    ledger: Ledger,
    demands: Demands,
    planner: Planner,
    edited: LockChanges,
    watch: Callable[[Pass, Subject], bool] | None,
) -> tuple[Subject | None, Subject | None]:
    """Its own check, and the tests that name it where that is another: no check is a way round those.

    `watch` says whether a check may depend on a support file that changed.
    """
    config, contract, criterion = planner.config, passing.contract, passing.criterion
    place = contract.path, criterion.position
    altered, is_replaced = edited.by_criterion.get(place, []), place in edited.replaced
    edits = tuple(each for each in altered if each.kind == "edited")
    # One old form for each test: the oldest, unless another must be shown to fail.
    followed = sorted(
        (each for each in altered if each.kind in ("replaced", "late")), key=lambda each: each.kind != "late"
    )
    replaced = tuple({each.new: each for each in reversed(followed)}.values())
    is_live, has_suite = passing.lineage.live, bool(config.verify.suites)
    everything = demands.replay != "new" or demands.is_final
    is_due = passing.is_claimed or (is_live and (everything or bool(edits) or is_replaced))
    receipt = passing.evidence.receipt
    # A person's word stands in for a check. It does not excuse tests that once passed and now fail.
    is_excused = passing.is_attested and not (receipt and receipt.result == "pass" and receipt.tests)
    if is_excused or not (is_due or (is_live and (has_suite or watch))):
        return None, None
    check, own, extra = planner.check_of(contract, criterion, receipt), None, None
    # One run of the suite serves every pass that it decides.
    if check and (is_due or check.uses_suite or watch):
        # A project-wide command passes on any healthy base, so running it there would say nothing.
        is_final = demands.is_final and contract.has_statuses
        is_asked = passing.is_claimed or is_replaced or (is_final and not check.judges_one_change)
        need_only_hold = passing.is_attested or holds_rightly_on_base(passing, ledger)
        needs_the_work = is_asked and check.source != "project" and not need_only_hold
        plan = planner.plan(contract, criterion, check, receipt)
        own = Subject(plan, passing.is_new, needs_the_work, edits, replaced)
        if not ((watch and is_live and watch(passing, own)) or is_due or check.uses_suite):
            own = None
    if check is not SUITE and is_live and has_suite and planner.binder.is_named(contract, criterion):
        extra = Subject(planner.plan(contract, criterion, SUITE, None))
        if watch:
            watch(passing, extra)
    return own, extra


def idle_passes(passes: Sequence[Pass], comparison: Comparison, inventory: Inventory) -> dict[Pass, str]:
    """The caveat for each pass that no work came with, as far as the commits show that without a replay."""
    return {
        passing: f"no work came with it: only tests and records changed since {previous.id[:7]}"
        for passing, (previous, *own) in _since_previous_pass(
            _arrivals(passes, comparison), comparison
        ).items()
        if not any(inventory.role(path) == "work" for commit in own for path in commit.files)
    }


def _arrivals(passes: Sequence[Pass], comparison: Comparison) -> dict[Pass, int]:
    """The moment of each new pass."""
    timeline = Timeline(comparison)

    def arrival(passing: Pass) -> int:
        # A later `verify` writes the receipt again, so its first passing version counts.
        for moment, blob in timeline.versions.get(receipt_path(passing.contract, passing.criterion), ()):
            with suppress(DocumentError):
                if blob and Receipt.load(comparison.repository.read_object(blob)).result == "pass":
                    return moment
        return max(map(timeline.arrival, passing.evidence.artifacts), default=len(comparison.commits))

    return {passing: arrival(passing) for passing in passes if passing.is_new}


def _since_previous_pass(arrivals: dict[Pass, int], comparison: Comparison) -> dict[Pass, Sequence[Commit]]:
    """For each new pass, the commits up to its own, from the last earlier one that passed something."""
    previous = {later: earlier for earlier, later in pairwise(sorted(set(arrivals.values())))}
    return {
        each: comparison.commits[previous[moment] : moment + 1]
        for each, moment in arrivals.items()
        if moment in previous
    }


def _is_settled(passing: Pass, plan: TestPlan) -> bool:
    return plan.check.judges_one_change and passing.base is not None and passing.base.passing


def try_variants(
    subjects: Sequence[Subject],
    comparison: Comparison,
    head: Planner,
    base: Planner,
    demands: Demands,
    support: Support | None = None,
    held_out: HeldOut | None = None,
) -> None:
    """Fills in each subject's trials."""
    old_support = support.as_at_base() if support and held_out else {}
    support = support if support and support.has_work else None
    if not (subjects or support or held_out):
        return
    variants = Variants(comparison, head, base, subjects)
    with interruptible(), scratch_folder() as scratch, Series() as series:
        is_reused = (
            bool(support or held_out)
            or len({each.plan.run_key for each in subjects}) > 1
            or any(each.needs_the_work or each.edited or each.suspects for each in subjects)
        )
        copy = CleanCopy(scratch, comparison.head, comparison.config.verify, is_reused)
        loop = _Loop(comparison, variants, copy, demands, series)
        loop.run(variants.on_head(), subjects)
        _refuse_what_needs_ignored_files(loop, copy, subjects)
        for variant in variants.after_head():
            loop.run(variant, subjects)
        if support:
            support.replay(loop.run, variants.project_stubs)
        if held_out:
            held_out.replay(loop.run, variants, subjects, old_support)


def _refuse_what_needs_ignored_files(loop: "_Loop", copy: CleanCopy, subjects: Sequence[Subject]) -> None:
    """A check that fails only for want of a build has not failed. Nobody can say what that build was made from."""
    failed = [Subject(each.plan) for each in subjects if not (each.holds_on(HEAD) or each.may_idle)]
    if failed and (files := copy.ignored_files()):
        loop.run(Variant(_WITH_IGNORED, True, lambda _: True, own_files=lambda _: files), failed)
        if needy := [each.plan.criterion.label for each in failed if each.holds_on(_WITH_IGNORED)]:
            raise needs_setup(
                f"{listed(needy)} held only with ignored files, such as {listed(list(files), 3)}"
            )


def _sample(group: dict[Subject, TestPlan]) -> dict[Subject, TestPlan]:
    """The first few tests of each plan, where that spares many. A file's plainest tests usually come first."""
    if not all(plan.check.uses_suite and plan.can_narrow for plan in group.values()):
        return {}
    spared = sum(len(plan.required[_SAMPLED:]) for plan in group.values())
    if spared < _WORTH_SPARING:
        return {}
    return {subject: replace(plan, required=plan.required[:_SAMPLED]) for subject, plan in group.items()}


class _Loop:
    def __init__(
        self,
        comparison: Comparison,
        variants: Variants,
        workspace: CleanCopy,
        demands: Demands,
        series: Series,
    ) -> None:
        self._comparison, self._variants, self._workspace = comparison, variants, workspace
        # A shard runs only its own tests.
        self._is_whole = (demands.shard or (1, 1))[1] == 1
        self._slowest = 0.0
        self._paces: dict[str, Pace] = {}
        self._series = series

    def run(self, variant: Variant, subjects: Sequence[Subject]) -> None:
        if not (wanted := [subject for subject in subjects if variant.wants(subject)]):
            return
        files = variant.files()
        has_setup = bool(self._comparison.config.verify.setup)
        is_rebuilt = variant.is_base and has_setup and self._variants.dependencies_differ
        self._try(variant, wanted, files, is_rebuilt)
        # Head's set-up may have built the real work into the copy, and head's commit is checked out there.
        surprises = [each for each in wanted if each.holds_on(variant.name) and not variant.should_hold]
        if not self._workspace.has_built(files):
            surprises = [each for each in surprises if variant.is_base and "git " in each.plan.check.summary]
        if not is_rebuilt:
            self._try(variant, surprises, files, is_rebuilt=True)

    def _try(self, variant: Variant, subjects: Iterable[Subject], files: Overlay, is_rebuilt: bool) -> None:
        groups: dict[str, dict[Subject, TestPlan]] = defaultdict(dict)
        for subject in subjects:
            plan = variant.plan(subject)
            groups[plan.run_key][subject] = plan
        judge = variant.judge or self._variants.judge
        for group in tracked(f"Replaying: {variant.name}", groups.values(), len(groups), silence=0):
            # One failed assertion settles a check, and without the work many a test waits out its time limit.
            if variant.name in _WITHOUT_BODIES and (sample := _sample(group)):
                run = self._run(variant, sample, files, is_rebuilt)
                for subject, plan in sample.items():
                    if (trial := judge(subject, plan, run)).outcome == "fails":
                        subject.trials[variant.name] = trial
                        del group[subject]
            if group:
                run = self._run(variant, group, files, is_rebuilt)
                for subject, plan in group.items():
                    subject.trials[variant.name] = judge(subject, plan, run)

    def _run(
        self, variant: Variant, group: dict[Subject, TestPlan], files: Overlay, is_rebuilt: bool
    ) -> SharedRun:
        comparison, plans, is_head = self._comparison, list(group.values()), variant.name == HEAD
        failure = None
        if not plans[0].check.judges_one_change:
            commit = comparison.base.commit if variant.is_base else None
            own = variant.own_files(list(group))
            failure = (
                self._workspace.prepare(own, files, commit)
                if is_rebuilt
                else self._workspace.prepare(files | own)
            )
        # Where set-up fails without the work, a failure says nothing, but a pass still shows a check of nothing.
        if failure and variant.should_hold:
            return SharedRun(failure)
        settings = comparison.config.verify
        if not variant.should_hold:
            settings = replace(
                settings, timeout=min(settings.timeout, max(_LEAST_SECONDS, _SLOWER_BY * self._slowest))
            )
        base = comparison.base
        change = (
            Sides(base, base, frozenset())
            if variant.is_base
            else Sides(base, comparison.head, comparison.changed)
        )
        is_own = partial(is_bookkeeping, contracts=[plans[0].contract.path])
        site = Site(self._workspace.repository, settings, self._workspace.env, lambda: change, is_own)
        pace = Pace() if variant.should_hold else self._paces.get(plans[0].run_key, Pace())
        site = replace(site, pace=pace, series=self._series)
        try:
            run = run_together(plans, site, whole=is_head and self._is_whole, brief=not variant.should_hold)
        except DocumentError as error:
            return SharedRun(RunResult(False, f"the check cannot run: {error.problem}"))
        except EnforcerError as error:
            return SharedRun(RunResult(False, one_line(f"{error.cause} {error.remedy}", 300), judged=False))
        self._slowest = max(self._slowest, run.result.seconds if is_head else 0)
        if is_head:
            self._paces[plans[0].run_key] = run.result.pace
        has_failures = any(case.status == "failed" for case in run.result.tests or ())
        return SharedRun(failure) if failure and (has_failures or not run.result.passed) else run
