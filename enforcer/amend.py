"""Preparing and recording amendments, and recording requests for them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from enforcer.amendments import signing
from enforcer.amendments.format import Amendment, ChangeRecord, Request
from enforcer.amendments.ledger import AMENDMENTS_FOLDER, standing_change
from enforcer.amendments.requests import request_path
from enforcer.check import CheckOptions, examine, run_check
from enforcer.config import load_config
from enforcer.contracts.editing import set_status
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.selection import select_criterion
from enforcer.errors import EnforcerError
from enforcer.evidence.receipts import fingerprint, text_hash
from enforcer.files import write_inside
from enforcer.findings import Change, Finding
from enforcer.git import Repository
from enforcer.git.history import literal
from enforcer.git.sides import working_snapshot
from enforcer.text import slug


@dataclass
class Proposal:
    """What a person is asked to approve."""

    findings: list[Finding] = field(default_factory=list)
    # Their word on a pass, and earlier amendments that only lack a signature.
    statements: list[Change] = field(default_factory=list)
    changes: Counter[Change] = field(default_factory=Counter)
    attested: list[str] = field(default_factory=list)  # as PATH:ID

    def state(self, change: Change) -> None:
        self.statements.append(change)
        self.changes[change] = 1


def pending_changes(
    repository: Repository, base: str | None, signing_it: bool, only: Sequence[str] = ()
) -> Proposal:
    """The next commit and the whole branch are both checked, so the changes are recorded as each sees them."""
    options = CheckOptions(base=base, strict_approval=signing_it, replay_elsewhere=True)
    reports = [run_check(repository, options)]
    tip = repository.resolve("HEAD")
    if tip and reports[0].base != tip:
        reports.append(run_check(repository, replace(options, base=None, exact_base=tip)))
    proposal, places = Proposal(), set()
    for report in reports:
        found = [
            entry
            for entry in report.findings
            if entry.changes and (entry.severity == "error" or entry.rule == "criterion-added")
        ]
        found = [entry for entry in found if not only or {entry.criterion, entry.path} & set(only)]
        proposal.findings += [entry for entry in found if (entry.path, entry.criterion) not in places]
        places |= {(entry.path, entry.criterion) for entry in found}
        proposal.changes |= Counter(change for entry in found for change in entry.changes)
    unapproved = {entry.path for entry in reports[0].findings if entry.rule == "amendment-unapproved"}
    for amendment in reports[0].amendments if not only else ():
        for change in amendment.changes if amendment.path in unapproved else ():
            if change not in proposal.changes:
                proposal.state(change)
    return proposal


def _statement(aspect: str, contract: Contract, criterion: Criterion) -> Change:
    return standing_change(
        aspect, contract.key, criterion.label, criterion.claim, fingerprint(contract, criterion)
    )


def _select(repository: Repository, name: str, path: str | None) -> tuple[Contract, Criterion]:
    snapshot = working_snapshot(repository)
    return select_criterion(snapshot, load_config(snapshot), name, path)


def attest(proposal: Proposal, repository: Repository, name: str, path: str | None) -> None:
    contract, criterion = _select(repository, name, path)
    if contract.draft or criterion.state == "skip":
        raise EnforcerError(
            f"{criterion.label} is {'in a draft' if contract.draft else 'skipped'}, so it cannot pass.",
            "Remove `draft` first." if contract.draft else "Mark it as open first.",
        )
    proposal.state(_statement("attested", contract, criterion))
    proposal.attested.append(f"{contract.path}:{criterion.label}")


def declare_existing(proposal: Proposal, repository: Repository, name: str, path: str | None) -> None:
    proposal.state(_statement("existing", *_select(repository, name, path)))


def accept_inherited(proposal: Proposal, repository: Repository, base: str | None) -> None:
    report, comparison = examine(repository, CheckOptions(base=base, thorough=True, replay_elsewhere=True))
    reports = {contract.path: contract for contract in report.contracts}
    for lineage in (lineage for lineage in comparison.lineages if lineage.live):
        proofs = reports[lineage.last.path].proofs
        for _, head in lineage.pairs:
            if head and (proof := proofs.get(head.position)) and not proof.new and proof.level == "none":
                proposal.state(_statement("accepted", lineage.last, head))


def default_key(repository: Repository) -> Path | None:
    path = repository.ask("config", "--type=path", "enforcer.signingKey")
    return repository.root / path if path else None


def record(repository: Repository, proposal: Proposal, reason: str, confirmed: bool, key: Path | None) -> str:
    """Write and stage the amendment, and mark what it attests as passing. Returns its path."""
    now = datetime.now(UTC)
    amendment = Amendment(
        reason=reason,
        author=(repository.ask("var", "GIT_AUTHOR_IDENT") or "unknown").partition(" <")[0],
        created_at=now,
        confirmed=confirmed,
        signature=None,
        changes=tuple(ChangeRecord(**change._asdict()) for change in proposal.changes.elements()),
    )
    if key:
        amendment = amendment.model_copy(
            update={"signature": signing.sign(signing.payload(amendment.dump()), key)}
        )
    content = amendment.dump()
    words = slug(
        "-".join(filter(str.isalnum, reason.lower().encode("ascii", "ignore").decode().split()))[:40].strip(
            "-"
        )
    )
    path = (
        AMENDMENTS_FOLDER
        + "-".join(filter(None, (f"{now:%Y-%m-%d}", words, text_hash(content.decode())[:6])))
        + ".json"
    )
    write_inside(repository.root, path, content)
    # `git commit -a` would leave a new file behind.
    repository.run("add", "--force", "--", literal(path))
    for name in proposal.attested:
        contract, criterion = _select(repository, name, None)
        write_inside(repository.root, contract.path, set_status(contract, criterion, "pass"))
    return path


def ask(
    repository: Repository, name: str, reason: str, proposed: str | None, path: str | None
) -> tuple[str, Criterion]:
    """Record a request. The contract stays as it is."""
    contract, criterion = _select(repository, name, path)
    request = Request(
        contract=contract.key,
        criterion=criterion.label,
        fingerprint=fingerprint(contract, criterion),
        reason=reason,
        proposed=proposed,
        created_at=datetime.now(UTC),
    )
    file = request_path(contract, criterion)
    write_inside(repository.root, file, request.dump())
    return file, criterion
