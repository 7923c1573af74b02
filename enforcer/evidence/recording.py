"""Writes receipts, their artifacts and the statuses as one step, once a criterion is ready to pass."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from enforcer.artifacts import kind_of
from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.folders import criterion_folders, is_reserved, other_spelling
from enforcer.contracts.history.succession import Predecessors
from enforcer.contracts.identity import fingerprint, has_fingerprint
from enforcer.contracts.model import Contract, Criterion, Terms, open_dependencies
from enforcer.contracts.statuses import Status, set_statuses
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_together
from enforcer.core.git import Repository
from enforcer.core.git.repository import content_hash
from enforcer.core.git.snapshot import DiskFiles
from enforcer.core.paths import EVIDENCE_FOLDER, RECEIPT_NAME
from enforcer.core.scratch import state_folders, writable_state_folder
from enforcer.core.text import listed, shell_word
from enforcer.evidence.receipts import Receipt, criterion_folder, receipt_path, shared_log_folder


def require_final(contract: Contract) -> None:
    if contract.draft:
        raise EnforcerError(
            f"{contract.path} is a draft, and nothing in a draft may pass.",
            "Finish the list, remove `draft: true`, and commit it.",
        )


def require_ready(contract: Contract, criterion: Criterion, passed: Collection[Terms] = ()) -> None:
    """`passed` are entries whose pass is not written yet."""
    require_final(contract)
    if criterion.state == "skip":
        raise EnforcerError(
            f"{criterion.label} is marked as skipped.",
            f"To prove it, first set it back to open at {contract.path}:{criterion.line}.",
        )
    if unmet := [other for other in open_dependencies(contract, criterion) if other.terms not in passed]:
        raise EnforcerError(
            f"{criterion.label} depends on {listed([other.label for other in unmet])}, not yet passing.",
            f"Start with: enforcer verify {shell_word(unmet[0].label)}",
        )


def warnings_for(repository: Repository, config: Config, receipts: Mapping[str, Receipt]) -> list[str]:
    """`receipts` are by path."""
    level = config.evidence.level
    listing = () if config.evidence.always_replays else receipts.values()
    needed = {*receipts, *(path for receipt in listing for path in receipt.artifacts | receipt.logs)}
    warnings = [
        f"{rule} hides this evidence from git. Change that line, or commit it with `git add -f`."
        for rule in sorted(set(repository.ignore_rules(sorted(needed)).values()))
    ]
    if level != "attached" and any(receipt.source == "attached" for receipt in receipts.values()):
        warnings.append(
            f"Files alone do not reach the level {level}, which is demanded here. Use `enforcer verify`."
            if level
            else "Files are self-reported. To be done, this needs a test, a browser check or a person's word."
        )
    return warnings


class Record(NamedTuple):
    """What is to be written for one criterion. Files are by name."""

    contract: Contract
    criterion: Criterion
    # The receipt's own fields.
    facts: Mapping[str, Any]
    # What the run made.
    artifacts: Mapping[str, bytes] = {}
    # Written beside the receipt, but not part of it.
    unlisted: Mapping[str, bytes] = {}
    # What the suite said of its tests, which is kept but not judged.
    logs: Mapping[str, bytes] = {}
    # The user's files, which are new.
    attached: Mapping[str, bytes] = {}
    # Artifacts that are in the folder already, and still count.
    kept: Mapping[str, bytes] = {}
    # For a pass: a receipt that says all this already, and those of its files that must be put back, by path.
    standing: tuple[Receipt, Mapping[str, bytes]] | None = None
    # For a failure: the criterion's committed receipt.
    committed: Receipt | None = None


def reread(repository: Repository, config: Config, contract: Contract) -> Contract:
    """The contract as it is on disk now."""
    try:
        content = (repository.root / contract.path).read_bytes()
        # A feature's statuses are in other files.
        is_same = content == contract.source.encode(contract.source.text) and not contract.feature
        current = (
            contract
            if is_same
            else ContractReader(config).read(
                contract.path, content, contract.dialect, known=True, files=DiskFiles(repository.root)
            )
        )
    except (DocumentError, OSError):
        current = None
    if current is None:
        raise EnforcerError(
            f"{contract.path} can no longer be read, so nothing more was recorded.",
            "Restore it with `enforcer check --fix`, then try again.",
        )
    return current


def find_again(current: Contract, contract: Contract, criterion: Criterion) -> Criterion:
    """The same criterion in the current file, where others may have set statuses or added entries."""
    copy = contract.occurrences.get(criterion.position)
    for entry in chain(current.criteria[criterion.position - 1 : criterion.position], current.criteria):
        same = entry.terms == criterion.terms and current.occurrences.get(entry.position) == copy
        if same and current.key == contract.key:
            return entry
    raise EnforcerError(
        f"{criterion.label} was edited while it was being proven, so nothing was recorded for it.",
        "Run `enforcer check` to see the edit, then try again.",
    )


def intact_artifacts(repository: Repository, receipt: Receipt, folder: str) -> dict[str, bytes]:
    """By name, those of its artifacts that are still on disk as they were recorded."""
    hashes = {
        path.removeprefix(place): receipt.artifacts[path]
        for place in (other_spelling(folder), folder)
        for path in directly_in(receipt.artifacts, place)
    }
    contents = _left_behind(repository, hashes, folder)
    files = {name: repository.root / folder / name for name in hashes}
    contents |= {name: file.read_bytes() for name, file in files.items() if file.is_file()}
    return {name: content for name, content in contents.items() if content_hash(content) == hashes[name]}


def _left_behind(repository: Repository, names: Iterable[str], folder: str) -> dict[str, bytes]:
    """By name, those of these files that are only under the folder's other spelling."""
    old = other_spelling(folder)
    files = (repository.root / path for path in directly_in((old + name for name in names), old))
    return {
        file.name: file.read_bytes()
        for file in files
        if file.is_file() and not file.is_symlink() and not (repository.root / folder / file.name).exists()
    }


def directly_in(paths: Iterable[str], folder: str) -> list[str]:
    """Anyone can edit a receipt, so the other paths that it lists are ignored."""
    names = (path.removeprefix(folder) for path in paths if path.startswith(folder))
    return [folder + name for name in names if name.strip(".") and "/" not in name and "\\" not in name]


def _tidied(name: str, content: bytes) -> bytes:
    """As the usual whitespace hooks would leave it, so that they do not break its recorded hash."""
    if kind_of(name) not in ("log", "report", "http-archive") or b"\0" in content:
        return content
    text = re.sub(rb"(?<![ \t])[ \t]+(?=\r?\n)", b"", content).rstrip()
    return text and text + (b"\r\n" if b"\r\n" in content else b"\n")


def record(
    repository: Repository, config: Config, records: Sequence[Record]
) -> list[Receipt | EnforcerError]:
    """The records are of one contract. Each gives its receipt, or why it was left out."""
    # The lock is slow to load, and `next` only reads receipts.
    from enforcer.core.turns import taking_turns

    contract, outcomes = records[0].contract, dict[Criterion, Status]()
    files: dict[str, bytes | None] = {}
    failures: dict[str, bytes | None] = {}
    results: list[Receipt | EnforcerError] = []
    with taking_turns(repository, "record"):
        current, commit = reread(repository, config, contract), repository.resolve("HEAD")
        require_final(current)
        for each in records:
            try:
                entry = find_again(current, each.contract, each.criterion)
            except EnforcerError as refusal:
                results.append(refusal)
                continue
            here = each._replace(contract=current, criterion=entry)
            failures |= _last_failure_files(repository, current, entry)
            if here.standing:
                receipt, restored = here.standing
                files |= restored
            elif here.facts["result"] == "pass":
                receipt = _add_files(files, repository, here, commit)
            else:
                receipt = _add_failure(failures, repository, here, commit)
                _take_back(files, repository, here)
            if entry.passing or receipt.result == "pass":
                outcomes[entry] = receipt.result
            results.append(receipt)
        if failures:
            write_together(writable_state_folder(repository.git_dir), failures)
        files |= dict.fromkeys(_unused_logs(repository.root, shared_log_folder(current.key), files))
        # Last, so that even a power cut never leaves a pass without its evidence.
        edited = set_statuses(current, outcomes)
        if edited != current.source.encode(current.source.text):
            files[current.path] = edited
        if files:
            write_together(repository.root, files)
    return results


def record_one(repository: Repository, config: Config, new: Record) -> Receipt:
    (result,) = record(repository, config, [new])
    if isinstance(result, EnforcerError):
        raise result
    return result


def set_open(repository: Repository, config: Config, contract: Contract, criterion: Criterion) -> None:
    from enforcer.core.turns import taking_turns

    with taking_turns(repository, "record"):
        current = reread(repository, config, contract)
        edited = set_statuses(current, {find_again(current, contract, criterion): "open"})
        write_together(repository.root, {current.path: edited})


def failure_folder(contract: Contract, criterion: Criterion) -> str:
    """Where its last failure is kept, within the clone's state folder. Ends in a slash."""
    return "failures/" + criterion_folder(contract, criterion).removeprefix(EVIDENCE_FOLDER)


def _last_failure_files(repository: Repository, contract: Contract, criterion: Criterion) -> dict[str, None]:
    folder = failure_folder(contract, criterion)
    files = (file for home in state_folders(repository.git_dir) for file in (home / folder).glob("*"))
    return dict.fromkeys(folder + file.name for file in files)


def _add_failure(
    failures: dict[str, bytes | None], repository: Repository, new: Record, commit: str | None
) -> Receipt:
    """A failure's receipt and files stay in the git folder: in the tree, every branch would write its own."""
    files: dict[str, bytes | None] = {}
    receipt, folder = _add_files(files, repository, new, commit), failure_folder(new.contract, new.criterion)
    own = directly_in(files, criterion_folder(new.contract, new.criterion))
    failures |= {folder + path.rpartition("/")[2]: files[path] for path in own}
    return receipt


def _take_back(files: dict[str, bytes | None], repository: Repository, new: Record) -> None:
    """Leaves no receipt of a pass in the tree."""
    saved, committed = saved_receipt(repository, new.contract, new.criterion), new.committed
    if saved and saved.result == "fail":
        return
    if committed:
        # It still locks its check. With nothing of this run in it, branches that see the same failure agree.
        facts = {**new.facts, "detail": "it no longer passes", "recorded_at": committed.recorded_at}
        bare = Record(new.contract, new.criterion, facts | {"seconds": 0, "flaky": False}, kept=new.kept)
        _add_files(files, repository, bare, committed.commit)
    elif saved:
        folder = _saved_in(repository, new.contract, new.criterion)
        made = (saved.artifacts | saved.logs).keys() - {folder + name for name in saved.attached}
        files |= dict.fromkeys([*directly_in(made, folder), folder + RECEIPT_NAME])


def _add_files(
    files: dict[str, bytes | None], repository: Repository, new: Record, commit: str | None
) -> Receipt:
    """What an earlier run made is replaced. An attached file is never deleted or overwritten."""
    contract, criterion = new.contract, new.criterion
    folder, earlier = criterion_folder(contract, criterion), last_receipt(repository, contract, criterion)
    names = earlier.attached if earlier else ()
    moved = _left_behind(repository, (*names, *new.kept), folder)
    attached = [name for name in names if name in moved or (repository.root / folder / name).is_file()]
    taken = {*attached, *new.kept}

    def placed(named: Mapping[str, bytes]) -> dict[str, bytes]:
        contents = {}
        for given, content in named.items():
            taken.add(name := free_name(given, taken))
            contents[folder + name] = _tidied(name, content)
        return contents

    added, made, logs, unlisted = map(placed, (new.attached, new.artifacts, new.logs, new.unlisted))
    kept = {folder + name: content for name, content in new.kept.items()}
    facts = {"recorded_at": datetime.now(UTC).replace(microsecond=0), "commit": commit, "logs": _hashes(logs)}
    receipt = Receipt(
        **{**facts, **new.facts},
        version=3,
        contract=contract.key,
        criterion=criterion.label,
        fingerprint=fingerprint(contract, criterion),
        artifacts=_hashes(made | kept | added),
        attached=(*attached, *(path.removeprefix(folder) for path in added)),
    )
    if saved := saved_receipt(repository, contract, criterion):
        old = _saved_in(repository, contract, criterion)
        staying = {*receipt.artifacts, *receipt.logs, *(old + name for name in (*attached, *saved.attached))}
        files |= dict.fromkeys(directly_in((saved.artifacts | saved.logs).keys() - staying, old))
        if old != folder:
            files[old + RECEIPT_NAME] = None
    for name, content in moved.items():
        files |= {other_spelling(folder) + name: None, folder + name: content}
    files |= added | made | logs | unlisted
    files[receipt_path(contract, criterion)] = receipt.dump()
    return receipt


def free_name(name: str, taken: Collection[str]) -> str:
    """The name itself, or with a number before it."""
    names = chain([] if is_reserved(name) else [name], (f"{number}-{name}" for number in count(2)))
    lowered = {each.lower() for each in taken}
    # A name such as readme.txt is no evidence until it has a number.
    is_evidence = kind_of(f"2-{name}") is not None
    return next(free for free in names if free.lower() not in lowered and (kind_of(free) or not is_evidence))


def _hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    return {path: content_hash(content) for path, content in files.items()}


def _unused_logs(root: Path, folder: str, files: Mapping[str, bytes | None]) -> set[str]:
    """The shared logs that no receipt will list once these files are written."""
    unused = {folder + file.name for file in (root / folder).glob("*.txt")} - files.keys()
    on_disk = (file.relative_to(root).as_posix() for file in (root / folder).parent.glob(f"*/{RECEIPT_NAME}"))
    for path in on_disk if unused else ():
        content = files.get(path) or (root / path).read_bytes()
        unused = {log for log in unused if log.encode() not in content}
    return unused


def own_receipt(
    repository: Repository, content: bytes, contract: Contract, criterion: Criterion
) -> Receipt | None:
    """The receipt, if it is readable and this criterion's. The next run replaces any other."""
    with suppress(DocumentError):
        receipt = Receipt.load(content)
        if has_fingerprint(contract, criterion, receipt.fingerprint):
            return receipt
        path, past = receipt_path(contract, criterion), Predecessors(repository, None)
        if receipt.criterion == criterion.id and not past.left(
            path, receipt.fingerprint, contract, criterion
        ):
            return receipt
    return None


def saved_receipt(repository: Repository, contract: Contract, criterion: Criterion) -> Receipt | None:
    file = repository.root / _saved_in(repository, contract, criterion) / RECEIPT_NAME
    return own_receipt(repository, file.read_bytes(), contract, criterion) if file.is_file() else None


def _saved_in(repository: Repository, contract: Contract, criterion: Criterion) -> str:
    """Its folder, which may still have its other spelling."""
    folders = criterion_folders(contract, criterion)
    return next((one for one in folders if (repository.root / one / RECEIPT_NAME).is_file()), folders[0])


def last_receipt(repository: Repository, contract: Contract, criterion: Criterion) -> Receipt | None:
    """The pass that the tree has, else this clone's last failure, else the tree's."""
    saved = saved_receipt(repository, contract, criterion)
    if saved and saved.result == "pass":
        return saved
    for home in state_folders(repository.git_dir):
        with suppress(OSError, DocumentError):
            failure = Receipt.load((home / failure_folder(contract, criterion) / RECEIPT_NAME).read_bytes())
            # Another branch's list may have used the same id.
            if has_fingerprint(contract, criterion, failure.fingerprint):
                return failure
    return saved
