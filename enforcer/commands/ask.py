"""An agent's request: recording it, and what it proposes as the new content of a file.

Only the request is written, with a proposal that `--keep` puts in place, and nothing in `.git`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from enforcer.amendments.format import ChangeRecord, Rejection, Replacement, Request
from enforcer.amendments.requests import (
    digest,
    file_request_path,
    may_be_kept,
    rejected_requests,
    rejection_of_kept,
    request_path,
)
from enforcer.check import CheckOptions
from enforcer.check.configuration import open_working_tree
from enforcer.check.kept_edits import AWAITING
from enforcer.commands.proposals import CheckView, views_of
from enforcer.contracts import edits
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.selection import locate, select_criterion
from enforcer.core.config_edits import is_setting, read_settings
from enforcer.core.documents.encoding import Decoded, decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_inside
from enforcer.core.findings import Finding
from enforcer.core.git import Repository, Snapshot
from enforcer.core.masking import mask
from enforcer.core.paths import CONFIG_PATH, OWN_FOLDER, may_be_policy
from enforcer.core.text import quoted

_CONTEXT = 1


def proposed_entry(request: Request, contract: Contract, criterion: Criterion) -> bytes | None:
    """None where it proposes nothing. Raises `EnforcerError` where the proposal does not fit."""
    if request.replacements:
        first = request.replacements[0]
        return edits.replace_text(contract, criterion, first.before, first.after)
    if request.step and (request.drop or request.proposed):
        return edits.change_step(contract, criterion, request.step, request.proposed)
    if request.drop:
        return edits.drop(contract, criterion)
    return edits.reword(contract, criterion, request.proposed) if request.proposed else None


def proposed_file(request: Request, snapshot: Snapshot) -> bytes | None:
    """As `proposed_entry`. For any file but enforcer.toml, `proposed` is only words."""
    path = request.file or ""
    require_askable(snapshot, path)
    if request.replacements:
        return replaced(path, snapshot.read(path) or b"", request.replacements)
    if path == CONFIG_PATH and request.proposed:
        from enforcer.core.config_edits import read_settings, with_settings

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


def _replacements_between(path: str, before: bytes, after: bytes) -> tuple[Replacement, ...]:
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


class Question(NamedTuple):
    """The arguments of `enforcer ask`."""

    name: str
    reason: str
    proposed: str | None = None
    step: int | None = None
    drop: bool = False
    replace: str | None = None
    waiting: str | None = None
    contract: str | None = None
    keep: bool = False


class Asked(NamedTuple):
    path: str
    request: Request
    # The proposal is the edit that the file has now, which must not be committed.
    holds_the_edit: bool = False


def ask(repository: Repository, question: Question) -> Asked:
    snapshot, config = open_working_tree(repository)
    request, entry = _draft(question), None
    try:
        contract, criterion = select_criterion(snapshot, config, question.name, question.contract)
    except EnforcerError:
        if (place := _file_named(snapshot, question.name)) is None:
            raise
        if question.waiting:
            request = _about(
                request, *select_criterion(snapshot, config, question.waiting, question.contract)
            )
        asked = _about_a_file(request, snapshot, *place)
    else:
        if question.waiting:
            raise EnforcerError("--for goes with a request about a file or a setting.", "Leave it out.")
        entry = contract, criterion
        asked = Asked(request_path(contract, criterion), _about(request, contract, criterion))
        # A new claim that cannot be written in still tells a person what is wanted. A wrong place does not.
        if request.step or request.replacements:
            proposed_entry(request, contract, criterion)
    _refuse(rejected_requests(snapshot).get(digest(asked.request)))
    texts = (asked.request.proposed or "", *(each.after for each in asked.request.replacements))
    if any(mask(text, by_name=False) != text for text in texts):
        raise EnforcerError(
            "The proposal holds a secret, and the request would publish it.",
            "Name its variable in place of its value, then ask again.",
        )
    if question.keep:
        asked, made = _keeping(asked, snapshot, entry)
        _refuse(rejection_of_kept(snapshot, asked.request))
        for path, content in made.items():
            write_inside(repository.root, path, content)
    write_inside(repository.root, asked.path, asked.request.dump())
    return asked


def _refuse(rejection: Rejection | None) -> None:
    if rejection:
        raise EnforcerError(
            f"A person has rejected this request: {quoted(rejection.note, 1000)}",
            "Do the work as it is written, and follow that note. Ask again only with another proposal.",
        )


def _keeping(
    asked: Asked, snapshot: Snapshot, entry: tuple[Contract, Criterion] | None
) -> tuple[Asked, dict[str, bytes]]:
    """The request with the exact changes that it keeps, and the file that its proposal edits.

    An agent's hooks refuse the edit itself, so a proposal is how that agent makes it.
    """
    request = asked.request
    path = entry[0].path if entry else request.file or ""
    if may_be_policy(path) or (request.drop and not request.step):
        raise EnforcerError(
            "--keep is for an edit of a criterion or of its tests, not for dropping one or for what guards them.",
            "Ask without --keep, and leave it as it is until a person answers.",
        )
    content = proposed_entry(request, *entry) if entry else proposed_file(request, snapshot)
    made = {path: content} if content is not None and content != snapshot.read(path) else {}
    if entry and content is not None:
        contract = edits.reread(entry[0], content, snapshot.with_edits(made))
        entry = contract, contract.criteria[entry[1].position - 1]
        request = _about(request, *entry)

    def is_meant(view: CheckView, finding: Finding) -> bool:
        if entry is None:
            tests = [change.subject for change in finding.changes if change.aspect == "test"]
            is_named = not (request.name and tests) or any(
                f"::{request.name}::" in f"{test}::" for test in tests
            )
            return finding.path == path and is_named
        found = view.subject_of(finding)
        head = found[1].head if found and found[0].last.path == path else None
        return head is not None and head.position == entry[1].position

    # The next commit, the branch and the whole history may each see the edit from another version.
    views = views_of(snapshot.repository, CheckOptions(whole_history=True, edits=made, repairing=True))
    findings = [one for view in views for one in view.approvable if may_be_kept(one) and is_meant(view, one)]
    if not any(found.severity == "error" or found.fix == AWAITING for found in findings):
        raise EnforcerError(
            f"There is nothing to keep: no edit of {request.file or request.criterion} needs a person.",
            "Make the edit first, or give it as --replace OLD --propose NEW. `enforcer check` names what is locked.",
        )
    changes = dict.fromkeys(change for found in findings for change in found.changes)
    kept = tuple(ChangeRecord(**change._asdict()) for change in changes)
    request = replace(request, kept=kept, proposed=None, step=None, drop=False, replacements=())
    return Asked(request_path(*entry) if entry else file_request_path(snapshot, request), request), made


def _draft(question: Question) -> Request:
    proposed, old = question.proposed, question.replace
    if question.drop and (proposed or old):
        raise EnforcerError("--drop proposes no text.", "Give either --drop or --propose.")
    if old is not None and (not old or proposed is None or question.step):
        raise EnforcerError(
            "--replace OLD needs --propose NEW, and no --step.", "Give the old text and the new."
        )
    if question.step and not (question.drop or proposed):
        raise EnforcerError("--step says which step, but not what to do.", "Add --propose TEXT, or --drop.")
    return Request(
        reason=mask(_storable(question.reason)),
        proposed=_storable(proposed).strip() or None if proposed and not old else None,
        step=question.step,
        drop=question.drop,
        replacements=(Replacement(before=_storable(old), after=_storable(proposed or "")),) if old else (),
        created_at=datetime.now(UTC),
    )


def _storable(text: str) -> str:
    """An argument can hold bytes that are no text."""
    return text.encode(errors="backslashreplace").decode()


def _about(request: Request, contract: Contract, criterion: Criterion) -> Request:
    return replace(
        request,
        contract=contract.key,
        criterion=criterion.label,
        fingerprint=fingerprint(contract, criterion),
        passing=criterion.passing,
    )


def _file_named(snapshot: Snapshot, name: str) -> tuple[str, str | None] | None:
    """The file, and the test, the loop or the setting in it."""
    separator = ":" if name.partition(":")[0].endswith(".loop") else "::"
    typed, _, inner = name.partition(separator)
    if path := locate(snapshot, typed):
        return path, inner or None
    if name == CONFIG_PATH:
        return CONFIG_PATH, None
    return (CONFIG_PATH, name.strip("[]")) if is_setting(name.strip("[]")) else None


def _about_a_file(request: Request, snapshot: Snapshot, path: str, name: str | None) -> Asked:
    require_askable(snapshot, path)
    if request.step or request.drop:
        raise EnforcerError(
            "--step and --drop are for a criterion.", "For a file, give --replace OLD --propose NEW."
        )
    committed = snapshot.repository.find_object(f"HEAD:{path}")
    edit: tuple[Replacement, ...] = ()
    if path == CONFIG_PATH and request.proposed:
        levels = takewhile(
            lambda keys: len(set(keys)) == 1, zip(*read_settings(request.proposed, name), strict=False)
        )
        name = name or ".".join(keys[0] for keys in levels) or None
    elif committed and not request.replacements:
        edit = _replacements_between(path, committed[1], snapshot.read(path) or b"")
    request = replace(request, file=path, name=name, replacements=edit or request.replacements)
    proposed_file(request, snapshot)
    return Asked(file_request_path(snapshot, request), request, bool(edit))
