"""What a check will say once a proposal is recorded. Nothing is written to find that out."""

from dataclasses import replace

from enforcer.check import CheckOptions
from enforcer.commands.amend.pending import View, look
from enforcer.commands.amend.proposal import Proposal
from enforcer.commands.amend.recording import amendment_for, path_for
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.core.git import Repository


def once_recorded(repository: Repository, options: CheckOptions, proposal: Proposal) -> View:
    edits = dict(proposal.edits)
    if proposal.changes:
        draft = amendment_for(proposal, "A draft", "", confirmed=True)
        edits[path_for(draft)] = draft.dump()
    return look(
        repository, replace(options, edits=edits, repairing=True, strict_approval=False, replay="none")
    )


def outdated_passes(before: View, after: View, proposal: Proposal) -> list[tuple[Contract, Criterion]]:
    """The passes whose evidence is for a wording, a check or a test that the proposal replaces."""
    approved = {_name(before, finding) for finding in proposal.findings}
    refused_anyway = {_name(before, finding) for finding in _refused_passes(before)} - approved
    outdated = {}
    for finding in _refused_passes(after):
        found = after.subject_of(finding)
        if found and found[0].live and found[1].head and _name(after, finding) not in refused_anyway:
            outdated[_name(after, finding)] = (found[0].last, found[1].head)
    return list(outdated.values())


def _refused_passes(view: View) -> list[Finding]:
    return [
        finding
        for finding in view.report.findings
        if (finding.family, finding.severity, finding.changes) == ("pass", "error", ())
    ]


def _name(view: View, finding: Finding) -> tuple[str, str] | None:
    found = view.subject_of(finding)
    if found is None or found[1].head is None:
        return None
    return found[0].last.path, criterion_name(found[0].last, found[1].head)
