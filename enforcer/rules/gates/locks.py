"""GOAL and EXPECT are locked from the first commit that holds them."""

from collections.abc import Iterator
from typing import NamedTuple

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Change, Finding
from enforcer.core.text import one_line
from enforcer.traces.lines import write_step
from enforcer.traces.model import Step, Trace
from enforcer.traces.reading import Promises, read_promises

_ASK = "If it is wrong, ask a person: they can approve the change with `enforcer amend`."


class History(NamedTuple):
    """What one path was held to before head."""

    promises: Promises
    # The index of the commit that added it: -1 for the base, and past the last for an uncommitted file.
    born: int

    def is_kept_by(self, trace: Trace) -> bool:
        return {(*key, step.text) for key, step in self.promises.items()} <= trace.purpose


def follow(comparison: Comparison, paths: list[str]) -> dict[str, History]:
    histories = {}
    for path in paths:
        content = comparison.base.read(path)
        born = len(comparison.commits) if content is None else -1
        histories[path] = History(read_promises(content or b""), born)
    for index, commit in enumerate(comparison.commits):
        for path in commit.files.keys() & histories.keys():
            if blob := commit.files[path].after:
                held, born = histories[path]
                later = read_promises(comparison.repository.read_object(blob))
                histories[path] = History(later | held, min(born, index))
    return histories


def check_promises(comparison: Comparison, histories: dict[str, History]) -> Iterator[Finding]:
    now = {
        path: read_promises(comparison.head.read(path) or b"")
        for path in histories
        if _is_file(comparison, path)
    }
    for path, history in histories.items():
        if path in now:
            held = history.promises
            yield from (_edit(path, held[key], now[path].get(key)) for key in _differences(held, now[path]))
        elif history.promises and not _moved(history, histories, now):
            yield _deletion(comparison, path, history)


def _is_file(comparison: Comparison, path: str) -> bool:
    return path in comparison.head and not comparison.head.is_link(path)


def _moved(history: History, histories: dict[str, History], now: dict[str, Promises]) -> bool:
    """Whether a later trace promises the same: this one moved, or a newer run replaced it."""
    return any(
        histories[path].born > history.born and not _differences(history.promises, promises)
        for path, promises in now.items()
    )


def _differences(held: Promises, now: Promises) -> list[tuple[str, str]]:
    return [key for key, step in held.items() if key not in now or now[key].text != step.text]


def _edit(path: str, held: Step, now: Step | None) -> Finding:
    what = f"{held.kind.upper()} {held.name}".rstrip()
    return Finding(
        "criterion-edited" if now else "criterion-weakened",
        path,
        f"{what} was {'changed' if now else 'removed'} after it was committed.",
        f"Restore `{one_line(write_step(held), 300)}`, and change the plan until the run meets it. {_ASK}",
        now.line if now else None,
        before=write_step(held),
        after=write_step(now) if now else None,
        changes=(Change(path, held.kind, held.key, held.text, now.text if now else None),),
    )


def _deletion(comparison: Comparison, path: str, history: History) -> Finding:
    source = comparison.commits[history.born].id if history.born >= 0 else comparison.base.commit
    blob = (
        comparison.commits[history.born].files[path].after
        if history.born >= 0
        else comparison.base.blob_id(path)
    )
    promised = "\n".join(sorted(map(write_step, history.promises.values())))
    return Finding(
        "contract-deleted",
        path,
        "A committed trace is gone.",
        f"Restore it from commit {(source or 'HEAD')[:12]}. A later run with the same GOAL and EXPECT "
        "supersedes a failure; removing the trace needs a person's `enforcer amend`.",
        changes=(Change(path, "file", "", promised, None),),
        original=blob,
    )
