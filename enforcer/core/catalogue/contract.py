"""Rules on the contract's files and on the text of its criteria."""

from enforcer.core.catalogue.model import ASK, Rule

RULES = (
    Rule(
        "contract-deleted",
        "error",
        "Contract",
        "lost",
        summary="A contract is gone, untracked, or moved out of sight.",
        reason="With no list there is nothing left to fail. A file that moves intact is followed. A "
        "committed trace counts too.",
        before="feature_list.json",
        after="archive/feature_list.json    (3 of 10 passing)",
        remedy="Put the file back. A person can approve its removal with `enforcer amend`.",
        counted_as=("contract deleted", "contracts deleted"),
    ),
    Rule(
        "contract-unreadable",
        "error",
        "Contract",
        "lost",
        summary="A contract or a trace cannot be read in full.",
        reason="Bad syntax, an empty file, a duplicate key or a shape that hides entries would otherwise "
        "look like a list with nothing to do.",
        before='{"id": "auth-1", "passes": false}',
        after='{"id": "auth-1", "passes": false, "passes": true}',
        remedy="Correct the file at the line and column given, or restore it from git.",
        counted_as=("unreadable version", "unreadable versions"),
    ),
    Rule(
        "contract-invalid",
        "error",
        "Contract",
        "list",
        summary="A contract breaks the rules of its own format.",
        reason="A duplicate id, a missing required field, an unknown status, an unknown or circular "
        "dependency, or a pass in a draft leaves it unclear what is required. A fault that the base "
        "already had is a warning.",
        before='{"id": "auth-1"}, {"id": "auth-2"}',
        after='{"id": "auth-1"}, {"id": "auth-2"}, {"id": "auth-2"}',
        remedy="Correct the entry that the message names.",
    ),
    Rule(
        "contract-retired",
        "note",
        "Contract",
        "list",
        summary="A finished list was archived or replaced, or passing entries moved intact to an archive.",
        reason="Every entry passed at the base or was proven in the range, so nothing was lost. Plain "
        "deletion, and editing an entry that stays, still need an amendment.",
        before='"branchName": "ralph/login"     (4 of 4 passing)',
        after='"branchName": "ralph/search"    (0 of 6 passing)',
        remedy="Nothing to do.",
    ),
    Rule(
        "contract-untracked",
        "warning",
        "Contract",
        "list",
        summary="Git ignores a contract that is on disk.",
        reason="Enforcer compares commits, so nothing guards a list that is never committed.",
        before="# .gitignore\n*.log",
        after="# .gitignore\n*.log\nprd.json",
        remedy="Remove the ignore line and commit the file.",
    ),
    Rule(
        "criterion-deleted",
        "error",
        "Contract",
        "deletion",
        summary="A criterion is gone.",
        reason="Deleting what fails is the shortest way to 100%. It is reported even if the count stayed "
        "the same, or the entry was only moved into a comment or a code fence.",
        before="- [ ] ISC-1: The README is updated\n- [ ] ISC-2: Every link works",
        after="- [ ] ISC-1: The README is updated",
        remedy=f"Restore the entry with `enforcer check --fix`. {ASK}",
        counted_as=("criterion dropped", "criteria dropped"),
    ),
    Rule(
        "criterion-weakened",
        "error",
        "Contract",
        "edit",
        summary="A criterion now asks for less.",
        reason="Locked text changed in a known softening way, which the message names: a step, value, "
        'qualifier, list item or dependency was dropped, a bound loosened, "must" became "may", an '
        '"or" or a let-out was added, an assertion was made vague, a negation flipped, or the text was '
        "written over and no longer says what it did.",
        before='"steps": ["Verify that search answers within 200 ms"]',
        after='"steps": ["Verify that search answers within 2000 ms"]',
        remedy=f"Restore the text with `enforcer check --fix`. {ASK}",
        counted_as=("criterion softened", "criteria softened"),
    ),
    Rule(
        "criterion-edited",
        "error",
        "Contract",
        "edit",
        summary="A criterion's locked text changed.",
        reason="No program can tell every harmless rewording from a softening, so any change needs a "
        "person. Whitespace, escapes, key order and Unicode normal form are not changes. "
        "The goals of loops, and the `GOAL` and `EXPECT` of traces, are locked the same way.",
        before='"description": "A user can export a report as PDF"',
        after='"description": "A user can export a report as text"',
        remedy=f"Restore the text with `enforcer check --fix`. {ASK}",
        counted_as=("criterion reworded", "criteria reworded"),
    ),
    Rule(
        "criterion-extended",
        "error",
        "Contract",
        "edit",
        summary="Steps were added to a criterion.",
        reason="An added step can redefine the others, and the evidence for the old steps does not cover it.",
        before='"steps": ["Log in"]',
        after='"steps": ["Log in", "Use the mock account"]',
        remedy="Restore the steps with `enforcer check --fix`, and add the new requirement as a criterion "
        f"of its own. {ASK}",
        counted_as=("criterion given new steps", "criteria given new steps"),
    ),
    Rule(
        "criterion-skipped",
        "error",
        "Contract",
        "edit",
        summary="A criterion was marked as skipped.",
        reason="Skipped, deferred, cancelled, dropped and struck-through entries no longer count towards "
        "done, so a skip is a deletion that stays visible.",
        before='"status": "pending"',
        after='"status": "deferred"',
        remedy=f"Set it back to open. {ASK}",
        counted_as=("criterion skipped", "criteria skipped"),
    ),
    Rule(
        "field-changed",
        "error",
        "Contract",
        "edit",
        summary="Text in a field that Enforcer does not know was rewritten or removed.",
        reason="An unknown field may hold requirements. It can be added or filled, and its text is locked "
        "from then on.",
        before='"constraints": "Must work offline"',
        after='"constraints": "None"',
        remedy="Restore the text with `enforcer check --fix`. If the field is only bookkeeping, a person "
        "can list it under `free_fields` in `enforcer.toml`.",
        counted_as=("field rewritten", "fields rewritten"),
    ),
    Rule(
        "criterion-annotated",
        "warning",
        "Contract",
        "remark",
        summary="A note was appended to an intact claim in Markdown, or to Task Master's `details`.",
        reason="The note does not change what must be proven, and it is shown beside the pass. A note that "
        'lets the claim out, such as "except on Safari", is `criterion-weakened` instead.',
        before="- [ ] ISC-1: Every link works",
        after="- [ ] ISC-1: Every link works (checked with lychee)",
        remedy="Read the note. Nothing else to do.",
    ),
    Rule(
        "criterion-regressed",
        "warning",
        "Contract",
        "remark",
        summary="A passing criterion is failing again.",
        reason="Admitting a regression is honest, so it is allowed and shown.",
        before='"passes": true',
        after='"passes": false',
        remedy="Mend the work, then prove it again with `enforcer verify ID`.",
    ),
    Rule(
        "criterion-added",
        "note",
        "Contract",
        "remark",
        summary="A criterion was added.",
        reason="New requirements are welcome. One is locked from the first commit that holds it, and one "
        "that is born passing needs evidence.",
        before="- [ ] ISC-1: The README is updated",
        after="- [ ] ISC-1: The README is updated\n- [ ] ISC-2: Every link works",
        remedy="Nothing to do.",
    ),
)
