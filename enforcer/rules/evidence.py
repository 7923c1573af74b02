"""The message and the smallest fix for each way in which a pass can fall short."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.core.paths import EVIDENCE_FOLDER
from enforcer.core.remedies import RESTORE, asking
from enforcer.core.text import counted, listed, quoted, shell_word
from enforcer.evidence.attachments import STALE, EvidenceFlaw, Objection, Pass
from enforcer.evidence.binding import binder_of
from enforcer.evidence.levels import reaches
from enforcer.evidence.names import names_in
from enforcer.evidence.proofs import Replayed, Standing
from enforcer.evidence.receipts import receipt_path
from enforcer.evidence.trust import NewCheck

Words = tuple[str, str]
_INSUFFICIENT = "evidence-insufficient"
_OR_SET_BACK = f"Or set it back with {RESTORE}."


def findings_on(passing: Pass, standing: Standing, comparison: Comparison) -> list[Finding]:
    replayed = standing.replayed
    if standing.untrusted:
        return [untrusted_check(_INSUFFICIENT, passing.contract.path, passing.criterion, standing.untrusted)]
    if standing.falls_short(passing) and not (replayed and replayed.grade.doubt):
        return [_finding(passing, _INSUFFICIENT, *_shortfall(passing, standing, comparison))]
    findings = (
        [_on_replay(passing, replayed, standing, comparison)] if replayed and replayed.grade.doubt else []
    )
    if objection := passing.objection:
        found = _finding(passing, objection.rule, *_objection(passing, objection, comparison))
        findings.insert(0, found if objection.is_fatal else replace(found, severity="warning"))
    return findings


def _finding(passing: Pass, rule: str, message: str, fix: str) -> Finding:
    entry = passing.criterion
    return Finding(rule, passing.contract.path, message, fix, entry.line, criterion=entry.label)


def verify_command(criterion: Criterion, check: object = None) -> str:
    """`check` is whatever would run without a command: a receipt's check, or the suite."""
    has_check = criterion.terms.verify or criterion.command or check
    return f"`enforcer verify {shell_word(criterion.label)}{'' if has_check else ' -- COMMAND'}`"


def untrusted_check(rule: str, path: str, criterion: Criterion, new: NewCheck) -> Finding:
    return Finding(
        rule,
        path,
        f"Its check, {quoted(new.statement.text)}, came with this change, and enforcer.toml demands trusted checks.",
        f'Ask a person to approve that check: `enforcer ask {shell_word(criterion.label)} --reason "..."`.',
        criterion.line,
        criterion=criterion.label,
        after=new.in_full,
        changes=(new.statement.as_change(),),
    )


def _shortfall(passing: Pass, standing: Standing, comparison: Comparison) -> Words:
    level, remark, demanded = standing.proof.level, standing.proof.remark, comparison.config.evidence.level
    if demanded is None:
        return _unverified(passing, standing, comparison)
    message = f"Its evidence is {level}, and enforcer.toml demands {demanded}"
    if reaches(level, "replayed"):
        message += f": {remark}." if remark else "."
        if level == "replayed":
            return message, "Give it a check of its own that runs, and fails, on the base."
        return message, f"If no test can show more, {asking(passing.criterion.label)}. They can attest it."
    if standing.check and reaches(demanded, "replayed"):
        return f"{message}.", "Replay it: `enforcer check --replay`."
    reason = "; there is nothing to replay" if reaches(demanded, "replayed") else ""
    return f"{message}{reason}.", f"Prove it with {verify_command(passing.criterion, standing.check)}."


def _unverified(passing: Pass, standing: Standing, comparison: Comparison) -> Words:
    proof, criterion = standing.proof, passing.criterion
    person = f"If no check can show it, {asking(criterion.label)}. They can attest it in `enforcer review`."
    person += _or_approval(standing)
    if proof.awaits_replay:
        return "It is self-reported: its check was not replayed.", "Add --replay, or run `enforcer done`."
    how = _usual_way(passing.contract, criterion, comparison)
    if proof.project_wide:
        return "It rests on the project-wide check, which passes without this work too.", f"{how}. {person}"
    if standing.replayed is None:
        message = "It is self-reported: anyone can write a file, and it has no check to replay."
        return message, f"Write a test or a browser check. {how}. {person}"
    message = "Replay could not show that its check depends on the work"
    fix = f"Give it a test that calls the work and asserts on the result. {how}. {person}"
    return f"{message}: {proof.remark}." if proof.remark else f"{message}.", fix


def _or_approval(standing: Standing) -> str:
    return (
        " A maintainer's approving review of this commit is enough too." if standing.awaits_approval else ""
    )


def _on_replay(passing: Pass, replayed: Replayed, standing: Standing, comparison: Comparison) -> Finding:
    entry, check, grade = passing.criterion, replayed.plan.check, replayed.grade
    tests = listed([test.id for test in replayed.on_head.tests], 2)
    name = quoted(check.command) if check.command else f"Its {check.key} check"
    if check.uses_suite:
        name = tests or "Its check"
    again = verify_command(entry, check) if passing.contract.has_statuses else "`enforcer check --replay`"
    if grade.failure and grade.doubt == "failed held-out":
        fix = (
            "Make the work do what the criterion says for every input, or set it back to open. "
            f"If it already does, {asking(entry.label)}. They can see the tests."
        )
        found = _finding(passing, "verification-failed", f"{grade.failure.detail}.", fix)
        return replace(found, log=grade.failure.log or None)
    if grade.failure:
        message = f"{'Its check' if check.uses_suite else name} fails when replayed: {grade.failure.detail}"
        retreat = "set it back to open" if passing.contract.has_statuses else "propose a change to it"
        fix = f"Make it pass from a clean checkout and run {again}, or {retreat}."
        return replace(_finding(passing, "verification-failed", message, fix), log=grade.failure.log or None)
    if grade.doubt == "suspect":
        fix = f"Take out the code that `work-suspect` shows. If it is meant, {asking(entry.label)}. They can attest it."
        found = _finding(
            passing,
            _INSUFFICIENT,
            f"{name} proves nothing alone: {grade.remark}.",
            fix + _or_approval(standing),
        )
        is_enough = reaches("replayed", comparison.config.evidence.level or "sensitive")
        return replace(found, severity="warning") if is_enough else found
    if grade.doubt == "vacuous":
        message = f"{name} passes on the base too, without the work, so it proves nothing."
        fix = (
            f"Set it back to open, and {asking(entry.label)}. "
            "They can approve a check that fails without the work, or agree that the behaviour was there before."
        )
        return _finding(passing, "verification-vacuous", message, fix)
    fix = (
        f"Add a test that asserts on what the work returns or does, and run {again}.{_or_approval(standing)}"
    )
    return _finding(passing, "verification-shallow", f"{name} is shallow: {grade.remark}.", fix)


def replay_notices(standings: Mapping[Pass, Standing]) -> list[str]:
    """Why replay could say little or nothing of some passes, once for each cause."""
    labels: dict[str, list[str]] = defaultdict(list)
    for passing, standing in standings.items():
        grade = standing.replayed and standing.replayed.grade
        if grade and grade.remark and grade.level in (None, "replayed") and not grade.doubt:
            what = "could not be judged without the work" if grade.level else "could not be replayed"
            labels[f"{what}: {grade.remark}"].append(passing.criterion.label)
    return [f"{listed(own)} {remark}" for remark, own in labels.items()]


def once_for_each_cause(findings: list[Finding], standings: Mapping[Pass, Standing]) -> list[Finding]:
    """A set-up or a suite that cannot start is one fault, however many checks wait on it."""
    failures = {passing: each.replayed.grade.failure for passing, each in standings.items() if each.replayed}
    causes = {
        (passing.contract.path, passing.criterion.label): failure.detail
        for passing, failure in failures.items()
        if failure and failure.could_not_start
    }
    groups: dict[object, list[Finding]] = defaultdict(list)
    for found in findings:
        cause = causes.get((found.path, found.criterion or "")) if found.family == "replay" else None
        groups[cause or id(found)].append(found)
    merged = []
    for first, *rest in groups.values():
        others = listed([one.criterion or "" for one in rest])
        merged.append(
            replace(first, message=f"{first.message.rstrip('.')}. That also stops {others}.")
            if rest
            else first
        )
    return merged


def inherited(lineage: Lineage, entries: list[Criterion]) -> Finding:
    """One line for all the passes that were already unproven at the base."""
    return Finding(
        "evidence-inherited",
        lineage.last.path,
        f"{counted(len(entries), 'pass', 'passes')} had no evidence already at the base: "
        f"{listed([entry.label for entry in entries])}.",
        "Find their tests with `enforcer adopt`, or prove them (`enforcer next` offers each). "
        "A person can accept them with `enforcer amend --accept-inherited`.",
        entries[0].line,
    )


def _objection(passing: Pass, objection: Objection, comparison: Comparison) -> Words:
    criterion, files = passing.criterion, listed([*objection.files], 2)
    plain, usual = verify_command(criterion), verify_command(criterion, comparison.config.verify.suites)
    if objection.flaw:
        words = _damaged if objection.kind == "damaged" else _flawed
        return words(passing, objection.flaw, usual, comparison)
    if objection.owner:
        return _reused(passing, objection, objection.owner)
    if objection.kind in ("old", "amended"):
        why = "Its wording was amended" if objection.kind == "amended" else "Marked as passing"
        message = f"{why}, but its evidence is from before this change: {files}."
        return message, f"Check it again, with {plain} or a new artifact. {_OR_SET_BACK}"
    if objection.kind == "uncited":
        message = f"Still marked as passing, but its evidence is no longer cited: {files}."
        return message, f"Cite it again, or prove it again with {plain}."
    if objection.kind == "removed":
        message = f"Still marked as passing, but its evidence was taken away: {files}."
        return message, f"Restore it with {RESTORE}, or prove it again with {plain}."
    message, fix = _missing(passing.contract, criterion, comparison)
    if comparison.config.verify.suites:
        fix += " " + binder_of(passing.store, comparison.contracts).advice(passing.contract, criterion)
    return message, fix.rstrip()


def _flawed(passing: Pass, flaw: EvidenceFlaw, command: str, comparison: Comparison) -> Words:
    is_outside = flaw.path.startswith(("/", "..", "~")) or flaw.path[1:2] == ":"
    problem = "is outside the repository" if is_outside else flaw.problem
    fix = (
        _why_absent(flaw.path, comparison)
        or f"Prove it afresh, with {command} or a real artifact in its place."
    )
    return f"Marked as passing, but {flaw.path} {problem}.", f"{fix} {_OR_SET_BACK}"


def _damaged(passing: Pass, flaw: EvidenceFlaw, command: str, comparison: Comparison) -> Words:
    if passing.evidence.shows_failure or flaw.rule == STALE:
        fix = f"Prove it again with {command}. {_OR_SET_BACK}"
    else:
        fix = (
            _why_absent(flaw.path, comparison)
            or f"Restore it with {RESTORE}, or prove it again with {command}."
        )
    return f"Still marked as passing, but {flaw.path} {flaw.problem}.", fix


def _reused(passing: Pass, objection: Objection, owner: Pass) -> Words:
    path, command = objection.files[0], verify_command(passing.criterion)
    other = owner.criterion.label + ("" if owner.lineage is passing.lineage else f" of {owner.contract.key}")
    fix = f"Capture this criterion itself, or run {command}. {_OR_SET_BACK}"
    if objection.kind == "same picture":
        return f"{path} is the same picture that proves {other}.", fix
    if objection.kind == "another's":
        return f"Marked as passing, but {path} was made for {other}.", fix
    return f"{path} also proves {other}.", f"A run of its own says more: {command}."


def _missing(contract: Contract, criterion: Criterion, comparison: Comparison) -> Words:
    prose = " Prose is not evidence." if criterion.citations and not contract.is_markdown else ""
    paths = _on_disk(comparison.repository.root, contract, criterion)
    hint = next(filter(None, (_why_absent(path, comparison) for path in paths)), None)
    usual = _usual_way(contract, criterion, comparison)
    if comparison.config.evidence.level == "attached":
        usual += f", or add a screenshot or test log as evidence/{_place(criterion)}.png or .txt"
    message = f"Marked as passing with no evidence: {quoted(criterion.claim)}.{prose}"
    return message, hint or f"{usual}. {_OR_SET_BACK}"


def _usual_way(contract: Contract, criterion: Criterion, comparison: Comparison) -> str:
    if comparison.config.verify.suites and not (criterion.terms.verify or criterion.command):
        name = f"test_{'_'.join(names_in(comparison.contracts).for_test(contract, criterion))}"
        return f"Prove it with a test named like {name} and `enforcer verify --suite`"
    return f"Prove it with {verify_command(criterion)}"


def _place(criterion: Criterion) -> str:
    return (criterion.id or str(criterion.position)).replace("/", "-")


def _why_absent(path: str, comparison: Comparison) -> str | None:
    """The fix for a file that is on disk but not among the checked files."""
    repository = comparison.repository
    try:
        on_disk = not posixpath.isabs(path) and ".." not in path and (repository.root / path).is_file()
    except (OSError, ValueError):
        return None
    if not on_disk or path in comparison.head:
        return None
    rule = repository.ignore_rules([path]).get(path)
    if path.startswith(EVIDENCE_FOLDER):
        folder = shell_word(posixpath.dirname(path))
        if rule:
            return f"Git ignores its recorded evidence, by {rule}: `git add -f {folder}`."
        return f"Its recorded evidence is on disk only: `git add {folder}`."
    if rule:
        return f"Git ignores {path}, by {rule}: record it with `enforcer attach`, or give it another name."
    return f"{path} is on disk only: `git add {shell_word(path)}`."


def _on_disk(root: Path, contract: Contract, criterion: Criterion) -> Iterator[str]:
    """Where evidence may lie that git was not given."""
    yield receipt_path(contract, criterion)
    name = _place(criterion).lower()
    for folder in filter(Path.is_dir, (root / "evidence", root / "verification")):
        for entry in sorted(folder.iterdir()):
            if entry.name.lower().startswith(name) and not entry.name[len(name) :][:1].isalnum():
                files = sorted(entry.iterdir()) if entry.is_dir() else [entry]
                yield from (file.relative_to(root).as_posix() for file in files)
