"""Spares reading a list at the many commits that change only its statuses and notes."""

from collections.abc import Iterator, Sequence

from enforcer.contracts import names
from enforcer.contracts.history.versions import Versions
from enforcer.core.config import Config
from enforcer.core.git.derived import Derivation
from enforcer.core.git.history import Commit, FileChange
from enforcer.core.text import text_hash

_LOCKED_TEXT = Derivation[str | None]("locked-text")


def without_status_changes(commits: Sequence[Commit], versions: Versions, config: Config) -> Iterator[Commit]:
    """Each commit, less the lists whose locked text neither it nor their next change alters.

    The last version of each wording stays, since its statuses say whether the list was finished.
    """
    settings = text_hash(repr(config.contracts))[:12]

    def work_out(path: str, blob: str) -> str | None:
        contract = versions.readable(path, blob)
        if contract is None or contract.feature:
            return None
        return text_hash(repr(contract.all_but_statuses))

    def locked_text(path: str, blob: str | None) -> str | None:
        key = f"{blob} {settings} {path}"
        return blob and versions.repository.derived.get(_LOCKED_TEXT, key, lambda: work_out(path, blob))

    def is_idle(path: str, change: FileChange, following: FileChange | None) -> bool:
        if following is None or following.before != (change.after,) or len(change.before) != 1:
            return False
        if names.spec_tool(path) or not versions.reader.dialect(path):
            return False
        text = locked_text(path, change.before[0])
        return text is not None and text == locked_text(path, change.after) == locked_text(
            path, following.after
        )

    upcoming: dict[str, list[FileChange | None]] = {}
    for commit in reversed(commits):
        for path, change in commit.files.items():
            upcoming.setdefault(path, [None]).append(change)
    for commit in commits:
        files = {}
        for path, change in commit.files.items():
            upcoming[path].pop()
            if not is_idle(path, change, upcoming[path][-1]):
                files[path] = change
        yield commit._replace(files=files)
