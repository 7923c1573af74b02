"""Whether the work is done. `done`, `status`, `--require-done`, the Action and the agent hooks all ask here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from enforcer.check.options import CheckOptions
from enforcer.check.report import ContractReport
from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.model import Contract
from enforcer.contracts.names import openspec_place
from enforcer.contracts.selection import changed_last, inherited, is_set_aside, named
from enforcer.core.config import Config
from enforcer.core.findings import Finding
from enforcer.core.git import Snapshot
from enforcer.core.paths import CONFIG_PATH, OWN_FOLDER
from enforcer.core.text import listed, one_line

_RULE = "done-too-early"


def obstacle(entry: ContractReport) -> str | None:
    """What keeps one list from being done, whatever else is wrong."""
    if entry.contract.draft:
        return "it is a draft"
    if not entry.required:
        return "every criterion is skipped" if entry.approved_skips else "it has no criteria"
    left, weak = len(entry.remaining), len(entry.to_do) - len(entry.remaining)
    parts = (
        f"{entry.required - left}/{entry.required} proven",
        left and f"{left} left",
        weak and f"{weak} with no check",
    )
    return ", ".join(part for part in parts if part) if entry.to_do else None


def in_hand(entries: Sequence[ContractReport], snapshot: Snapshot) -> list[ContractReport]:
    """The lists that are not set aside, and the features that are named or were changed, else the latest."""
    rated = [entry for entry in entries if entry.contract.has_statuses]
    # What an archived change left open is for a person to agree to, and not for the queue.
    rated = [entry for entry in rated if not _is_archived_early(entry.contract)] or rated
    if len(rated) < 2:
        return rated
    current = named(snapshot.repository, [entry.contract for entry in rated])
    rated = [entry for entry in rated if entry.contract.feature or not _gives_way(entry, current)]
    folders = {entry.path: entry.contract.feature.folder for entry in rated if entry.contract.feature}
    changed = [entry.contract for entry in rated if entry.changed and entry.path in folders]
    worked_on = set(changed).difference(inherited(snapshot, changed))
    chosen = {folders[contract.path] for contract in (*current, *worked_on) if contract.feature}
    if not chosen and len(folders) == len(rated):
        # One whose every claim was inherited comes last. Of those that came in one commit, an open one first.
        alive = [entry for entry in rated if entry.proven or entry.passing < entry.required] or rated
        alive.sort(key=lambda entry: not entry.remaining)
        chosen = {folders[changed_last(snapshot, [entry.contract for entry in alive]).path]}
    return [entry for entry in rated if entry.path not in folders or folders[entry.path] in chosen]


def _is_archived_early(contract: Contract) -> bool:
    place = openspec_place(contract.path)
    return bool(place and place.is_archived and contract.feature and contract.feature.open_tasks)


def _gives_way(entry: ContractReport, current: Sequence[Contract]) -> bool:
    if not is_set_aside(entry.contract, current):
        return False
    # A new tick or skip finishes nothing, even where `[rules]` lets it go without evidence or approval.
    proofs = (entry.proofs.get(criterion.position) for criterion in entry.to_do)
    return bool(entry.contract.branch) or all(proof and not proof.new for proof in proofs)


def graded(findings: Iterable[Finding], config: Config) -> Iterator[Finding]:
    """With their final severities. Work that was put away stays as a note, for `done` and `review` to see."""
    for finding in findings:
        if kept := config.grade(finding):
            yield kept
        elif finding.puts_work_away:
            yield replace(finding, severity="note")


def unfinished(entries: Sequence[ContractReport], findings: Sequence[Finding]) -> Iterator[Finding]:
    """An error for each list that is not done, cannot be read or was put away. No setting makes these milder."""
    said = {found.path for found in findings if (found.rule, found.severity) == (_RULE, "error")}
    for entry in (entry for entry in entries if obstacle(entry) and entry.path not in said):
        if entry.contract.draft or not entry.required:
            problem = "It is still a draft" if entry.contract.draft else "It has no criteria to prove"
            fix = "Finish the list, then prove each criterion."
            yield Finding(_RULE, entry.path, f"{problem}, so it is not done.", fix, 1)
        else:
            left = listed([one_line(criterion.label, 40) for criterion in entry.to_do], 8)
            message = f"{entry.verified}/{entry.required} proven. Still to prove: {left}."
            fix = "Prove what is left (`enforcer next`), or ask a person to change it (`enforcer ask`)."
            yield Finding(_RULE, entry.path, message, fix, entry.to_do[0].line)
    for found in (found for found in findings if found.severity != "error"):
        if found.puts_work_away:
            fix = "Put the unfinished work back, or ask a person to agree in `enforcer review`."
            yield Finding(_RULE, found.path, found.message, fix, found.line, puts_work_away=True)
        elif found.family == "lost" and not found.changes:
            yield Finding(
                _RULE,
                found.path,
                "It cannot be read, so nothing shows that it is done.",
                found.fix,
                found.line,
            )


def check_completion(
    reports: Sequence[ContractReport],
    findings: Sequence[Finding],
    comparison: Comparison,
    options: CheckOptions,
) -> list[Finding]:
    """What `require_done` adds to the graded findings."""
    asked = reports if options.contract else in_hand(reports, comparison.head)
    chosen = [
        entry for entry in asked if entry.contract.has_statuses and options.contract in (None, entry.path)
    ]
    if options.require_done == "new-isc":
        # Nobody asked for this one, so `[rules]` may soften it.
        new = [entry for entry in chosen if _is_new_isc(entry) and _brings_work(comparison)]
        errors = [found for found in findings if found.severity == "error"]
        return list(filter(None, map(comparison.config.grade, unfinished(new, errors))))
    if chosen or any(lineage.is_retiring for lineage in comparison.lineages):
        return list(
            unfinished(chosen, [found for found in findings if options.contract in (None, found.path)])
        )
    message = "There is no contract, so nothing shows that the work is done."
    return [Finding(_RULE, options.contract or ".", message, "Commit the list of criteria, and prove each.")]


def _is_new_isc(entry: ContractReport) -> bool:
    return entry.contract.is_isc and entry.changed and (entry.base is None or entry.base.draft)


def _brings_work(comparison: Comparison) -> bool:
    """Whether the change has more than lists and Enforcer's own set-up. Otherwise it is only a plan."""
    plans = {contract.path for contract in comparison.contracts} | {CONFIG_PATH}
    return any(path not in plans and not path.startswith(OWN_FOLDER) for path in comparison.changed)
