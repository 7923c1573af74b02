"""Rules on how the work is run: approvals, the ISC discipline, the three gates, and loops."""

from enforcer.core.catalogue.model import ASK, Rule

RULES = (
    Rule(
        "policy-loosened",
        "error",
        "Approval",
        summary="Enforcer's configuration, signers, hook or workflow was relaxed or removed.",
        reason="A change must not loosen its own check. The base's settings judge this change, and this "
        "rule protects the next.",
        before='[evidence]\nlevel = "replayed"',
        after='[evidence]\nlevel = "attached"',
        remedy="Restore the file. A person can approve the change with `enforcer amend`.",
    ),
    Rule(
        "amendment-unapproved",
        "error",
        "Approval",
        summary="An amendment lacks the approval that this place demands.",
        reason="An agent can write a file. Local hooks accept a confirmation at a terminal; the Action "
        "accepts only a signature by one of the base's signers, or a review by someone else with "
        "write access.",
        before=".enforcer/amendments/    (empty)",
        after=".enforcer/amendments/    (one unsigned file, checked by the Action)",
        remedy="A person signs it with `enforcer amend --sign KEY` or approves the pull request. Otherwise "
        "remove the amendment and restore what it changed.",
    ),
    Rule(
        "done-too-early",
        "error",
        "Discipline",
        summary="The work is called complete while criteria are open.",
        reason="Four things asked and one done looks like success. Reported when the file says that it is "
        "complete, and by `enforcer done` and `check --require-done` when anything is unproven.",
        before="phase: build\n- [ ] ISC-2: Every link works",
        after="phase: complete\n- [ ] ISC-2: Every link works",
        remedy=f"Prove what is left (`enforcer next` names it), or take back the claim. {ASK}",
    ),
    Rule(
        "progress-mismatch",
        "warning",
        "Discipline",
        summary="The file's own count of its progress is wrong.",
        reason="People read the count instead of the list.",
        before="progress: 1/4    (1 of 4 ticked)",
        after="progress: 4/4    (1 of 4 ticked)",
        remedy="Write the count that the message gives.",
    ),
    Rule(
        "criterion-vague",
        "warning",
        "Discipline",
        summary="A new criterion cannot be checked as it is written.",
        reason='An aspiration, two claims in one, or a verification such as "looks right" can never fail. '
        "`enforcer lint` also reports gaps in the ids, a missing anti-criterion, and parts of the "
        "request that nothing covers.",
        before="- [ ] ISC-1: Search answers within 200 ms",
        after="- [ ] ISC-1: Search answers within 200 ms\n- [ ] ISC-2: The code is clean",
        remedy="Before committing it, state one thing that a check could show to be false.",
    ),
    Rule(
        "phase-skipped",
        "error",
        "Discipline",
        summary="A run left out a phase, or took the phases out of order.",
        reason="The order is OBSERVE, THINK, PLAN, ACT, VERIFY, REFLECT, DONE. Nothing is written before "
        "the list exists, and a failed VERIFY goes back to PLAN.",
        before="PHASE ACT\nPHASE VERIFY\nPHASE REFLECT",
        after="PHASE ACT\nPHASE REFLECT",
        remedy="Go back to the phase that the message names, and record a new run.",
    ),
    Rule(
        "reflection-missing",
        "error",
        "Discipline",
        summary="A run reached DONE without a reflection.",
        reason="REFLECT records what the list missed or overdid, and `enforcer new` shows that to the next "
        "run.",
        before="PHASE VERIFY\nPHASE REFLECT\nPHASE DONE",
        after="PHASE VERIFY\nPHASE DONE",
        remedy="Record what the list missed or overdid before DONE.",
    ),
    Rule(
        "gate-decomposition",
        "error",
        "Decomposition",
        summary="A key term of the goal is in no sub-goal.",
        reason="What is dropped while planning is never done, and the run still looks like a success.",
        before="GOAL Send the weekly summary\nSUB s1: Send the weekly summary",
        after="GOAL Send the weekly summary\nSUB s1: Send the summary",
        remedy="Add the term to the sub-goal that the message suggests, and do that work. `GOAL` is locked.",
    ),
    Rule(
        "gate-planning",
        "error",
        "Planning",
        summary="A sub-goal has no action, or an action serves no sub-goal.",
        reason="The first is work left undone; the second is work that nobody asked for.",
        before="SUB s3: List today's meetings\nACT s3: read the calendar",
        after="SUB s3: List today's meetings",
        remedy="Take an action for that sub-goal, or tie the stray action to the sub-goal that it serves.",
    ),
    Rule(
        "gate-outcome",
        "error",
        "Outcome",
        summary="The result lacks an expected field or value.",
        reason="A sound plan can still end in the wrong place. A run with no `RESULT` fails too.",
        before="EXPECT old_key=revoked\nRESULT old_key=revoked",
        after="EXPECT old_key=revoked\nRESULT old_key=active",
        remedy="Mend the work and record a new run with the same `GOAL` and `EXPECT`. Both are locked.",
    ),
    Rule(
        "loop-invalid",
        "error",
        "Loops",
        summary="A loop file has bad syntax or an invented step.",
        reason="A cycle takes only `plan`, `act` and `observe`. A step that the runner does not know would "
        "never run.",
        before="each cycle: plan, then act, then observe",
        after="each cycle: plan, then act, then review",
        remedy="Correct the line. Put a check under `done when`, and further work under `also`.",
    ),
    Rule(
        "loop-blind",
        "error",
        "Loops",
        summary="A loop can never observe that it is done.",
        reason="Without `observe`, nothing runs its `done when`, and only the agent's word could end it.",
        before="each cycle: plan, then act, then observe",
        after="each cycle: plan, then act",
        remedy="Put `observe` back in the cycle.",
    ),
)
