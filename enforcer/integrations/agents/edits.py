"""Before an edit: apply it in memory, and refuse only what it newly breaks."""

from collections.abc import Container
from pathlib import Path

from enforcer.contracts.discovery import read_contract
from enforcer.core.agents.model import Reply
from enforcer.core.documents.encoding import Decoded, decode
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.git.repository import read_file
from enforcer.core.git.snapshot import empty_snapshot
from enforcer.core.paths import may_be_policy
from enforcer.evidence.inventory import Inventory, keeps_every_test
from enforcer.integrations.agents.damage import TreeCheck, check_tree, describe, refresh
from enforcer.integrations.agents.events import FileEdit, Inapplicable
from enforcer.integrations.agents.memory import Memory
from enforcer.integrations.agents.protected import why_protected

_NO_LIST = (
    'Enforcer: no write until the criteria are listed. Start an ISC file with `enforcer new "REQUEST"`, '
    "fill it in, and take it out of draft. Reading is allowed."
)


def check_edits(edits: list[FileEdit], memory: Memory, related: bool) -> Reply | None:
    """Paths are relative to the root of `memory`'s repository."""
    for edit in edits:
        if why := why_protected(edit.path, edit.change is None, edit.added):
            return Reply("refuse", f"Enforcer: {why}")
    with Repository.discover(memory.root) as repository:
        before = None if memory.is_current and not memory.awaits_list else _look(repository, memory)
        try:
            files = _apply(edits, memory.root)
        except (Inapplicable, DocumentError):
            return None
        if memory.awaits_list and not all(_starts_a_list(repository, *file) for file in files.items()):
            return Reply("refuse", _NO_LIST)
        if not related and memory.watched.keys().isdisjoint(files):
            return None
        if not memory.known and all(_only_adds_tests(repository, memory, *file) for file in files.items()):
            for path, content in files.items():
                memory.clear(path, content or b"")
            memory.save()
            return None
        # `check` never sees a file that git ignores, but an agent obeys its own settings there.
        unseen = repository.ignore_rules([path for path in files if not may_be_policy(path)])
        after = check_tree(repository, {path: files[path] for path in files.keys() - unseen})
        if not after.errors:
            return None
        before = before or _look(repository, memory)
    hidden = _hidden_by(before)
    new = [finding for finding in after.beyond(before.keys) if not hidden & {finding.path, ""}]
    if new := [finding for finding in new if not _calls_for_a_rerun(finding, files)]:
        return Reply(
            "refuse", describe("Enforcer: this edit would break the contract, so it was not made.", new)
        )
    return None


def _look(repository: Repository, memory: Memory) -> TreeCheck:
    tree = refresh(repository, memory)
    memory.save()
    return tree


def _only_adds_tests(repository: Repository, memory: Memory, path: str, content: bytes | None) -> bool:
    """That cannot harm a pass, so the commonest edit to a locked file is spared the check."""
    if path not in memory.test_files or content is None or not (file := memory.root / path).is_file():
        return False
    versions = (empty_snapshot(repository).with_edits({path: each}) for each in (read_file(file), content))
    return keeps_every_test(*(Inventory(version).tests_in(path) for version in versions))


def _calls_for_a_rerun(finding: Finding, edited: Container[str]) -> bool:
    """Whether the edit only makes an uncommitted receipt stale, which running the check again mends."""
    return finding.rule == "evidence-stale" and finding.path not in edited


def _hidden_by(before: TreeCheck) -> set[str]:
    """Files whose faults could not be seen, so that mending them may show more. "" stands for all."""
    if before.report is None:
        return {""}
    return {finding.path for finding in before.errors if finding.family == "lost"}


def _apply(edits: list[FileEdit], root: Path) -> dict[str, bytes | None]:
    files: dict[str, bytes | None] = {}
    for edit in edits:
        if edit.change is None:
            files[edit.path] = None
            continue
        origin = edit.moved_from or edit.path
        on_disk = origin not in files and (root / origin).is_file()
        try:
            old = decode(read_file(root / origin) if on_disk else files.get(origin) or b"")
        except DocumentError:
            old = Decoded("")
        # Agents' tools match text whatever the file's line ends are.
        new = edit.change(old.text.replace("\r\n", "\n")).replace("\r\n", "\n").replace("\n", old.newline)
        files[origin] = None
        files[edit.path] = old.mark + new.encode(old.codec, errors="replace")
    return files


def _starts_a_list(repository: Repository, path: str, content: bytes | None) -> bool:
    try:
        contract = read_contract(path, content or b"")
    except DocumentError:
        return True
    return (contract is not None and contract.is_isc) or bool(repository.ignore_rules([path]))
