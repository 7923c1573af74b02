"""Rules on passes and on what proves them."""

from enforcer.core.catalogue.model import ASK, Rule

RULES = (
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
        summary="A pass is below the level that the configuration demands.",
        reason="`[evidence]` in `enforcer.toml` can demand a receipt, a replay, or a check that the branch "
        "did not choose. Where it demands replay, a pass needs a check to run.",
        before='"passes": false    (level = "recorded")',
        after='"passes": true, "evidence": "evidence/auth-1.png"',
        remedy="Prove it with `enforcer verify ID`. If only a person can judge it, ask for an attestation "
        'with `enforcer ask ID --reason "..."`.',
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
        remedy="`enforcer next` offers them to be proven. A person can accept them all with "
        "`enforcer amend --accept-inherited`, and reports then label them so.",
    ),
    Rule(
        "verification-changed",
        "error",
        "Evidence",
        "lock",
        summary="A criterion's check, or a test or file that it relies on, was weakened or removed.",
        reason="Gutting the test softens the criterion without touching its text. A locked test may be "
        "formatted, moved and renamed, but it may not lose an assertion or a literal, or gain anything that "
        "keeps them from running. A file under `locks`, or in another language, may not change at all.",
        before="assert response.status == 401",
        after="assert True",
        remedy=f"Restore it with `enforcer check --fix`. {ASK}",
    ),
    Rule(
        "verification-edited",
        "warning",
        "Evidence",
        "lock",
        summary="A locked test was edited, and kept every assertion and literal.",
        reason="That is usually upkeep, so the pass stands, and replay runs the locked version too. It is "
        'an error under `[evidence] checks = "trusted"`.',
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
        reason="A check that passes on the base, with its own files laid over it, tests nothing that this "
        "change did. Anti-criteria are exempt.",
        before='"passes": false',
        after='"passes": true, "verify": {"run": "true"}',
        remedy="Use a check that fails without the work. If the criterion describes behaviour that was "
        'already there, ask a person with `enforcer ask ID --reason "..."`.',
        by_replay=True,
    ),
    Rule(
        "verification-shallow",
        "warning",
        "Evidence",
        "replay",
        summary="A new pass's check still passes when the new functions do nothing.",
        reason="It fails on the base only because a name is missing there. A test of a constant, or that "
        'nothing happens, rightly looks the same, so this is an error only under `level = "sensitive"`.',
        before='"passes": false',
        after='"passes": true    (its test is `assert hasattr(shop, "total")`)',
        remedy="Add a test that calls the work, and asserts on what it returns or does.",
        by_replay=True,
        error_under="sensitive",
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
