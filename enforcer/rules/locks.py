"""The message and the smallest fix for each change to a locked check, test or file."""

from collections.abc import Iterator

from enforcer.core.findings import Finding
from enforcer.core.remedies import RESTORE, asking, remedy
from enforcer.core.text import listed, one_line, shell_word
from enforcer.evidence.locks import Alteration, ChangedCheck, ChangedFile, Locks

RULE = "verification-changed"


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
    change, blob, labels = changed
    return Finding(
        RULE,
        change.contract,
        f"This file was {'edited' if change.after else 'removed'}, and the check of {listed(labels)} relies on it.",
        ("Put new tests in another file. " if change.after else "") + remedy(RULE, labels[0]),
        line=1,
        criterion=labels[0],
        changes=(change,),
        original=blob,
    )


def _on_a_test(versions: dict[Alteration, dict[str, None]], is_strict: bool) -> Finding:
    """One finding for a test, which criteria may hold in different versions."""
    worst = [altered for altered in versions if altered.is_weakened] or list(versions)
    labels = list(dict.fromkeys(label for altered in worst for label in versions[altered]))
    old, blob, new, is_weakened, reason = worst[0]
    return Finding(
        RULE if is_weakened else "verification-edited",
        (new or old).path,
        f"{one_line(old.name[-1], 80)}, a test of {listed(labels)}, {reason}.",
        f"Restore it with {RESTORE}. If it must change, {asking(old.id)}."
        if is_weakened or is_strict
        else "The pass stands, and replay runs the locked version too.",
        new.line if new else 1,
        criterion=labels[0],
        before=worst[0].change.before,
        after=worst[0].change.after,
        changes=tuple(dict.fromkeys(altered.change for altered in worst)),
        original=blob,
    )
