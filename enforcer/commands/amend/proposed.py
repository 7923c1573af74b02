"""What a request proposes, as the new content of a file."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from enforcer.contracts import rewriting
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.documents.encoding import Decoded, decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Snapshot
from enforcer.core.paths import CONFIG_PATH, OWN_FOLDER
from enforcer.core.text import quoted
from enforcer.rules.amendments.format import Replacement, Request

_CONTEXT = 1


def proposed_entry(request: Request, contract: Contract, criterion: Criterion) -> bytes | None:
    """None where it proposes nothing. Raises `EnforcerError` where the proposal does not fit."""
    if request.replacements:
        first = request.replacements[0]
        return rewriting.replace_text(contract, criterion, first.before, first.after)
    if request.step and (request.drop or request.proposed):
        return rewriting.change_step(contract, criterion, request.step, request.proposed)
    if request.drop:
        return rewriting.drop(contract, criterion)
    return rewriting.reword(contract, criterion, request.proposed) if request.proposed else None


def proposed_file(request: Request, snapshot: Snapshot) -> bytes | None:
    """As `proposed_entry`. For any file but enforcer.toml, `proposed` is only words."""
    path = request.file or ""
    require_askable(snapshot, path)
    if request.replacements:
        return replaced(path, snapshot.read(path) or b"", request.replacements)
    if path == CONFIG_PATH and request.proposed:
        from enforcer.core.config.editing import read_settings, with_settings

        return with_settings(snapshot.read(path), read_settings(request.proposed, request.name))
    return None


def require_askable(snapshot: Snapshot, path: str) -> None:
    """A request is the agent's own text, so it may name any path at all."""
    if (
        (path not in snapshot and path != CONFIG_PATH)
        or snapshot.is_link(path)
        or path.startswith(OWN_FOLDER)
    ):
        raise EnforcerError(
            f"A request cannot change {path}.", "Name a criterion, a setting, or a plain file of the project."
        )


def as_text(path: str, content: bytes) -> Decoded:
    try:
        return decode(content)
    except DocumentError as error:
        raise EnforcerError(
            f"{path} cannot be read as text: {error.problem}.", "Describe the change in --reason."
        ) from error


def replaced(path: str, content: bytes, replacements: Sequence[Replacement]) -> bytes:
    """A replacement that has been made already is passed over."""
    source = as_text(path, content)
    text = source.text.replace("\r\n", "\n")
    for one in replacements:
        is_made = bool(one.after) and one.after in text and one.before not in text.replace(one.after, "\0")
        if is_made:
            continue
        if text.count(one.before) != 1:
            where = "in several places" if one.before in text else "nowhere"
            raise EnforcerError(
                f"{quoted(one.before)} is {where} in {path}.",
                "A proposal replaces a piece of text that the file has exactly once.",
            )
        text = text.replace(one.before, one.after)
    is_same = text == source.text.replace("\r\n", "\n")
    return content if is_same else source.encode(text.replace("\n", source.newline))


def replacements_between(path: str, before: bytes, after: bytes) -> tuple[Replacement, ...]:
    """Small ones where those are unambiguous, so that other edits to the file leave the proposal usable."""
    old, new = (as_text(path, content).text.replace("\r\n", "\n") for content in (before, after))
    if old == new:
        return ()
    for context in (_CONTEXT, 5 * _CONTEXT):
        found = tuple(_hunks(old.splitlines(keepends=True), new.splitlines(keepends=True), context))
        try:
            if replaced(path, old.encode(), found) == new.encode():
                return found
        except EnforcerError:
            continue
    return (Replacement(before=old, after=new),)


def _hunks(old: list[str], new: list[str], context: int) -> Iterator[Replacement]:
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(context):
        first, last = group[0], group[-1]
        yield Replacement(before="".join(old[first[1] : last[2]]), after="".join(new[first[3] : last[4]]))
