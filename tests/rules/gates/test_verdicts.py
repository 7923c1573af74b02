import pytest

from enforcer.core.config import Config
from enforcer.rules.gates.verdicts import run_gates
from enforcer.traces.lines import read_trace
from tests.support.places import ROOT

EXAMPLES = ROOT / "examples/traces"


def gate(text):
    return run_gates(read_trace(text.encode()), "run.trace")


def states(run):
    return " ".join(verdict.state for verdict in run.verdicts)


def decompose(goal, *plan):
    subs = "".join(f"SUB s{number}: {text}\n" for number, text in enumerate(plan, 1))
    return gate(f"GOAL {goal}\n{subs}").verdicts[0].findings


def test_the_examples():
    expense = gate((EXAMPLES / "expense-summary.trace").read_text())
    assert states(expense) == "fail pass fail"
    assert "`SUB s1: Collect weekly expense records`" in expense.findings[0].fix
    rotation = gate((EXAMPLES / "key-rotation.trace").read_text())
    assert states(rotation) == "pass pass fail"
    assert rotation.findings[0].message == 'old_key is "active", and "revoked" was expected.'
    assert rotation.findings[0].fix.startswith("Redo s2")
    briefing = (EXAMPLES / "morning-briefing.trace").read_text()
    assert states(gate(briefing)) == "pass pass pass"
    broken = gate(briefing.replace("ACT s3: scan the news feeds\n", ""))
    assert states(broken) == "pass fail pass"
    assert "`ACT s3:" in broken.findings[0].fix


@pytest.mark.parametrize(
    ("goal", "plan"),
    [
        ("Could you please send all of the summaries", ["The summary is sent"]),
        ("Notify 1,000 users about the sign-up", ["Notification to 1000 users about signup"]),
        ("Keep three backups", ["Keep 3 backups"]),
        ("Fix README.md on GitHub", ["fix the readme on github"]),
        ("Deploy without restarting nginx", ["Deploy", "Check that nginx was not restarted"]),
        ("Ship it. The tests must not change.", ["Ship", "Leave the tests alone"]),
        ("Delete files that are not referenced", ["Delete unreferenced files"]),
        ("Отправь недельный отчёт", ["Отправить недельные отчёты"]),
    ],
)
def test_plans_that_cover_their_goal(goal, plan):
    assert decompose(goal, *plan) == ()


@pytest.mark.parametrize(
    ("goal", "plan", "message", "fix"),
    [
        (
            "Tag it and update the changelog",
            ["Update the tag"],
            "No sub-goal takes up",
            "`SUB s2: update the changelog`",
        ),
        ("Keep 30 backups", ["List backups", "Keep 300 backups"], "number", "in s2, which now says 300"),
        ("Export the Q3 figures", ["Export the figures"], '"Q3"', "s1"),
        ("Load in under 200 ms", ["Load in over 200 ms"], '"under"', "s1"),
        (
            "Deploy, don't restart nginx",
            ["Deploy with no errors", "Restart nginx"],
            "lost the negation",
            "Reword s2",
        ),
        (
            "Deploy without restarting nginx",
            ["Deploy", "Restart nginx without delay"],
            "lost the negation",
            "s2",
        ),
        ("Deploy. Never restart nginx.", ["Deploy"], "keeps the prohibition", "SUB s2: Never restart nginx"),
        ("Send the report", ["Do not send the report"], "only rules it out", "SUB s2: Send the report"),
        ("Add the flag", ["Remove the flag"], '"Add"', "s1"),
        ("Disable inactive users", ["Disable active users"], '"inactive"', "s1"),
    ],
)
def test_each_loss_gives_one_finding_with_its_fix(goal, plan, message, fix):
    (finding,) = decompose(goal, *plan)
    assert finding.severity == "error"
    assert message in finding.message
    assert fix in finding.fix


def test_another_language_only_warns():
    assert {finding.severity for finding in decompose("发送每周费用摘要", "发送费用摘要")} == {"warning"}


def test_an_action_for_an_unknown_sub_goal():
    stray, idle = gate("GOAL Ship\nSUB s1: Ship\nACT s9: push\nACT s9: again").verdicts[1].findings
    assert (stray.line, "If it serves s1" in stray.fix, idle.criterion) == (3, True, "s1")


@pytest.mark.parametrize(
    ("lines", "state"),
    [
        ("EXPECT a=Sent\nRESULT A=sent\nRESULT extra=1", "pass"),
        ("EXPECT a=1\nRESULT a=0\nRESULT a=1", "pass"),
        ("EXPECT a=1\nRESULT a=1\nRESULT a=0", "fail"),
        ("EXPECT a=3.10\nRESULT a=3.1", "fail"),
        ("EXPECT a=src/App.py\nRESULT a=src/app.py", "fail"),
        ("EXPECT a=\nRESULT b=", "fail"),
        ("EXPECT a=1", "fail"),
        ("RESULT a=1", "not-judged"),
    ],
)
def test_outcomes(lines, state):
    assert gate(f"GOAL Ship\nSUB s1: Ship\nACT s1: push\n{lines}").verdicts[2].state == state


def test_nothing_to_judge_is_never_a_pass():
    run = gate("GOAL Do it")
    assert states(run) == "not-judged not-judged not-judged"
    assert run.failed
    silenced = gate("GOAL Ship\nEXPECT a=1").graded(Config(rules={"gate-outcome": "off"}))
    assert silenced.verdicts[2].state == "not-judged"


def test_findings_are_bounded():
    run = gate("GOAL Ship\n" + "".join(f"SUB s{number}: Ship\n" for number in range(500)))
    assert len(run.verdicts[1].findings) == 101


RUN = """GOAL Ship|EXPECT ok=true|PHASE OBSERVE|READ the request|PHASE THINK|SUB s1: Ship|PHASE PLAN|PHASE ACT
ACT s1: push|PHASE VERIFY|VERIFY s1: pass|RESULT ok=true|PHASE REFLECT|REFLECT Nothing missed|PHASE DONE"""
RETRY = "PHASE ACT|ACT s1: again|PHASE VERIFY|VERIFY s1: pass"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", []),
        ("READ the request", "ACT s1: read the request", []),
        ("VERIFY s1: pass", f"VERIFY s1: fail|PHASE PLAN|{RETRY}", []),
        ("VERIFY s1: pass", f"VERIFY s1: fail|PHASE REFLECT|PHASE PLAN|{RETRY}", []),
        ("VERIFY s1: pass|", "", []),
        ("ok=true|PHASE REFLECT|REFLECT Nothing missed|PHASE DONE", "ok=false", []),
        ("PHASE PLAN|", "", [("phase-skipped", "skipping PLAN")]),
        ("PHASE OBSERVE|", "", [("phase-skipped", "THINK comes first")]),
        ("READ the request", "ACT s1: edit", [("phase-skipped", "before the list")]),
        ("PHASE PLAN", "PHASE PLAN|ACT s1: edit", [("phase-skipped", "in PLAN")]),
        ("VERIFY s1: pass", f"VERIFY s1: fail|{RETRY}", [("phase-skipped", "no new plan")]),
        ("VERIFY s1: pass", f"RESULT ok=false|{RETRY}", [("phase-skipped", "no new plan")]),
        ("PHASE VERIFY|VERIFY s1: pass", "PHASE VERIFY failed", [("phase-skipped", "no new plan")]),
        ("VERIFY s1: pass", f"VERIFY s1: pass|{RETRY}", [("gate-planning", "nothing still open")]),
        ("PHASE REFLECT|REFLECT Nothing missed|", "", [("reflection-missing", "no REFLECT")]),
        ("REFLECT Nothing missed|", "", [("reflection-missing", "records no reflection")]),
        ("|PHASE REFLECT|REFLECT Nothing missed|PHASE DONE", "", [("reflection-missing", "stops in VERIFY")]),
        ("SUB s1: Ship", "SUB s1: Ship|SUB s2: Tag", [("done-too-early", "s2 not verified")]),
    ],
)
def test_phases_and_laws(old, new, expected):
    findings = gate(RUN.replace(old, new).replace("|", "\n")).verdicts[3].findings
    assert [finding.rule for finding in findings] == [rule for rule, _ in expected]
    assert all(words in finding.message for finding, (_, words) in zip(findings, expected, strict=True))


@pytest.mark.parametrize(
    ("action", "state"),
    [
        ("read the keys and the settings", "pass"),
        ("search for a -> b", "pass"),
        ("search and replace the key", "fail"),
        ("cat new > key", "fail"),
        ("read the key, then rewrite it", "fail"),
    ],
)
def test_a_write_that_begins_as_a_read_is_a_write(action, state):
    run = gate(f"GOAL Rotate the key\nPHASE OBSERVE\nACT s1: {action}\nPHASE THINK\nSUB s1: Rotate the key\n")
    assert run.verdicts[-1].state == state


def test_a_good_result_beside_a_failed_verification_is_not_a_clean_pass():
    text = "GOAL Rotate it\nEXPECT a=1\nSUB s1: Rotate it\nACT s1: go\nVERIFY s1: fail\nRESULT a=1\n"
    assert states(gate(text)) == "pass pass warn"
    assert states(gate(text + "VERIFY s1: pass\n")) == "pass pass pass"
