"""Approval at the refusal: a person who commits at a terminal is asked there and then."""

from collections.abc import Mapping

from enforcer.check import CheckOptions
from enforcer.commands.amend import default_key, once_recorded, outdated_passes, record
from enforcer.commands.proposals import CheckView, Proposal, describe, gather, look, shortfall
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.git import Repository, bases
from enforcer.core.git.bases import working_sides
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.terminal import Terminal, controlling_terminal, is_unattended
from enforcer.core.text import listed
from enforcer.integrations.git_hooks.verdict import reconsider
from enforcer.reporters.terminal import Pen, page


def offer_approval(
    repository: Repository, options: CheckOptions, environment: Mapping[str, str], colour: bool
) -> bool:
    """True once a person has approved, and the amendment is part of the commit."""
    # `git merge` has written its tree before the hook runs. The `git commit` that follows gets the offer.
    is_automatic_merge = bases.merging(repository) and not (repository.git_dir / "MERGE_HEAD").exists()
    if is_unattended(environment) or is_automatic_merge or "GIT_INDEX_FILE" not in environment:
        return False
    with controlling_terminal() as descriptor:
        if descriptor is None:
            return False
        view = look(repository, options)
        proposal = gather([view], lambda finding: finding.severity == "error")
        if not proposal.changes:
            return False
        outdated = outdated_passes(view, once_recorded(repository, options, proposal), proposal)
        answers = _answers(proposal, outdated, view)
        if (
            not answers
            or not reconsider(repository, once_recorded(repository, options, answers["y"]).report, True).ok
        ):
            return False
        terminal, pen, key = Terminal(descriptor, descriptor), Pen(colour), default_key(repository)
        warning = shortfall(key, working_sides(repository).base)
        lines = describe(proposal, view.comparison.head, pen)
        opening = [pen("Enforcer: this commit changes what is locked.", "strong")]
        terminal.write("\n" + page(opening, lines, [pen(warning, "warning")] if warning else []) + "\n")
        try:
            # What was typed while the commit ran was meant for the shell.
            answer = terminal.key(_question(outdated, pen), fresh=True)
        except EOFError:
            return False
        if answer.lower() not in answers:
            return False
        names = listed(list(dict.fromkeys(found.criterion or found.path for found in proposal.findings)))
        path = record(repository, answers[answer.lower()], f"Approved at commit: {names}", True, key, True)
        terminal.write(pen(f"Recorded {path}, in this commit.") + "\n")
    return True


def _answers(
    proposal: Proposal, outdated: list[tuple[Contract, Criterion]], view: CheckView
) -> dict[str, Proposal]:
    """What each key records. Empty where more than an approval is missing."""
    if not outdated:
        return {"y": proposal}
    working, staged = working_snapshot(view.comparison.repository), view.comparison.head
    proofs = {entry.path: entry.proofs for entry in view.report.contracts}
    reopened, attested = proposal.copy(), proposal.copy()
    for contract, criterion in outdated:
        # A new pass lacks evidence of its own.
        if proofs[contract.path][criterion.position].new:
            return {}
        reopened.reopen(contract, criterion, staged)
        attested.give_word("attested", contract, criterion)
    # A status cannot be staged apart from the other edits to its file.
    if any(working.entry(path) != staged.entry(path) for path in reopened.edits):
        return {}
    return {"y": reopened, "t": attested}


def _question(outdated: list[tuple[Contract, Criterion]], pen: Pen) -> str:
    if not outdated:
        return "Approve exactly this, and commit? [y/N] "
    labels = pen(listed([criterion.label for _, criterion in outdated], 20))
    return (
        f"What passed was the earlier version of {labels}.\n"
        "y: approve, and set it back to open.  t: approve, and attest that it still passes.  [y/t/N] "
    )
