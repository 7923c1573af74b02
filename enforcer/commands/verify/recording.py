"""Writing a receipt, its artifacts and the status, as one step."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from enforcer.artifacts import kind_of
from enforcer.commands.verify.choosing import saved_receipt
from enforcer.commands.verify.readiness import require_final
from enforcer.contracts.editing import set_status
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.readers import ContractReader
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_together
from enforcer.core.git import Repository
from enforcer.core.git.content import content_hash
from enforcer.rules.evidence.receipt_format import Receipt
from enforcer.rules.evidence.receipts import criterion_folder, receipt_path
from enforcer.runners.turns import taking_turns


def reread(repository: Repository, config: Config, contract: Contract) -> Contract:
    """The contract as it is on disk now."""
    try:
        content = (repository.root / contract.path).read_bytes()
        current = ContractReader(config).read(contract.path, content, contract.dialect, known=True)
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
    for entry in current.criteria:
        same = entry.terms == criterion.terms and current.occurrences.get(entry.position) == copy
        if same and current.key == contract.key:
            return entry
    raise EnforcerError(
        f"{criterion.label} was edited while it was being proven, so nothing was recorded for it.",
        "Run `enforcer check` to see the edit, then try again.",
    )


def intact_artifacts(repository: Repository, receipt: Receipt, folder: str) -> dict[str, bytes]:
    """By name, those of its artifacts that are still on disk as they were recorded."""
    files = {path: repository.root / path for path in _artifacts_in(receipt, folder)}
    contents = {path: file.read_bytes() for path, file in files.items() if file.is_file()}
    return {
        path.removeprefix(folder): content
        for path, content in contents.items()
        if content_hash(content) == receipt.artifacts[path]
    }


def _artifacts_in(receipt: Receipt, folder: str) -> list[str]:
    """The artifacts directly in its own folder. Anyone can edit a receipt, so other paths are ignored."""
    names = (path.removeprefix(folder) for path in receipt.artifacts if path.startswith(folder))
    return [folder + name for name in names if name.strip(".") and "/" not in name and "\\" not in name]


def _tidied(name: str, content: bytes) -> bytes:
    """As the usual whitespace hooks would leave it, so that they do not break its recorded hash."""
    if kind_of(name) not in ("log", "report", "http-archive") or b"\0" in content:
        return content
    text = re.sub(rb"(?<![ \t])[ \t]+(?=\r?\n)", b"", content).rstrip()
    return text and text + (b"\r\n" if b"\r\n" in content else b"\n")


def record(
    repository: Repository,
    config: Config,
    contract: Contract,
    criterion: Criterion,
    artifacts: Mapping[str, bytes],
    facts: Mapping[str, Any],
    unlisted: Mapping[str, bytes] | None = None,
) -> Receipt:
    """`facts` are the receipt's own fields, and `artifacts` are by name. They replace the earlier ones."""
    folder = criterion_folder(contract, criterion)
    contents = {folder + name: _tidied(name, content) for name, content in artifacts.items()}
    with taking_turns(repository, "record"):
        current = reread(repository, config, contract)
        entry = find_again(current, contract, criterion)
        require_final(current)
        receipt = Receipt(
            **{
                "recorded_at": datetime.now(UTC).replace(microsecond=0),
                "commit": repository.resolve("HEAD"),
                **facts,
            },
            contract=current.key,
            criterion=entry.label,
            fingerprint=fingerprint(current, entry),
            artifacts={path: content_hash(content) for path, content in contents.items()},
        )
        earlier = saved_receipt(repository, current, entry)
        files: dict[str, bytes | None] = dict.fromkeys(_artifacts_in(earlier, folder) if earlier else ())
        files |= contents | {folder + name: content for name, content in (unlisted or {}).items()}
        files[receipt_path(current, entry)] = receipt.dump()
        # Last, so that even a power cut never leaves a pass without its evidence.
        edited = set_status(current, entry, receipt.result)
        if edited != current.source.encode(current.source.text):
            files[current.path] = edited
        write_together(repository.root, files)
    return receipt
