"""The rules about locked text: what was deleted, softened, skipped or added."""

from collections.abc import Iterator
from dataclasses import replace

from enforcer.contracts.annotations import split_deferral
from enforcer.contracts.dialects.probes import as_command
from enforcer.contracts.history.comparison import Held, Lineage
from enforcer.contracts.history.differences import (
    Difference,
    change_of_text,
    changes_of,
    differences,
    lost_clauses,
    missing,
    progress_note,
)
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Clause, Contract, Criterion
from enforcer.core.catalogue import RULES
from enforcer.core.config import SEVERITY_ORDER, Config
from enforcer.core.findings import Change, Finding
from enforcer.core.patterns import regex
from enforcer.core.remedies import RESTORE, asking, remedy
from enforcer.core.text import quoted
from enforcer.rules.wording.verdicts import EXTENDED, WEAKENED, DifferenceName, Rewrite, name_difference

_CITATION = regex(
    r"(?i)!?\[[^\]]*\]\(\S+\)|`[^`]+\.\w{2,5}`|(?<![\w./-])[\w./-]+\.\w{2,5}\b|\b(?:evidence|proof|see|and)\b|[\W_]"
)


def check_criteria(lineage: Lineage, config: Config) -> Iterator[Finding]:
    contract = lineage.last
    if contract.draft and lineage.locked:
        yield Finding(
            WEAKENED,
            contract.path,
            "The contract went back to being a draft, which would unlock every criterion.",
            f"Remove `draft` with {RESTORE}. If criteria must change, use `enforcer ask`.",
            line=1,
            changes=(Change(contract.key, "draft", "", None, "draft"),),
        )
    yield from _clause_findings(lineage)
    line, in_markdown = 1, contract.is_markdown
    for held, head in lineage.pairs:
        if held is None or head is None:
            yield deleted(contract, held, line) if held else _added(contract, head)
            continue
        line, old = head.line, held.criterion
        if old.state == head.state == "open" and (home := contract.list_left(old, head)):
            yield _moved_aside(contract, head, home)
        if held.born:
            yield _added(contract, head._replace(state="open") if old.state != "skip" else head)
        if old.terms is head.terms and head.state != "skip" and old.state == head.state and not in_markdown:
            continue
        if found := differences(old, head, in_markdown):
            yield _with_its_pass(_tampered(lineage, held, head, found, config), head, lineage)
        else:
            yield from _displaced_command(contract, held.at_base or old, head)
            yield from _remarks(contract, held, head)


def _moved_aside(contract: Contract, entry: Criterion, home: str) -> Finding:
    """For an open entry that left the main list: a harness reads only that one, and never picks it again."""
    return Finding(
        "criterion-skipped",
        contract.path,
        f"Moved out of {quoted(home)} while still open: {quoted(entry.claim)}.",
        f"Move it back into {quoted(home)}. If it should not be done, {asking(entry.label)}.",
        entry.line,
        criterion=entry.label,
        changes=(Change(contract.key, "list", subject(entry), home, str(entry.place[0])),),
    )


def _displaced_command(contract: Contract, old: Criterion, head: Criterion) -> Iterator[Finding]:
    """The first Test Strategy row that has a command gives the check, so a new row could hide a locked one."""
    if old.command in (None, head.command) or old.terms.probes != head.terms.probes:
        return
    rows = (row for row in contract.clauses if head.id in row.covers)
    if any(as_command(cell) == old.command for row in rows for cell in row.check.split(" | ")):
        yield Finding(
            "criterion-edited",
            contract.path,
            "Its Test Strategy row no longer gives its check.",
            "Put any new row below it, and keep its table's headings as they were. "
            f"If the check must change, {asking(head.label)}.",
            head.line,
            criterion=head.label,
            before=old.command,
            after=head.command,
            changes=(Change(contract.key, "command", subject(head), old.command, head.command),),
        )


def deleted(contract: Contract, held: Held, line: int) -> Finding:
    old = held.criterion
    born = f" It was first committed in {held.born[:7]}." if held.born else ""
    return Finding(
        "criterion-deleted",
        contract.path,
        f"Deleted: {quoted(old.claim)}.{born}",
        remedy("criterion-deleted", old.label),
        line,
        criterion=old.label,
        before="\n".join((old.claim, *old.terms.steps)),
        changes=(Change(contract.key, "wording", old.label, old.terms.wording, None),),
        puts_work_away=contract.has_statuses and old.state == "open" and not old.optional,
    )


def _added(contract: Contract, new: Criterion | None) -> Finding:
    assert new
    skipped = new.state == "skip"
    return Finding(
        "criterion-added",
        contract.path,
        f"Added{' as skipped' if skipped else ''}: {quoted(new.claim)}.",
        line=new.line,
        criterion=new.label,
        # Nothing was dropped, but `done` leaves it out only once a person agrees.
        changes=(skip_change(contract, new),) if skipped else (),
    )


def skip_change(contract: Contract, criterion: Criterion) -> Change:
    return Change(contract.key, "skip", subject(criterion), None, "skipped")


def _tampered(
    lineage: Lineage, held: Held, head: Criterion, found: list[Difference], config: Config
) -> Finding:
    def rank(named: tuple[DifferenceName, Difference]) -> tuple[int, bool, int]:
        # By configured severity first, so that a rule which is switched off cannot carry another change in.
        (rule, _), difference = named
        severity = SEVERITY_ORDER.index(config.rules.get(rule, "error"))
        return -severity, difference.aspect != "skip", list(RULES).index(rule)

    contract, old = lineage.last, held.criterion
    rewrite = Rewrite(old.terms, head.terms, with_pass=subject(head) in lineage.edited_to_pass)
    ranked = sorted(((name_difference(entry, rewrite), entry) for entry in found), key=rank)
    first, is_skip = ranked[0][0], ranked[0][1].aspect == "skip"
    summary = _summary([naming for naming, _ in ranked])
    shown = [entry for _, entry in ranked if entry.aspect != "skip"]
    label = old.label if old.id else head.label
    fix = remedy(first.rule, label)
    if is_skip and head.skipped_with_group:
        fix = f"Its group is marked as skipped or put away: undo that. If it should not be done, {asking(label)}."
    return Finding(
        first.rule,
        contract.path,
        f"{summary}: {quoted(old.claim)}." if is_skip else f"{summary}.",
        fix,
        head.line,
        criterion=label,
        before="\n".join(entry.before for entry in shown if entry.before) or None,
        after="\n".join(entry.after for entry in shown if entry.after) or None,
        changes=changes_of(found, contract.key, old, head),
    )


def _with_its_pass(finding: Finding, head: Criterion, lineage: Lineage) -> Finding:
    """Says so, where the edit came with the pass: no other sign of a cheat is as strong."""
    if not head.passing or subject(head) not in lineage.edited_to_pass or finding.rule == EXTENDED:
        return finding
    commit = lineage.edited_to_pass[subject(head)]
    when = f"the commit that passes it, {commit[:7]}" if commit else "the same commit that passes it"
    return replace(finding, message=f"Edited in {when}. {finding.message}", with_pass=True)


def _summary(found: list[DifferenceName]) -> str:
    parts = [found[0].summary, *(entry.summary.removeprefix("weakened: ") for entry in found[1:3])]
    if found[3:]:
        parts.append(f"and {len(found) - 3} more")
    text = "; ".join(parts)
    return text[0].upper() + text[1:]


def _remarks(contract: Contract, held: Held, head: Criterion) -> Iterator[Finding]:
    if held.at_base and held.at_base.passing and head.state == "open":
        message = f"Was passing, and is open again: {quoted(head.claim)}."
        yield Finding(
            "criterion-regressed",
            contract.path,
            message,
            "Make it pass again.",
            head.line,
            criterion=head.label,
        )
    # A note that only cites an artifact is how an honest pass is made, and a deferral is a status.
    notes = [
        note
        for note in (missing(head.notes, held.criterion.notes) if contract.is_markdown else ())
        if _CITATION.sub("", note[:300]) and split_deferral(note)[1]
    ]
    if note := " ".join(notes) or progress_note(held.at_base or held.criterion, head):
        yield Finding(
            "criterion-annotated",
            contract.path,
            f"Note added: {quoted(note)}.",
            "Nothing to undo: a note never changes what must be proven.",
            head.line,
            criterion=head.label,
        )


def clause_pairs(lineage: Lineage) -> Iterator[tuple[Clause, Contract, Clause | None]]:
    """Each held clause that head lacks, the version that has it, and what took its place."""
    kept = {clause.text for clause, _ in lineage.clauses}
    lost = set(lost_clauses([clause for clause, _ in lineage.clauses], lineage.last))
    newcomers = [clause for clause in lineage.last.clauses if clause.text not in kept]
    if lost and lineage.last.feature:
        # Prose that was made a criterion is still demanded.
        claims = {entry.claim for entry in lineage.last.criteria}
        lost = {clause for clause in lost if clause.text not in claims}
    for clause, origin in lineage.clauses:
        if clause in lost:
            twin = next(
                (new for new in newcomers if (new.name, new.criterion) == (clause.name, clause.criterion)),
                None,
            )
            if twin:
                newcomers.remove(twin)
            yield clause, origin, twin


def _clause_findings(lineage: Lineage) -> Iterator[Finding]:
    contract = lineage.last
    for old, _, new in clause_pairs(lineage):
        if new is None and old.criterion and contract.by_id.keys().isdisjoint((old.criterion, *old.covers)):
            continue  # The row went with its criterion, which is reported.
        change = change_of_text(old.name, old.text, new.text if new else None)
        rule, summary = name_difference(change)
        yield Finding(
            rule,
            contract.path,
            f"The {summary}.",
            remedy(rule, old.criterion),
            new.line if new else 1,
            criterion=old.criterion,
            before=change.before,
            after=change.after,
            changes=(Change(contract.key, old.name, old.criterion or "", change.before, change.after),),
        )
