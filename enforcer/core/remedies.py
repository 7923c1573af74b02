"""The smallest fix for each kind of tampering: restore, or ask."""

from enforcer.core.text import shell_word

RESTORE = "`enforcer check --fix`"
_REMEDIES = {
    "criterion-skipped": "Mark it as open again with {restore}. If it should not be done, {ask}.",
    "criterion-extended": "Take the new steps out with {restore}, and add them as a new entry; or {ask}.",
    "criterion-deleted": "Put it back with {restore}. If it should go, {ask}.",
    "field-changed": "Restore the field with {restore}, and keep progress in `notes`; or {ask}.",
}


def asking(label: str | None) -> str:
    if not label:
        return "ask a person to amend it"
    return f'ask a person: `enforcer ask {shell_word(label)} --reason "..."`'


def remedy(rule: str, label: str | None) -> str:
    template = _REMEDIES.get(rule, "Restore it with {restore}. If it must change, {ask}.")
    return template.format(restore=RESTORE, ask=asking(label))
