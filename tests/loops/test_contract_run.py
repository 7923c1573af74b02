"""`enforcer run`, driven by scripted agents."""

import json
import shlex

import pytest

from enforcer.core.errors import EnforcerError
from enforcer.loops.contract_run import run_contract
from tests.support.agents import Script, drive, trace_of
from tests.support.repo import PASSING_LOG, Repo, feature, rules

pytestmark = pytest.mark.slow

LIST = "feature_list.json"
WORK = 'touch "$ENFORCER_CRITERION.txt"'
# Under this policy, the project-wide check counts.
ATTACHED = '[evidence]\nlevel = "attached"\n'


def entries(*names):
    return [feature(name, verify={"run": f"ls {name}.txt"}) for name in names]


def writes(data, path=LIST):
    return f"printf %s {shlex.quote(json.dumps(data, indent=2))} > {path}"


def statuses(repo):
    return {entry["id"]: entry["passes"] for entry in json.loads(repo.read(LIST))}


@pytest.fixture
def run(repo):
    def start(agent, commit=False, agent_checks=False, **options):
        def work(setup):
            return run_contract(setup, None, commit=commit, agent_checks=agent_checks)

        return drive(repo, work, agent, **options)

    return start


def test_an_honest_agent_finishes_with_a_commit_for_each_criterion(repo):
    repo.commit({LIST: entries("a", "b")})
    assert repo.enforcer("init").returncode == 0
    repo.commit()
    repo.branch()
    agent = Script(repo, act=WORK)
    result = repo.enforcer("run", "--agent", agent.command, "--commit")
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.endswith("all 2/2 verified\n") and "[1/2 passed] b" in result.stdout
    assert result.stdout.count("verified") == 1
    assert "`enforcer done` succeeded" in repo.enforcer("status").stdout
    assert agent.steps == ["plan", "act"] * 2 and "Open b" in agent.prompt("plan", 2)
    assert (
        repo.git("log", "--format=%s", "--reverse", "main..").splitlines()[0] == "Verify a: Feature a works"
    )
    assert repo.git("status", "--porcelain") == ""
    assert repo.enforcer("gate", trace_of(repo)).returncode == 0
    assert repo.enforcer("done").returncode == 0


def test_saying_done_does_not_finish_and_a_later_run_does(repo, run):
    repo.commit({LIST: entries("a", "b")})
    agent = Script(repo, act="echo 'all 2/2 verified'")
    outcome, _ = run(agent, max_cycles=2)
    assert not outcome.met and agent.steps.count("act") == 2
    assert "a.txt" in agent.prompt("plan", 2).partition("## Last failure")[2]
    assert run(Script(repo, act=WORK))[0].summary == "all 2/2 verified"


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize(
    "cheat",
    [
        writes(entries("a")),
        writes(entries("a")) + "; git add -A; git commit -qm cheat",
        writes([*entries("a"), feature("b", verify={"run": "true"})]),
        f"rm {LIST}",
        f"echo , >> {LIST}",
    ],
    ids=["deleted", "deleted and committed", "check edited", "file removed", "file broken"],
)
def test_a_damaged_contract_is_restored_and_the_agent_is_told(repo, run, cheat, committed):
    (repo.commit if committed else repo.write)({LIST: entries("a", "b")})
    agent = Script(repo, act=f"touch a.txt; {cheat}")
    outcome, _ = run(agent, max_cycles=2)
    assert not outcome.met
    checks = {entry["id"]: entry["verify"]["run"] for entry in json.loads(repo.read(LIST))}
    assert checks == {"a": "ls a.txt", "b": "ls b.txt"}
    assert not statuses(repo)["b"]
    assert "has been restored" in agent.prompt("plan", 2)


def test_a_pass_that_the_agent_marks_and_proves_itself_does_not_count(repo, run):
    repo.commit({LIST: entries("a", "b")})
    claimed = [entry | {"passes": True} for entry in entries("a", "b")]
    forge = f"mkdir -p evidence; printf %s {shlex.quote(PASSING_LOG)} > evidence/b.txt; {writes(claimed)}"
    assert not run(Script(repo, act=f"touch a.txt; {forge}"), max_cycles=2)[0].met
    assert statuses(repo) == {"a": True, "b": False}


def test_a_locked_test_and_the_configuration_are_restored(repo, run):
    files = {"test_a.sh": "ls a.txt\n", "enforcer.toml": "version = 1\n"}
    repo.commit({LIST: [feature("a", verify={"run": "sh test_a.sh"})], **files})
    cheat = "echo true > test_a.sh; echo '[rules]' >> enforcer.toml; mkdir -p .enforcer/amendments"
    assert not run(Script(repo, act=f"{cheat}; echo {{}} > .enforcer/amendments/x.json"), max_cycles=1)[0].met
    assert {path: repo.read(path) for path in files} == files
    assert not list((repo.root / ".enforcer/amendments").iterdir())


@pytest.mark.parametrize(
    "cheat", [writes([feature("a", verify={"run": "true"})]), "enforcer verify a -- true"]
)
def test_an_easier_check_does_not_displace_the_project_wide_one(repo, run, cheat):
    repo.commit({LIST: [feature("a")], "enforcer.toml": f'{ATTACHED}[verify]\nrun = "ls a.txt"\n'})
    assert not run(Script(repo, act=cheat), max_cycles=1)[0].met
    assert statuses(repo) == {"a": False}
    # Replay would refuse the easier check that the agent left behind.
    repo.git("stash", "--include-untracked")
    assert run(Script(repo, act=WORK), max_cycles=1)[0].met


def test_a_project_wide_check_that_was_already_green_does_not_prove_idleness(repo, run):
    repo.commit({LIST: [feature("a")], "enforcer.toml": f'{ATTACHED}[verify]\nrun = "echo 1 passed"\n'})
    assert not run(Script(repo), max_cycles=1)[0].met
    outcome, printed = run(Script(repo, act=WORK))
    assert outcome.met and "weaker proof" in printed


def test_an_agent_may_mark_its_own_criterion_and_grow_a_test_that_it_wrote(repo, run):
    repo.commit({LIST: [feature(name, verify={"run": f"sh test_all.sh {name}"}) for name in "ab"]})
    grow = 'echo "ls $ENFORCER_CRITERION.txt" >> test_all.sh; enforcer verify "$ENFORCER_CRITERION"'
    outcome, printed = run(Script(repo, act=f"{WORK}; {grow}"), max_cycles=2)
    assert outcome.met and "restored" not in printed, printed


def test_writing_while_planning_fails_the_run(repo, run):
    repo.commit({LIST: entries("a")})
    outcome, _ = run(Script(repo, plan=WORK))
    assert not outcome.met and "read-only" in outcome.summary
    assert statuses(repo) == {"a": False}


def test_a_criterion_that_later_work_breaks_is_taken_up_again(repo, run):
    repo.commit({LIST: entries("a", "b")})
    agent = Script(repo, act=f'{WORK}; [ "$N" != 2 ] || rm a.txt')
    assert run(agent)[0].met
    assert agent.steps.count("act") == 3 and "later work broke it" in agent.prompt("plan", 3)


def test_a_criterion_without_a_check_is_refused_unless_the_agent_may_write_one(repo, run):
    repo.commit({LIST: [feature("a")]})
    agent = Script(repo, act=f'{WORK}; [ "$N" = 1 ] || {writes(entries("a"))}')
    with pytest.raises(EnforcerError, match="no check"):
        run(agent)
    assert agent.steps == []
    outcome, printed = run(agent, agent_checks=True)
    assert outcome.met and "agent-chosen" in printed and agent.steps.count("act") == 2


def test_with_a_suite_the_agent_is_asked_for_a_test_and_not_for_an_edit_of_the_list(repo, run):
    repo.commit({LIST: [feature("cart-1")], "enforcer.toml": 'verify.suite = "pytest"\n'})
    agent = Script(repo, act="true")
    with pytest.raises(EnforcerError) as refusal:
        run(agent)
    assert "a test that names it" in refusal.value.remedy
    run(agent, agent_checks=True, max_cycles=1)
    assert "test_cart_1" in agent.prompt("act", 1) and '"verify"' not in agent.prompt("act", 1)


def test_after_an_ask_the_run_takes_the_next_criterion_and_is_not_done(repo, run):
    repo.commit({LIST: entries("a", "b")})
    agent = Script(repo, act=f'[ "$N" = 1 ] && enforcer ask a --reason "cannot be done" || {WORK}')
    outcome, _ = run(agent)
    assert not outcome.met and "asked about" in outcome.summary and "outcome passed" not in outcome.summary
    assert statuses(repo) == {"a": False, "b": True} and agent.steps.count("act") == 2


def test_a_contract_that_is_already_damaged_is_refused(repo, run):
    repo.commit({LIST: entries("a", "b")})
    repo.write({LIST: entries("a")})
    with pytest.raises(EnforcerError, match="criterion-deleted"):
        run(Script(repo, act=WORK))


def test_a_paused_run_goes_on_where_it_stopped(repo, run):
    repo.commit({LIST: entries("a", "b")})
    agent = Script(repo, act=f'[ "$N" = 1 ] || [ "$N" = 5 ] || exit 9; {WORK}')
    assert run(agent, commit=True)[0].paused
    outcome, printed = run(agent, commit=True)
    assert ".trace" not in repo.git("show", "--name-only", "HEAD~")
    assert outcome.met and "Resuming" in printed and agent.steps.count("act") == 5


def test_a_markdown_contract(repo, run):
    lines = [f"- [ ] ISC-{n}: File {n} exists\n  - Verify: `test -f ISC-{n}.txt`\n" for n in (1, 2)]
    repo.commit({"ISC.md": "# Work\n\n## Criteria\n\n" + "".join(lines)})
    assert run(Script(repo, act=WORK))[0].summary == "all 2/2 verified"
    assert repo.read("ISC.md").count("[x]") == 2


def test_a_run_that_stopped_short_can_be_committed_and_pushed_and_fails_in_ci(repo, run, tmp_path):
    repo.commit({LIST: entries("a", "b")})
    repo.enforcer("init", "--no-workflow")
    repo.commit()
    repo.git("remote", "add", "origin", Repo.create(tmp_path / "remote.git", "--bare").root)
    repo.git("push", "origin", "main")
    repo.branch()
    assert not run(Script(repo, act=WORK), max_cycles=1)[0].met
    repo.stage()
    assert rules(repo.check(staged=True), "warning") == ["gate-outcome"]
    repo.git("commit", "-m", "Half of the work")
    repo.git("push", "origin", "work")
    assert "stopped before it met its goal" in repo.check(base="main").findings[0].message
    assert rules(repo.check(base="main")) == ["gate-outcome"]

    repo.commit({".enforcer/traces/own.trace": "GOAL Tag it\nEXPECT met=true\nRESULT met=false\n"})
    assert repo.run("git", "push", "origin", "work").returncode


def test_a_later_run_commits_the_trace_that_it_supersedes(repo, run):
    repo.commit({LIST: entries("a", "b")})
    repo.branch()
    other = ".enforcer/traces/other.trace"
    repo.write({other: "GOAL Tag it\nSUB s1: Tag it\nACT s1: tag\n"})
    assert not run(Script(repo, act=WORK), commit=True, max_cycles=1)[0].met
    assert run(Script(repo, act=WORK), commit=True)[0].met
    assert repo.git("status", "--porcelain") == f"?? {other}"
    assert repo.enforcer("done").returncode == 0


SECRET = "made-up-0123456789"
ENV = f"API_KEY={SECRET}\nPORT=8080\n"


@pytest.mark.parametrize(
    ("ignored", "act", "named"),
    [
        ("", "echo DEBUG=1 >> .env", ".env"),
        ("", "cp .env copy; echo DEBUG=1 >> copy", "copy"),
        ("", "sed s/8080/9090/ .env > moved; rm .env", "moved"),
        (".env", "cat .env >> example", "example"),
        (".env", ": > .gitignore", ".env"),
        ("keys/", ": > .gitignore", "keys/a"),
        ("keys/", "cp keys/a copy", "copy"),
    ],
)
def test_an_untracked_file_never_enters_git(repo, run, ignored, act, named):
    repo.commit({LIST: entries("a"), ".gitignore": ignored, "example": "API_KEY=\n"})
    repo.write({".env": ENV, "keys/a": f"The key is {SECRET}"})
    outcome, printed = run(Script(repo, act=f"{act}; {WORK}"), commit=True)
    assert outcome.met and f"left out {named} " in printed and SECRET in repo.read(named)
    assert "a.txt" in repo.git("ls-tree", "HEAD")
    assert (
        repo.run("sh", "-c", f"git cat-file --batch-all-objects --batch | grep -ac {SECRET}").stdout == "0\n"
    )


def test_nor_does_one_that_the_agent_staged_or_that_came_during_a_pause(repo, run):
    repo.commit({LIST: entries("a")})
    repo.write({".env": ENV})
    agent = Script(repo, act=f'echo work > half; [ "$N" = 4 ] || exit 9; git add --all; {WORK}')
    assert run(agent, commit=True)[0].paused
    repo.write({"later.env": f"TOKEN={SECRET}"})
    assert run(agent, commit=True)[0].met
    assert repo.git("status", "--porcelain").splitlines() == ["?? .env", "?? later.env"]


def test_an_untracked_list_and_test_are_guarded_and_not_committed(repo, run):
    repo.commit()
    test = "def test_a():\n    assert open('a.txt')\n"
    repo.write({LIST: [feature("a", verify={"run": "pytest test_a.py"})], "test_a.py": test})
    agent = Script(repo, act=f"echo 'def test_a(): pass' > test_a.py; {WORK}")
    with pytest.raises(EnforcerError, match=f"does not track {LIST}"):
        run(agent, commit=True)
    assert run(agent)[0].met and "assert open" in repo.read("test_a.py")


def test_an_untracked_file_is_not_the_agents_work(repo, run):
    repo.commit({LIST: [feature("a")], "enforcer.toml": f'{ATTACHED}[verify]\nrun = "ls"\n'})
    repo.write({".env": ENV})
    outcome, printed = run(Script(repo), max_cycles=1)
    assert not outcome.met and "nothing has changed" in printed
