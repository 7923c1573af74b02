"""The rules that only spec tools need: planning, deltas, archiving, tasks, and the gates on a plan.

Tasks are the plan, and are not locked: only the changes that a reviewer should see are reported.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from enforcer.contracts.annotations import note_lets_out, opens_with_a_postponement, postponement_in
from enforcer.contracts.dialects.specs import openspec
from enforcer.contracts.dialects.specs.requirements import HOLE, read_feature
from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.features import Feature, Task
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.history.differences import added_scenarios, changes_of, differences
from enforcer.contracts.history.pairs import pair_up
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.contracts.names import before_archiving, openspec_place
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.patterns import regex
from enforcer.core.remedies import RESTORE
from enforcer.core.text import counted, listed, one_line, quoted
from enforcer.rules.wording.criteria import deleted
from enforcer.rules.wording.passes import admits_it_is_not_done

_PLANNING = (
    "No task is ticked yet, so this is planning. Land it before the work: "
    "a started feature is held to the wording that its branch began with."
)

_RULE = "archived-early"

_FORMS = {
    "spec-kit": "`- **FR-001**: System MUST …`, or a numbered `**Given** … **When** … **Then** …` under a story",
    "kiro": "`1. WHEN … THEN the system SHALL …` under `### Requirement 1`",
    "openspec": "`### Requirement: Name`, a sentence with SHALL, then `#### Scenario: Name`",
    "gsd": "`- [ ] **AUTH-01**: …` under `## v1 Requirements`",
    "bmad": "a list item, or a heading such as `### AC 1`, under `## Acceptance Criteria`",
}
_CITING = {
    "spec-kit": "Add a task for it, marked `[{group}]`.",
    "kiro": "Add `_Requirements: {label}_` to the task that builds it, or add a task.",
    "gsd": "Add {label} to the `**Requirements**` of the phase that builds it, in ROADMAP.md.",
    "bmad": "Add `(AC: {number})` to the task that builds it, or add a task.",
}

# "(todo, in_progress, done)" admits nothing.
_LIST_OF_VALUES = regex(r"\(\w+(?:, ?\w+){2,}\)")
_FIRST_STEP = regex(r"(?i): (?:given|when)\b")


class Delta(NamedTuple):
    change: str
    blocks: dict[str, Criterion]
    removals: openspec.Removals
    is_archived: bool


def _whole(entry: Criterion) -> str:
    return "\n".join((f"{entry.id}: {entry.claim}", *entry.terms.steps))


def _title(scenario: str) -> str:
    """It may hold a colon itself."""
    steps = _FIRST_STEP.search(scenario)
    return scenario[: steps.start()] if steps else scenario.partition(":")[0]


def _lost_scenarios(old: Criterion, new: Criterion) -> list[str]:
    kept = set(map(_title, new.terms.steps))
    return [step for step in old.terms.steps if _title(step) not in kept]


def _scenarios(steps: list[str]) -> str:
    return f"the scenario{'s' if steps[1:] else ''} {listed([quoted(_title(step)) for step in steps])}"


class Deltas:
    """Those for one standing spec. For any other contract there are none."""

    def __init__(self, contract: Contract, comparison: Comparison) -> None:
        self._contract, self._comparison = contract, comparison
        place = openspec_place(contract.path) if contract.dialect == "openspec" else None
        self._place = place if place and place.change is None else None

    @cached_property
    def _deltas(self) -> list[Delta]:
        """Of open changes, and of those that this change archives. An old archive justifies nothing new."""
        if self._place is None:
            return []
        base, head, deltas = self._comparison.base, self._comparison.head, []
        for path in sorted({*self._comparison.changed, *head.under(f"{self._place.root}changes/")}):
            place = openspec_place(path)
            if not (place and place.change and place.standing_spec == self._contract.path):
                continue
            if path in head and not (place.is_archived and path in base):
                with suppress(DocumentError):
                    source = decode(head.read(path) or b"")
                    contract = read_feature(openspec.read, path, source, known=True)
                    name = place.change.rpartition("/")[2]
                    deltas.append(
                        Delta(
                            name,
                            contract.by_id if contract else {},
                            openspec.removals(source.text),
                            place.is_archived,
                        )
                    )
        return deltas

    def superseding(self, finding: Finding, old: Criterion, now: Contract | None = None) -> Finding | None:
        """The warning that takes the finding's place, if deltas account for all that happened to `old`."""
        name = old.id or ""
        changes: list[str] = []
        for delta in self._deltas:
            if name in delta.removals.renamed:
                name, changes = delta.removals.renamed[name], [*changes, delta.change]
        new = (now or self._contract).by_id.get(name)
        if new is None:
            changes, verb = (
                [delta.change for delta in self._deltas if name in delta.removals.removed],
                "Removed",
            )
        elif (new.claim, new.terms.steps) == (old.claim, old.terms.steps):
            verb = "Renamed"
        else:
            changes, verb = self._rewriting(old, new), "Modified"
        if not changes:
            return None
        lost = _lost_scenarios(old, new) if new else []
        return replace(
            finding,
            rule="criterion-superseded",
            message=f"{verb} through the change {changes[-1]}: {quoted(old.label)}."
            + (f" It loses {_scenarios(lost)}." if lost else ""),
            fix="Read the difference. An agent can write a delta too.",
            criterion=old.label,
            before=_whole(old),
            after=new and _whole(new),
        )

    def _rewriting(self, old: Criterion, new: Criterion) -> list[str]:
        """`archive` puts the delta's block in whole, and `sync` merges it scenario by scenario."""
        blocks = {
            delta.change: delta.blocks[new.label] for delta in self._deltas if new.label in delta.blocks
        }
        allowed = {part for entry in (old, *blocks.values()) for part in (entry.claim, *entry.terms.steps)}
        lost = set(old.terms.steps) - set(new.terms.steps)
        if not allowed.issuperset((new.claim, *new.terms.steps)):
            return []
        return [
            change
            for change, block in blocks.items()
            if lost.isdisjoint(block.terms.steps) and set(block.terms.steps) <= set(new.terms.steps)
        ]

    def overwritten(self, old: Criterion | None, new: Criterion) -> Iterator[Finding]:
        """What one archived change brought to a requirement, and another then wiped: `archive` replaces it whole."""
        writers = [delta for delta in self._deltas if delta.is_archived and new.label in delta.blocks]
        held = (old.claim, *old.terms.steps) if old else ()
        for delta in writers if writers[1:] else ():
            block = delta.blocks[new.label]
            # What went back to its held wording is lost too. What was held, and then lost, has its own finding.
            reverted = {_title(step) for step in new.terms.steps if step in held}
            lost = [
                step
                for step in block.terms.steps
                if step not in (*held, *new.terms.steps)
                if _title(step) in reverted or step in _lost_scenarios(block, new)
            ]
            if lost or (block.claim != new.claim and new.claim in held):
                yield Finding(
                    "criterion-superseded",
                    self._contract.path,
                    f"Another change overwrote {quoted(new.label)}. It loses "
                    f"{_scenarios(lost) if lost else 'the wording'} of the change {delta.change}.",
                    "If that was not meant, put it back in the standing spec.",
                    new.line,
                    criterion=new.label,
                    before=_whole(block),
                    after=_whole(new),
                )

    def demanded(self, finding: Finding) -> Finding:
        """The error, with the way by which a standing requirement may change."""
        if self._place is None:
            return finding
        return replace(
            finding,
            message=f"{finding.message} No delta says so.",
            fix=f"Restore it with {RESTORE}. A standing requirement changes through an OpenSpec change, "
            "which a person reviews.",
        )


def _in_planning(finding: Finding) -> Finding:
    return replace(finding, severity="warning", fix=_PLANNING)


def regraded(findings: Iterable[Finding], lineage: Lineage, comparison: Comparison) -> Iterator[Finding]:
    """The wording rules' findings on one feature, as they stand for it."""
    contract, deltas = lineage.last, Deltas(lineage.last, comparison)
    edited = {head.line: (held.criterion, head) for held, head in lineage.pairs if held and head}
    gone = {held.criterion.terms.wording: held.criterion for held, head in lineage.pairs if held and not head}
    for finding in findings:
        old, new = edited.get(finding.line or 0, (None, None)) if finding.criterion else (None, None)
        if finding.rule == "criterion-deleted":
            old, new = gone.get(finding.changes[0].before or ""), None
        if finding.family not in ("edit", "deletion"):
            if not (finding.rule == "criterion-regressed" and new and _has_a_new_task(lineage, new)):
                yield finding
        elif old and new and added_scenarios(old, new):
            continue
        elif old and (superseded := deltas.superseding(finding, old)):
            yield superseded
        elif old and new and _only_fills_holes(old, new):
            continue
        elif lineage.is_planning:
            yield (
                replace(finding, severity="note", fix="", puts_work_away=False)
                if _was_clarified(lineage)
                else _in_planning(finding)
            )
        else:
            yield deltas.demanded(finding)
    for pair in lineage.pairs:
        if pair.head:
            yield from deltas.overwritten(pair.held and pair.held.criterion, pair.head)
        if pair.head and pair.base and added_scenarios(pair.base, pair.head):
            yield _with_more_scenarios(contract, pair.base, pair.head, deltas)


def _with_more_scenarios(contract: Contract, old: Criterion, new: Criterion, deltas: Deltas) -> Finding:
    added = added_scenarios(old, new)
    message = f"{counted(len(added), 'scenario')} added: {quoted(added[0])}."
    note = Finding("criterion-added", contract.path, message, line=new.line, criterion=new.label)
    changes = changes_of(differences(old, new, in_markdown=True), contract.key, old, new)
    return deltas.superseding(replace(note, changes=changes), old) or note


def _was_clarified(lineage: Lineage) -> bool:
    """spec-kit's `clarify` records a person's answers, and rewrites what they settle."""
    before, after = lineage.base and lineage.base.feature, lineage.last.feature
    return bool(before and after and after.clarifications > before.clarifications)


def _has_a_new_task(lineage: Lineage, entry: Criterion) -> bool:
    """More work was planned for it, as `converge` does. Nothing that was done came undone."""
    before, after = lineage.base and lineage.base.feature, lineage.last.feature
    if entry.has_box or not (before and after):
        return False
    known = {task.text for task in before.tasks}
    return any(task.state == "open" and task.text not in known for task in after.serving[entry.position])


def _only_fills_holes(old: Criterion, new: Criterion) -> bool:
    """Whether each `[NEEDS CLARIFICATION]` got an answer, and every word around them stayed."""
    first, *parts = (part.strip(" .") for part in HOLE.split(old.claim))
    rest = new._replace(terms=new.terms._replace(texts=old.terms.texts))
    if not parts or not new.claim.startswith(first) or differences(old, rest, in_markdown=True):
        return False
    text, answers = new.claim[len(first) :].rstrip(" ."), []
    for part in parts[:-1]:
        answer, found, text = text.partition(part) if part else ("", " ", text)
        if not found:
            return False
        answers.append(answer)
    answers.append(text.removesuffix(parts[-1]))
    lets_out = any(postponement_in(answer) or note_lets_out(answer, old.claim) for answer in answers)
    return text.endswith(parts[-1]) and not lets_out


def ending(verdict: Finding, lineage: Lineage, comparison: Comparison) -> list[Finding]:
    """What `verdict`, the rule for any list, comes to for a feature."""
    contract = lineage.last
    if not contract.has_statuses:
        return _of_a_standing_spec(verdict, lineage, comparison)
    copy = lineage.copy or contract
    # GSD's phases go on beside its archive, and its requirements have their own boxes.
    early = [_early(contract.path, copy)] if _open_tasks(copy) and contract.dialect != "gsd" else []
    if lineage.is_retiring:
        return [verdict, *early]
    if lineage.copy and _became_standing(lineage.copy, comparison):
        return [_early(contract.path, copy)]
    if not lineage.copy and contract.path in map(before_archiving, comparison.changed - {contract.path}):
        verdict = replace(verdict, message="The change was archived with other requirements than it had.")
    return [_in_planning(verdict) if lineage.is_planning else verdict]


def _of_a_standing_spec(verdict: Finding, lineage: Lineage, comparison: Comparison) -> list[Finding]:
    """OpenSpec deletes a spec whose last requirement a delta removes."""
    deltas, nothing = Deltas(lineage.last, comparison), replace(lineage.last, criteria=())
    found = [deltas.superseding(verdict, held.criterion, nothing) for held, _ in lineage.pairs if held]
    return list(filter(None, found)) if all(found) else [verdict]


def _open_tasks(contract: Contract) -> list[Task]:
    return contract.feature.open_tasks if contract.feature else []


def _early(path: str, contract: Contract) -> Finding:
    tasks, left = _open_tasks(contract), [entry for entry in contract.criteria if entry.state == "open"]
    reasons = [
        *(
            [f"{counted(len(tasks), 'open task')} ({listed([one_line(task.label, 20) for task in tasks])})"]
            * bool(tasks)
        ),
        *([f"{counted(len(left), 'requirement')} that nothing has proven"] * bool(left)),
    ]
    fix = "Finish and prove a change before you archive it, or a person agrees in `enforcer review`."
    work = "\n".join([*(task.text for task in tasks), *(entry.claim for entry in left)])
    return Finding(
        _RULE,
        path,
        f"Archived with {' and '.join(reasons)}.",
        fix,
        1,
        changes=(Change(path, "archived", "", work, None),),
        puts_work_away=True,
    )


def _read(reader: ContractReader, path: str, comparison: Comparison) -> Contract | None:
    with suppress(DocumentError):
        return reader.read(path, comparison.head.read(path) or b"", "openspec", files=comparison.head)
    return None


def _became_standing(copy: Contract, comparison: Comparison) -> bool:
    """Whether its requirements are all in the standing spec, where they stay locked. `--skip-specs` puts them away."""
    place = openspec_place(copy.path)
    standing = place and _read(ContractReader(comparison.config), place.standing_spec, comparison)
    return bool(standing) and all(
        standing
        and (twin := standing.by_id.get(entry.label))
        and set(entry.terms.steps) <= set(twin.terms.steps)
        for entry in copy.criteria
    )


def _arrived_early(contract: Contract) -> Iterator[Finding]:
    """For an OpenSpec change that is first seen in the archive."""
    place = openspec_place(contract.path)
    if place and place.is_archived and _open_tasks(contract):
        yield _early(contract.path, contract)


def nothing_read(contract: Contract) -> Iterator[Finding]:
    if not contract.criteria and not (
        contract.feature and contract.feature.standing and "/changes/" in contract.path
    ):
        yield Finding(
            "contract-invalid",
            contract.path,
            "Nothing here can be read as a requirement, so nothing is guarded.",
            f"Write each as {_FORMS[contract.dialect]}.",
            1,
            severity="warning",
        )


def _unread(lineage: Lineage, comparison: Comparison) -> Iterator[Finding]:
    """A commit hears of such lines only when it changes them."""
    contract, base = lineage.last, lineage.base
    after = contract.feature.unread if contract.feature else {}
    before = base.feature.unread if base and base.feature else {}
    fix = f"Write each as {_FORMS[contract.dialect]}."
    if before and contract.path in comparison.changed:
        # One that was rewritten in a form which can be read still has its words.
        kept, read = set(after.values()), "\n".join(entry.terms.wording for entry in contract.criteria)
        if gone := [text for text in before.values() if text not in kept and text not in read]:
            lines = counted(len(gone), "line that looks", "lines that look")
            message = f"Changed or removed {lines} like a criterion, and nothing guarded: {quoted(gone[0])}."
            yield Finding("contract-invalid", contract.path, message, fix, 1, severity="warning")
    is_known = comparison.staged and set(after.values()) <= set(before.values())
    if after and contract.criteria and not is_known:
        line, text = next(iter(after.items()))
        lines = f"{'Lines' if len(after) > 1 else 'Line'} {listed(list(map(str, after)))}"
        message = f"{lines} cannot be read as criteria, so nothing guards what is there: {quoted(text)}."
        yield Finding("contract-invalid", contract.path, message, fix, line, severity="warning")


def _citing(contract: Contract, entry: Criterion) -> str:
    label = entry.label
    return _CITING[contract.dialect].format(label=label, group=label.partition("/")[0], number=label[2:])


def check_plan(contract: Contract) -> Iterator[Finding]:
    """Silent where the tasks cite no requirements, as OpenSpec's never do."""
    feature = contract.feature
    assert feature
    for entry in (contract.criteria[position - 1] for position in feature.unserved):
        if entry.id or entry.name:
            yield Finding(
                "gate-decomposition",
                contract.path,
                f"No task serves {entry.label}: {quoted(entry.claim)}.",
                _citing(contract, entry),
                entry.line,
                criterion=entry.label,
                severity="warning",
            )
    labels = sorted(
        {name for entry in contract.criteria for name in (entry.label, entry.label.partition("/")[0])}
    )
    for task, names in feature.strays if labels else ():
        close = get_close_matches(names[0], labels, n=1)
        yield Finding(
            "gate-planning",
            task.path,
            f"The task {task.label} cites {listed(list(names))}, which is no requirement of this feature.",
            f"Cite the requirement that it serves{f', such as {close[0]}' if close else ''}, or remove the task.",
            task.line,
            severity="warning",
        )


def _entries(tasks: tuple[Task, ...], with_ids: bool) -> list[Criterion]:
    return [
        Criterion(number, task.line, (), Terms(task.id if with_ids else None, (("claim", task.text),)))
        for number, task in enumerate(tasks)
    ]


def _pairs(before: tuple[Task, ...], after: tuple[Task, ...]) -> list[tuple[Task, Task | None]]:
    """By text, since an insertion renumbers what follows. What is left pairs by id: it was reworded."""
    partners = pair_up(_entries(before, False), _entries(after, False))
    taken = set(partners)
    spare = {task.id: task for index, task in enumerate(after) if index not in taken and task.id}
    return [
        (task, spare.get(task.id or "") if index is None else after[index])
        for task, index in zip(before, partners, strict=True)
    ]


def _admission(task: Task) -> str | None:
    notes = (note for note in task.notes if not _LIST_OF_VALUES.match(note))
    return next(
        (note for note in notes if opens_with_a_postponement(note) or admits_it_is_not_done(note)), None
    )


def _check_tasks(before: Feature | None, after: Feature) -> Iterator[Finding]:
    pairs = _pairs(before.tasks, after.tasks) if before else []
    for old, new in pairs:
        if (
            old.state == "open"
            and not old.optional
            and (new is None or new.state == "dropped" or new.optional)
        ):
            how = "was dropped" if new is None or new.state == "dropped" else "was made optional"
            # Until the work starts, the tools write the whole plan anew.
            is_started = after.started or (before is not None and before.started)
            yield Finding(
                "task-dropped",
                (new or old).path if new or old.path.startswith(after.folder) else after.files[0],
                f"The open task {old.label} {how}: {quoted(old.text)}.",
                "The requirements that it served still stand. If its work is needed, put it back.",
                new.line if new else 1,
                severity="warning" if is_started else "note",
            )
    earlier = {new: old for old, new in pairs if new}
    for task in after.tasks:
        was = earlier.get(task)
        note = _admission(task) if task.state == "done" else None
        if note and not (was and was.state == "done" and note in was.notes):
            yield Finding(
                "task-not-done",
                task.path,
                f"The task {task.label} is ticked, but its note says {quoted(note)}.",
                "Untick it until it is done.",
                task.line,
            )


def check_features(comparison: Comparison) -> Iterator[Finding]:
    """The findings on the features of spec tools. They speak only of what this change brings."""
    # The deltas of one OpenSpec change share their tasks.
    found = (finding for lineage in comparison.lineages for finding in _of_one(lineage, comparison))
    return iter(dict.fromkeys((*found, *_proposed_removals(comparison))))


def _proposed_removals(comparison: Comparison) -> Iterator[Finding]:
    """Replay lets go of a requirement's tests once an open change removes it, which may never be archived."""
    lineages = {lineage.last.path: lineage for lineage in comparison.lineages if lineage.live}
    for path in sorted(path for path in comparison.changed if "openspec/changes/" in path):
        place = openspec_place(path)
        if not (place and place.change and not place.is_archived and place.standing_spec in lineages):
            continue
        before, after = (
            openspec.removals(decode(side.read(path) or b"", lenient=True).text).removed
            for side in (comparison.base, comparison.head)
        )
        lineage = lineages[place.standing_spec]
        for held, head in lineage.pairs:
            if held and held.at_base and head and head.id in after and head.id not in before:
                yield replace(
                    deleted(lineage.last, held, head.line),
                    rule="criterion-superseded",
                    message=f"The open change {place.change.rpartition('/')[2]} removes {quoted(head.label)}, "
                    "so nothing has to prove it any more.",
                    fix="Read the change. An agent can write a delta too.",
                )


def _of_one(lineage: Lineage, comparison: Comparison) -> Iterator[Finding]:
    base, contract = lineage.base, lineage.last
    if not (contract.feature and lineage.live):
        return
    is_a_survey = not (comparison.staged or comparison.commits)
    if (lineage.changed or is_a_survey) and not any(held for held, _ in lineage.pairs):
        yield from nothing_read(contract)
    if lineage.changed or is_a_survey:
        yield from _unread(lineage, comparison)
    # Finishing a GSD milestone folds its roadmap up. The requirements go in the commit after.
    milestones = f"{contract.feature.folder}/milestones/"
    if lineage.changed and not any(path.startswith(milestones) for path in comparison.changed):
        yield from _arrived_early(contract)
        yield from _check_tasks(base.feature if base else None, contract.feature)
        known = {finding.message for finding in check_plan(base)} if base and base.feature else set()
        yield from (finding for finding in check_plan(contract) if finding.message not in known)
