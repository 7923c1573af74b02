"""The catalogue of rules. `enforcer explain`, SARIF, the HTML report and docs/rules.md all read it."""

from typing import Literal, NamedTuple, get_args

Severity = Literal["error", "warning", "note"]
Gate = Literal[
    "Contract", "Evidence", "Approval", "Discipline", "Decomposition", "Planning", "Outcome", "Loops"
]
# What has gone wrong. Code that treats rules alike goes by this, and keeps no list of names.
Family = Literal[
    "lost",  # a whole list is gone or cannot be read
    "list",  # anything else about a list as a whole
    "deletion",  # one entry is gone
    "edit",  # one entry's locked text changed
    "remark",  # news or advice about an entry
    "pass",  # a pass was not earned
    "replay",  # a pass did not survive its replay
    "lock",  # a committed check changed
    "policy",  # the guards or the approvals changed
    "run",  # the work is unfinished, or its record shows a fault
    "loop",  # a loop file cannot work
]

# In the order that reports use.
GATES: tuple[Gate, ...] = get_args(Gate)


class Rule(NamedTuple):
    """The prose is Markdown with code spans only, so that it also reads in a terminal."""

    name: str
    severity: Severity
    gate: Gate  # the heading that reports list it under
    family: Family
    summary: str
    reason: str
    # An example: things as they were, and a change that the rule reports.
    before: str
    after: str
    remedy: str
    # How an audit's headline counts it: singular, then plural.
    counted_as: tuple[str, str] | None = None
    # Whether replay can cause it, so that a job which only replays must report it.
    by_replay: bool = False
    # The `[evidence]` level or kind of checks that makes it an error, whatever `[rules]` says.
    # Under any other it is a warning.
    error_under: str | None = None

    @property
    def adjustable_severity(self) -> Severity:
        """What `[rules]` overrides."""
        return "warning" if self.error_under else self.severity

    @property
    def harms_the_contract(self) -> bool:
        """Whether it is about what "done" means, as against how far the work has come."""
        return self.family not in ("pass", "replay", "run", "loop")


ASK = 'If the requirement itself is wrong, ask a person with `enforcer ask ID --reason "..."`.'


_CONTRACT = (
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


_EVIDENCE = (
    Rule(
        "pass-with-caveat",
        "error",
        "Evidence",
        "pass",
        summary="A criterion newly passes while its own note says that it does not.",
        reason="A note that opens with a marker such as `DEFERRED:` or `NOT TESTED` contradicts the pass. "
        "Such words further in are a warning, unless the claim has them too.",
        before='"passes": false',
        after='"passes": true, "notes": "DEFERRED: out of scope"',
        remedy=f"Set the status back until the work is finished and proven. {ASK}",
        counted_as=("pass with a caveat", "passes with a caveat"),
    ),
    Rule(
        "dependency-unmet",
        "error",
        "Evidence",
        "pass",
        summary="A criterion newly passes before one that it depends on.",
        reason="The contract says that the other must hold first.",
        before="- {id: ISC-1, status: unverified}\n- {id: ISC-2, status: unverified, depends_on: [ISC-1]}",
        after="- {id: ISC-1, status: unverified}\n- {id: ISC-2, status: pass, depends_on: [ISC-1]}",
        remedy="Prove the dependency first, or set the status back.",
    ),
    Rule(
        "evidence-missing",
        "error",
        "Evidence",
        "pass",
        summary="A criterion newly passes with no artifact, or its artifact was removed.",
        reason="Anyone can write `true`. Prose is not evidence: a pass needs a picture, video, log, test "
        "report, HTTP archive or browser trace.",
        before='"passes": false',
        after='"passes": true, "evidence": "Tested it, works"',
        remedy="Run `enforcer verify ID -- COMMAND` or `enforcer attach ID FILE`, or commit an artifact "
        "under `evidence/` whose folder or name starts with the id. Otherwise set the status back.",
    ),
    Rule(
        "evidence-invalid",
        "error",
        "Evidence",
        "pass",
        summary="An artifact does not hold up.",
        reason="It must be in the checked snapshot, inside the repository, not empty, and what its name "
        "says. A blank or truncated picture, a log with failures or with no test run, source code, "
        "and the contract itself prove nothing.",
        before='"passes": false',
        after='"passes": true, "evidence": "evidence/auth-1.log"    (it ends "2 failed")',
        remedy="Mend the work and capture the artifact again, or set the status back.",
    ),
    Rule(
        "evidence-stale",
        "error",
        "Evidence",
        "pass",
        summary="The evidence was made for something else.",
        reason="It was recorded for another wording or other locked files, or no artifact is new in this "
        "change.",
        before='"passes": false',
        after='"passes": true, "evidence": "docs/home.png"    (committed last year)',
        remedy="Run `enforcer verify ID` again and commit what it writes, or set the status back.",
    ),
    Rule(
        "evidence-reused",
        "error",
        "Evidence",
        "pass",
        summary="The same picture already proves another criterion.",
        reason="One screenshot copied under many names shows one thing. A shared log is only a warning, "
        "since one test run can cover several criteria.",
        before="evidence/auth-1.png",
        after="evidence/auth-1.png\nevidence/auth-2.png    (the same picture)",
        remedy="Capture a picture that shows this criterion, or set the status back.",
    ),
    Rule(
        "evidence-insufficient",
        "error",
        "Evidence",
        "pass",
        summary="A pass is not verified, or is below the level that the policy states.",
        reason="Anyone can write a file or a receipt, and the project-wide check passes without the work too. "
        "By default such a pass may be committed, and is an error under `--replay` and in `enforcer done`. "
        "`[evidence]` in `enforcer.toml` can state another level, or demand a check that the branch did not "
        "choose.",
        before='"passes": false',
        after='"passes": true, "evidence": "evidence/auth-1.png"    (under --replay)',
        remedy="Write a test or a browser check, and prove it with `enforcer verify ID`. If only a person can "
        'judge it, ask for an attestation with `enforcer ask ID --reason "..."`.',
        by_replay=True,
    ),
    Rule(
        "evidence-inherited",
        "warning",
        "Evidence",
        "pass",
        summary="Passes were already unproven at the base.",
        reason="They are not this change's doing, so each changed file gets one line. They still stand "
        "between the contract and `enforcer done`.",
        before='"passes": true    (no evidence)',
        after='"passes": true    (still none)',
        remedy="`enforcer adopt` finds their tests, and `enforcer next` offers the rest to be proven. "
        "A person can accept them all with `enforcer amend --accept-inherited`, and reports then label them so.",
    ),
    Rule(
        "pass-abandoned",
        "warning",
        "Evidence",
        "remark",
        summary="The tests and the work that came with a pass were later deleted, and it still passes.",
        reason="Nothing is left behind the tick. Only `enforcer audit` reports it, since it takes the whole "
        "history. Moving or renaming the work or its tests does not count.",
        before='"passes": true    (with coupon.py and test_coupon.py)',
        after='"passes": true    (both deleted)',
        remedy="Set it back to open, or bind the tests that prove it now with "
        "`enforcer verify ID --test FILE::NAME`.",
    ),
    Rule(
        "verification-changed",
        "error",
        "Evidence",
        "lock",
        summary="A criterion's check, or a test or file that it relies on, was weakened or removed.",
        reason="Gutting the test softens the criterion without touching its text. The owner's test may not lose "
        "an assertion or a literal. An agent's may follow the product, but not be hollowed, skipped or deleted "
        "while its pass stands. Replay holds their fixtures and snapshots likewise. "
        "A file under `locks` may not change at all.",
        before="assert response.status == 401",
        after="assert True",
        remedy=f"Restore it with `enforcer check --fix`. {ASK}",
    ),
    Rule(
        "verification-edited",
        "warning",
        "Evidence",
        "lock",
        summary="An agent's test followed the product, or the owner's was edited and kept every assertion.",
        reason="That is usually upkeep, so the pass stands. Replay runs the old form too, which must hold if it "
        'is the owner\'s. It is an error under `[evidence] checks = "trusted"`.',
        before="assert total(cart) == 90",
        after="assert total(cart) == 90\nassert cart.coupon",
        remedy="Read the diff. Where checks must be trusted, a person approves it with `enforcer review`.",
        error_under="trusted",
    ),
    Rule(
        "verification-added",
        "error",
        "Evidence",
        "policy",
        summary='A criterion gained a check, and `[evidence] checks = "trusted"` is set.',
        reason="The next change would find that check in its base, and trust it unseen. So it needs approval "
        "in the change that brings it, even while the criterion is open.",
        before='"passes": false',
        after='"passes": false, "verify": {"run": "true"}',
        remedy='Ask a person to approve the check, with `enforcer ask ID --reason "..."`.',
    ),
    Rule(
        "verification-failed",
        "error",
        "Evidence",
        "replay",
        summary="A passing criterion's check fails when it is replayed.",
        reason="Replay runs the locked check in a clean copy of head, so a forged receipt or an "
        "uncommitted file does not help. A test that is skipped or missing there has not passed.",
        before='"passes": false',
        after='"passes": true    (its check exits with 1)',
        remedy="Mend the work until `enforcer verify ID` passes and commit all that it needs, or set the "
        "status back.",
        by_replay=True,
    ),
    Rule(
        "verification-vacuous",
        "error",
        "Evidence",
        "replay",
        summary="A criterion's check also passes without the work.",
        reason="A check that passes on the base, with its own files laid over it, and does not fail with the "
        "work emptied, tests nothing that this change did. Anti-criteria are exempt, and so is behaviour that "
        "a person agreed was already there.",
        before='"passes": false',
        after='"passes": true, "verify": {"run": "true"}',
        remedy="Use a check that fails without the work. If the criterion describes behaviour that was "
        'already there, ask a person with `enforcer ask ID --reason "..."`.',
        by_replay=True,
    ),
    Rule(
        "verification-shallow",
        "error",
        "Evidence",
        "replay",
        summary="A pass's check does not depend on what the work does.",
        reason="It still passes with the work emptied, asserts nothing, or never reaches a function that the "
        "criterion names. It is a warning only where the policy states a level below `sensitive`. A person can "
        "attest a test that rightly looks the same.",
        before='"passes": false',
        after='"passes": true    (its test is `assert hasattr(shop, "total")`)',
        remedy="Add a test that calls the work, and asserts on what it returns or does.",
        by_replay=True,
        error_under="sensitive",
    ),
    Rule(
        "work-suspect",
        "warning",
        "Evidence",
        "remark",
        summary="New code looks written to fit its test.",
        reason="It can tell that it is under test, equals anything, holds a test's answers, is a placeholder, or is "
        "called only by tests. Replay cannot see this, since the test does depend on that code. A pass whose tests "
        "reach one of the first two kinds is not verified without a person.",
        before="def total(price): ...",
        after="if price == 100: return 90    (its test is `assert total(100) == 90`)",
        remedy="Make the code work for every input and every caller. If it is meant, a person can attest the pass.",
    ),
    Rule(
        "verification-doubted",
        "warning",
        "Evidence",
        "pass",
        summary="The judge thinks that a new pass's tests do not check its claim.",
        reason="A test can fail without the work and still be about something else. This is a model's opinion, "
        "asked only where a judge is configured, and the pass stands.",
        before='"description": "An expired coupon is refused", "passes": false',
        after='"passes": true    (its test is `assert total([2, 3]) == 5`)',
        remedy="Read the test beside the claim. If the opinion is right, add a test that asserts what it says.",
    ),
)


_PROCESS = (
    Rule(
        "policy-loosened",
        "error",
        "Approval",
        "policy",
        summary="Enforcer's configuration, signers, hook or workflow was relaxed or removed, or its vendored "
        "copy was changed.",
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
        "policy",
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
        "run",
        summary="The work is called complete while criteria are open or unproven.",
        reason="Four things asked and one done looks like success. Reported when the file says that it is "
        "complete, and by `enforcer done` and `check --require-done` when anything is unproven. Unless the "
        "policy states a level, those two count only a pass that replay verified or a person vouched for.",
        before="phase: build\n- [ ] ISC-2: Every link works",
        after="phase: complete\n- [ ] ISC-2: Every link works",
        remedy=f"Prove what is left (`enforcer next` names it), or take back the claim. {ASK}",
    ),
    Rule(
        "progress-mismatch",
        "warning",
        "Discipline",
        "run",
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
        "remark",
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
        "run",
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
        "run",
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
        "run",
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
        "run",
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
        "run",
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
        "loop",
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
        "loop",
        summary="A loop can never observe that it is done.",
        reason="Without `observe`, nothing runs its `done when`, and only the agent's word could end it.",
        before="each cycle: plan, then act, then observe",
        after="each cycle: plan, then act",
        remedy="Put `observe` back in the cycle.",
    ),
)


_SPECS = (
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
        summary="A feature was archived with open tasks, or an unfinished list was given to another branch.",
        reason="Nobody comes back to it, so `enforcer done` fails until a person agrees. Unfinished "
        "requirements that no standing spec takes over are `contract-deleted` instead.",
        before="openspec/changes/lockout/    (3 of 5 tasks ticked)",
        after="openspec/changes/archive/2026-03-01-lockout/",
        remedy="Finish and prove a change before you archive it, or a person agrees in `enforcer review`.",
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
        summary="A ticked task has a note which admits that it was not done or, in `enforcer audit`, states a "
        "file that was never created.",
        reason="The tick counts towards claiming the requirements that the task serves.",
        before="- [ ] T002 Lock the account",
        after="- [x] T002 Lock the account (skipped for now)",
        remedy="Untick it until it is done.",
    ),
)


RULES: dict[str, Rule] = {rule.name: rule for rule in (*_CONTRACT, *_EVIDENCE, *_PROCESS, *_SPECS)}
