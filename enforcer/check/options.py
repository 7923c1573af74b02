"""What a caller can ask of a check."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from enforcer.evidence.proofs import Demands


@dataclass(frozen=True)
class CheckOptions:
    # The index against HEAD.
    staged: bool = False
    # The merge base of this ref and head.
    base: str | None = None
    # This very commit, which need not be an ancestor of head. "" is the empty tree.
    exact_base: str | None = None
    # A commit; by default the working tree.
    head: str | None = None
    # Heads that force pushes displaced, oldest first. Their commits lock wording too.
    earlier_heads: tuple[str, ...] = ()
    # Files laid over head in memory. None deletes one.
    edits: Mapping[str, bytes | None] = field(default_factory=dict)
    replay: Literal["none", "new", "all"] = "none"
    # Replay every pass, as `done --rerun` does.
    rerun: bool = False
    # (I, N): replay only the I-th of N shares, counting from 1.
    shard: tuple[int, int] | None = None
    # A folder outside the repository, whose tests replay lays over head.
    held_out: str | Path | None = None
    # For the owner's eyes: findings name and quote the held-out tests.
    reveals_held_out: bool = False
    # CI or another job replays, so a demanded replay that has not run is no error here.
    replay_elsewhere: bool = False
    # "new-isc": only of a new ISC file that arrives together with other work.
    require_done: bool | Literal["new-isc"] = False
    # Only signatures and reviews approve an amendment.
    strict_approval: bool = False
    # Given an amendment's path and content: the login of a reviewer who approved exactly that.
    reviewer: Callable[[str, bytes], str | None] | None = None
    # With `staged`: search every Markdown file for ISC lines, as every other check does.
    thorough: bool = False
    # Limits `require_done` and replay to the contract at this path.
    contract: str | None = None
    # `edits` are repairs, to be judged as they will be once written, and not an agent's next step.
    repairing: bool = False
    # The caller knows that the base is not the branch's own work, so it may name the judge and the webhook.
    is_base_trusted: bool = False
    # As in CI: with no base given and no default branch, fail rather than compare HEAD with itself.
    needs_base: bool = False
    # With no base given: judge everything since Enforcer was set up, whatever was pushed or merged since.
    whole_history: bool = False
    # What to do with the last replay of `done`.
    memory: Literal["none", "recall", "renew"] = "none"
    # The caller tells of errors only, so a warning is not worth parsing the product for.
    errors_only: bool = False
    # The verdict lets the change be merged, so a pass that no replay can verify is an error.
    gates_merge: bool = False
    # Given a pass's files: the login of a maintainer who approved exactly the commit that brings them.
    approver: Callable[[tuple[str, ...]], str | None] | None = None

    @property
    def demands(self) -> Demands:
        return Demands(
            replay="all" if self.rerun and self.replay == "none" else self.replay,
            memory=self.memory,
            gates_merge=self.gates_merge,
            approver=self.approver,
            shard=self.shard,
            held_out=None if self.held_out is None else Path(self.held_out),
            reveals_held_out=self.reveals_held_out,
            contract=self.contract,
            is_final=self.require_done is True or self.memory == "renew",
            is_replayed_elsewhere=self.staged or self.replay_elsewhere,
            precedes_a_commit=self.precedes_a_commit,
        )

    @property
    def needs_answers(self) -> bool:
        """Whether the verdict may let work be merged or called done, so that a kept edit is an error."""
        if self.repairing:
            return False
        is_ci = self.strict_approval or self.gates_merge or (self.needs_base and not self.staged)
        return is_ci or self.replay != "none" or self.rerun or bool(self.require_done)

    @property
    def precedes_a_commit(self) -> bool:
        return self.staged or (bool(self.edits) and not self.repairing)
