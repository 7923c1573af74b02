"""Rules on what only the spec tools have: deltas, tasks and archived changes."""

from enforcer.core.catalogue.model import Rule

RULES = (
    Rule(
        "criterion-superseded",
        "warning",
        "Contract",
        "list",
        summary="A standing OpenSpec requirement was modified, renamed or removed through a matching delta.",
        reason="That is how OpenSpec changes a requirement, but an agent can write a delta too, so each is "
        "shown with its diff. With no delta it is an error, like any other edit.",
        before="The account SHALL lock after 3 misses.",
        after="The account SHALL lock after 10 misses.    (under ## MODIFIED Requirements too)",
        remedy="Read the difference. Make the rule an error, and each needs a person's amendment.",
        counted_as=("requirement superseded", "requirements superseded"),
    ),
    Rule(
        "archived-early",
        "warning",
        "Contract",
        "list",
        summary="A feature was archived with open tasks.",
        reason="Nobody comes back to an archive. Unfinished requirements that no standing spec takes over "
        "are `contract-deleted` instead.",
        before="openspec/changes/lockout/    (3 of 5 tasks ticked)",
        after="openspec/changes/archive/2026-03-01-lockout/",
        remedy="Finish and prove a change before you archive it, or carry what is left into a new one.",
        counted_as=("feature archived early", "features archived early"),
    ),
    Rule(
        "task-dropped",
        "warning",
        "Planning",
        "remark",
        summary="An open task of a feature was deleted, struck through, put off or made optional.",
        reason="Tasks are the plan and may change, but a plan also gets shorter when work is quietly left "
        "out. It is a note until the first task is ticked.",
        before="- [x] T001 Add a counter\n- [ ] T002 Lock the account",
        after="- [x] T001 Add a counter",
        remedy="The requirements that it served still stand. If its work is needed, put it back.",
    ),
    Rule(
        "task-not-done",
        "warning",
        "Planning",
        "remark",
        summary="A ticked task has a note which admits that it was not done.",
        reason="The tick counts towards claiming the requirements that the task serves.",
        before="- [ ] T002 Lock the account",
        after="- [x] T002 Lock the account (skipped for now)",
        remedy="Untick it until it is done.",
    ),
)
