"""The message and the smallest fix for what replay saw of support files, and of tests that name no criterion."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.remedies import RESTORE, asking
from enforcer.core.text import counted, listed, one_line, quoted
from enforcer.evidence.levels import DroppedTest, SupportChange
from enforcer.rules.locks import EDITED, RULE

# The gravest first.
_MESSAGES = {
    "owners": "This file was {how}, and the owner's test of {labels} relies on it. As it was, {failure}.",
    "hollow": "This file was {how}, and the check of {labels} now passes without the work. Before, it failed.",
    "unfollowed": "This file was {how}, and the product did not change with it. "
    "The check of {labels} relies on it: as it was, {failure}.",
    "followed": "This file was {how} with the product, and the check of {labels} relies on it. "
    "The criterion: {claim}. As it was, {failure}.",
}
_MOST_SHOWN_BYTES = 50_000


def support_findings(
    seen: Sequence[SupportChange | DroppedTest], comparison: Comparison
) -> Iterator[Finding]:
    by_file = defaultdict(list)
    for each in seen:
        if isinstance(each, DroppedTest):
            yield _on_a_dropped_test(each)
        else:
            by_file[each.change.contract].append(each)
    yield from (_on_a_file(own, comparison) for own in by_file.values())


def _on_a_file(seen: list[SupportChange], comparison: Comparison) -> Finding:
    first = min(seen, key=lambda each: list(_MESSAGES).index(each.kind))
    worst, path = [each for each in seen if each.kind == first.kind], first.change.contract
    how = "added" if not first.blob else "changed" if first.change.after else "removed"
    message = _MESSAGES[first.kind].format(
        how=how + (f" along with {counted(first.others, 'other')}" if first.others else ""),
        labels=listed(list(dict.fromkeys(each.label for each in worst))),
        claim=quoted(first.claim, 200),
        failure=one_line(first.detail, 300).rstrip("."),
    )
    fix = f"Run `enforcer check --replay`, then restore it with {RESTORE}. If it must change, {asking(path)}."
    if first.kind == "followed":
        fix = "Nothing, if the product is meant to do this now."
    elif not first.blob:
        fix = f"Remove it. If it must stay, {asking(path)}."
    return Finding(
        EDITED if first.kind == "followed" else RULE,
        path,
        message,
        fix,
        line=1,
        criterion=first.label,
        before=_shown(comparison.repository.read_object(first.blob) if first.blob else None),
        after=_shown(comparison.head.read(path)),
        changes=(first.change,),
        original=first.blob,
    )


def _shown(content: bytes | None) -> str | None:
    if content is None or b"\0" in content or len(content) > _MOST_SHOWN_BYTES:
        return None
    return content.decode(errors="replace")


def _on_a_dropped_test(dropped: DroppedTest) -> Finding:
    change = dropped.change
    name, failure = (
        one_line(change.subject.rpartition("::")[2], 80),
        one_line(dropped.detail, 300).rstrip("."),
    )
    return Finding(
        EDITED,
        dropped.path,
        f"{name}, which names no criterion, {dropped.reason}, and would fail now: {failure}.",
        "Nothing, if the product is no longer meant to do this. Otherwise put it back, and mend the product.",
        dropped.line,
        before=change.before,
        after=change.after,
        changes=(change,),
        original=dropped.blob,
    )
