"""The message and the smallest fix for each change to a locked check, test or file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from enforcer.core.findings import Finding
from enforcer.core.paths import is_receipt
from enforcer.core.remedies import RESTORE, asking, remedy
from enforcer.core.text import listed, one_line, quoted, shell_word
from enforcer.evidence.attachments import Pass
from enforcer.evidence.held_tests import Alteration
from enforcer.evidence.locks import ChangedCheck, ChangedFile, Locks
from enforcer.evidence.proofs import Replayed, Standing

RULE, EDITED = "verification-changed", "verification-edited"
_KEEP = "Add `--keep` to go on with the edit meanwhile."
_FOLLOWS = "Nothing, if the product is meant to do this now. The pass stands once `enforcer verify --suite` has run it."


def lock_findings(locks: Locks, is_strict: bool) -> Iterator[Finding]:
    """`is_strict`: any edit of a test needs a person."""
    changes = locks.changes
    yield from map(_on_a_check, changes.checks)
    yield from map(_on_a_file, changes.files)
    yield from (_on_a_test(versions, is_strict) for versions in changes.tests.values())


def _on_a_check(changed: ChangedCheck) -> Finding:
    path, criterion, change, old, new, freed = changed
    message, fix = (
        f"Its committed check was {'replaced' if new else 'removed'}.",
        remedy(RULE, criterion.label),
    )
    if freed:
        message = f"Its receipt no longer holds {listed([*freed], 2)}."
        fix = f"Restore the receipt with git, and run `enforcer verify {shell_word(criterion.label)}`."
    elif new and new.source == "contract":
        fix = f"Take the new check out of the entry. If it must change, {asking(criterion.label)}."
    return Finding(
        RULE,
        path,
        message,
        fix,
        criterion.line,
        criterion=criterion.label,
        before=old.in_full if old else None,
        after=new.in_full if new else None,
        changes=(change,),
    )


def _on_a_file(changed: ChangedFile) -> Finding:
    change, blob, labels, is_replaced = changed
    if is_replaced:
        message = f"This test of {listed(labels)} changed with the product."
        return Finding(
            EDITED,
            change.contract,
            message,
            _FOLLOWS,
            1,
            criterion=labels[0],
            changes=(change,),
            original=blob,
        )
    fix = ("Put new tests in another file. " if change.after else "") + remedy(RULE, labels[0])
    return Finding(
        RULE,
        change.contract,
        f"This file was {'edited' if change.after else 'removed'}, and the check of {listed(labels)} relies on it.",
        # A receipt here is a standing requirement's, which `ask` does not take.
        remedy(RULE, None) if is_receipt(change.contract) else fix,
        line=1,
        criterion=labels[0],
        changes=(change,),
        original=blob,
    )


def _on_a_test(versions: dict[Alteration, dict[str, None]], is_strict: bool) -> Finding:
    """One finding for a test, which criteria may hold in different versions."""
    kind = min((altered.kind for altered in versions), key=("refused", "edited", "late", "replaced").index)
    worst = [altered for altered in versions if altered.kind == kind]
    labels = list(dict.fromkeys(label for altered in worst for label in versions[altered]))
    worst = worst[:1] if kind in ("replaced", "late") else worst
    old, blob, new, _, reason, lacks_work = worst[0]
    if kind == "refused" or is_strict:
        first = (
            "If the product is to change too, change it first. Otherwise restore" if lacks_work else "Restore"
        )
        fix = f"{first} it with {RESTORE}. If it must change, {asking(old.id)}. {_KEEP}"
    elif kind == "edited":
        fix = "The pass stands, and replay runs the locked version too."
    else:
        fix, reason = (
            _FOLLOWS,
            "has another form, which follows the product" if "keeps" not in reason else reason,
        )
    return Finding(
        RULE if kind == "refused" else EDITED,
        (new or old).path,
        f"{one_line(old.name[-1], 80)}, a test of {listed(labels)}, {reason}.",
        fix,
        new.line if new else 1,
        criterion=labels[0],
        before=worst[0].change.before,
        after=worst[0].change.after,
        changes=tuple(dict.fromkeys(altered.change for altered in worst)),
        original=blob,
    )


def with_what_replay_saw(
    findings: list[Finding], locks: Locks, standings: Mapping[Pass, Standing]
) -> list[Finding]:
    """A replaced test is shown with its claim and with how its old form fares, and refused if it is the weaker."""
    changes = locks.changes
    passes = [one for one in standings if (one.contract.path, one.criterion.position) in changes.replaced]

    def judged(found: Finding) -> Finding:
        for passing in (one for one in passes if one.criterion.label == found.criterion):
            own = changes.by_criterion.get((passing.contract.path, passing.criterion.position), [])
            kinds = {altered.kind for altered in own if altered.change in found.changes}
            if "edited" not in kinds:
                return _judged(found, passing, standings[passing].replayed, "late" in kinds)
        return found

    return [judged(found) if found.rule == EDITED and passes else found for found in findings]


def _judged(found: Finding, passing: Pass, replayed: Replayed | None, is_late: bool) -> Finding:
    message = f"{found.message} The criterion: {quoted(passing.criterion.claim, 200)}."
    old = replayed and replayed.old_form
    if replayed and replayed.grade.doubt in ("shallow", "vacuous"):
        again = f"`enforcer verify {shell_word(passing.criterion.label)}`"
        fix = f"Make it assert on what the work returns or does, and run {again}."
        return replace(
            found, rule=RULE, message=f"{message} The new form does not depend on the work.", fix=fix
        )
    if old and old.holds and is_late:
        fix = f"Put the old form back, which the diff shows. If it must change, {asking(passing.criterion.label)}."
        return replace(
            found,
            rule=RULE,
            message=f"{message} Its old form still passes, so nothing called for that.",
            fix=fix,
        )
    if old and old.outcome != "unjudged":
        # pytest goes on to explain each operand, with addresses that differ from run to run.
        detail = one_line(old.detail, 300).partition(" + where ")[0].rstrip(".")
        outcome = "still passes." if old.holds else f"now fails: {detail}."
        message += f" Its old form {outcome}"
    return replace(found, message=message)
