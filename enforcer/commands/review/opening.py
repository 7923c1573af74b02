"""What the owner should know before deciding, and whether to replay first."""

from enforcer.check.completion import obstacle
from enforcer.commands.review.inbox import Inbox
from enforcer.core.text import counted
from enforcer.rules.evidence.model import reaches
from enforcer.traces.unseen import unseen_warnings


def unreplayed(inbox: Inbox) -> int:
    """How many new passes have a check that was not run here. Only a replay shows that a test is shallow."""
    if inbox.options.replay != "none":
        return 0
    proofs = (proof for entry in inbox.views[0].report.contracts for proof in entry.proofs.values())
    return sum(proof.new and proof.check is not None and proof.level != "attested" for proof in proofs)


def wants_replay(inbox: Inbox) -> bool:
    """Replay runs the project's code, so it is the default only where the policy runs checks again."""
    config = inbox.views[0].report.config
    return config.verify.rerun or reaches(config.evidence.level, "replayed")


def things_to_know(inbox: Inbox) -> list[str]:
    report, git_dir = inbox.views[0].report, inbox.views[0].comparison.repository.git_dir
    lists = [entry for entry in report.contracts if entry.contract.has_statuses]
    is_done = report.ok and not any(map(obstacle, lists))
    notices = [*map(str, unseen_warnings(git_dir, is_done=is_done, is_intact=report.ok)), *report.notices]
    if count := unreplayed(inbox):
        passes = counted(count, "new pass was", "new passes were")
        notices.append(f"{passes} not replayed, so a shallow test would not show. Add --replay for that.")
    return notices
