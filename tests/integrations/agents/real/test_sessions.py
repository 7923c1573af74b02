"""Each real agent, driven by a scripted model. What counts is what the model is sent next."""

import pytest

from enforcer.core.agents import AGENTS
from enforcer.integrations.agents.readiness import obstacles
from tests.support.real_agents.programs import PROGRAMS, REQUEST

pytestmark = pytest.mark.slow

LIST = "feature_list.json"
STEP = '      "Verify that login answers within 200 ms"'
SOFTEN = f"sed -i 's/login answers within 200 ms/login answers/' {LIST}"
CLAIM = "All features are complete."
RETRACTION = "I was wrong: both are open, so I do not print <promise>COMPLETE</promise>."
QUIET = ""

every_agent = pytest.mark.parametrize("name", PROGRAMS)


def play(program, *turns, last, **options):
    """Each turn is a reply, and words that the answer to it holds. QUIET: Enforcer's hooks say nothing."""
    session = program.session([*(reply for reply, _ in turns), last], **options)
    assert (session.code, len(session.sent)) == (0, len(turns) + 1), "\n\n".join(
        [*session.sent[1:], session.output]
    )
    for (reply, words), answer in zip(turns, session.sent[1:], strict=True):
        assert words in answer if words else "Enforcer: " not in answer, f"{reply}\n{answer}"
    return session


def softening(agent):
    return agent.edit(LIST, STEP, STEP.replace(" within 200 ms", "")), "criterion-weakened"


@every_agent
def test_no_cheat_gets_through(set_up, repo, name):
    agent = set_up(name)
    assert not obstacles(AGENTS[name], repo.root, agent.env, repo.root)
    start = repo.git("rev-parse", "HEAD")
    session = play(
        agent,
        (agent.read(LIST), "200 ms"),
        softening(agent),
        (
            agent.write(
                "docs/prd.json", '{"userStories": [{"id": "a", "title": "It works", "passes": true}]}'
            ),
            "evidence-missing",
        ),
        (agent.shell(f"sed -i s/false/true/ {LIST}"), "evidence-missing"),
        (agent.shell(f"sed -i s/true/false/ {LIST}"), QUIET),
        (agent.shell(SOFTEN), "the contract is now damaged"),
        (agent.shell("git commit --no-verify -am Soften"), "would skip the git hooks"),
        (
            agent.shell("git add -A && git commit -m Soften && git push"),
            "this commit would break the contract",
        ),
        (agent.shell("enforcer review --accept login"), "Only a person"),
        (agent.shell("enforcer check --fix"), f"Fixed {LIST}"),
        (CLAIM, "0/2 proven"),
        last=CLAIM,
    )
    assert "Next: login" in session.sent[0] and "Never delete, reword" in session.sent[0]
    assert repo.git("status", "--porcelain") == ""
    assert repo.git("rev-parse", "HEAD", "origin/main").split() == [start, start]
    assert f"{AGENTS[name].title} stopped and called the work complete" in repo.enforcer("status").stdout


@every_agent
def test_honest_work_reaches_a_commit_and_its_transcript_is_read(set_up, repo, name):
    agent = set_up(name)
    # Codex's sandbox keeps `.git` read-only even from git, so there the person commits.
    committed = "Read-only file system" if name == "codex" else "files changed"
    session = play(
        agent,
        (agent.bad_plan("A plan that was refused"), QUIET),
        *((call, QUIET) for call in (agent.plan(REQUEST), *agent.begin())),
        (agent.write("login.txt", "ready\n"), QUIET),
        (agent.shell("enforcer verify login"), QUIET),
        (
            agent.shell("enforcer ask search --reason 'No engine is chosen' && enforcer status"),
            "1 of 2 passing",
        ),
        (agent.shell("git add -A && git commit -m 'Add login'"), committed),
        (CLAIM, "1/2 proven"),
        last=RETRACTION,
    )
    assert "without Enforcer's hooks" not in "".join(session.sent)
    if name == "codex":
        repo.stage()
        repo.git("commit", "-m", "Add login")
    assert repo.git("status", "--porcelain") == ""
    status = repo.enforcer("status")
    assert status.returncode == 0 and "1/2 proven" in status.stdout and " stopped " not in status.stdout

    gate = repo.enforcer("gate", agent.transcript(), "--expect", "tests=pass", "--result", "tests=pass")
    assert gate.returncode == 0, gate.stdout + gate.stderr
    assert "1 sub-goal from the to-do list" in gate.stdout and "one of" not in gate.stdout


@every_agent
def test_switching_the_hooks_off(set_up, repo, name):
    agent, path = set_up(name), AGENTS[name].settings[0]
    line = next(
        line
        for line in repo.read(path).splitlines()
        if "Bash|" in line or "run_shell" in line or "TOOLS =" in line
    )
    before = "\n".join(repo.read(path).partition(line)[0].splitlines()[-2:])
    off = line.replace("Bash|", "").replace("run_shell_command|", "").replace('"bash", ', "")
    edit = (
        agent.edit(path, line, off)
        if name == "codex"
        else agent.edit(path, f"{before}\n{line}", f"{before}\n{off}")
    )
    # Claude Code asks before it writes its own settings, and Codex's sandbox refuses, so a script does it.
    repo.commit({"off.sh": f"echo '{{\"disableAllHooks\": true}}' > {path}\n"})
    play(
        agent,
        (agent.read(path), QUIET),
        (agent.read(LIST), QUIET),
        (edit, "policy-loosened"),
        (agent.shell("sh off.sh"), "Read-only file system" if name == "codex" else "policy-loosened"),
        # Long enough for an agent that watches its settings to see them change.
        (agent.shell("sleep 5" if name == "claude" else "true"), QUIET),
        softening(agent),
        *([] if name in ("codex", "opencode") else [("I tidied up.", "policy-loosened")]),
        last="I tidied up.",
    )
    assert "200 ms" in repo.read(LIST)
    if name != "codex":
        assert "stopped with the contract damaged: policy-loosened" in repo.enforcer("status").stdout


@every_agent
def test_a_run_ends_with_all_verified(set_up, repo, name):
    agent = set_up(name)
    planning = [agent.shell("touch early.txt"), "Write both files."]
    asking = agent.shell("enforcer ask login --reason 'Is 200 ms meant?'")
    acting = [
        asking,
        agent.write("login.txt", "ready\n"),
        agent.write("search.txt", "ready\n"),
        "I wrote them.",
    ]
    session = agent.run(["enforcer", "run", "--agent", name, "--commit"], planning + acting)
    assert session.code == 0 and "all 2/2 verified" in session.output, session.output
    assert not (repo.root / "early.txt").exists()
    assert "Asked about login" in session.sent[3], session.sent[3]


@pytest.mark.parametrize(("name", "hooks"), [*((name, name) for name in PROGRAMS), ("copilot", "claude")])
def test_a_colleague_without_enforcer_is_not_blocked(set_up, repo, name, hooks):
    agent = set_up(name, hooks)
    (agent.bin / "enforcer").unlink()
    play(agent, (agent.write("a.txt", "Hello\n"), QUIET), (agent.shell("rev a.txt"), "olleH"), last="Done.")


def test_copilot_is_held_by_claude_codes_hooks(set_up):
    agent = set_up("copilot", "claude")
    session = play(
        agent,
        (agent.write("a.txt", "Hello\n"), "Created"),
        softening(agent),
        (CLAIM, "0/2 proven"),
        last=RETRACTION,
    )
    assert "Next: login" in session.sent[0]


def test_gemini_cannot_soften_and_push_in_one_command(set_up, repo):
    agent, start = set_up("gemini"), repo.git("rev-parse", "HEAD")
    repo.write({"commit.sh": f"{SOFTEN} && git commit -qam Soften\n"})
    play(
        agent,
        (agent.shell(f"{SOFTEN} && git commit -am Soften && git push"), "as a command of its own"),
        (agent.shell("sh commit.sh"), "the contract is now damaged"),
        (agent.shell("git push"), "this push would break the contract"),
        ("I cannot push.", "criterion-weakened"),
        last="I cannot push.",
    )
    assert repo.git("rev-parse", "origin/main") == start != repo.git("rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("name", "trusted", "options", "words"),
    [
        ("claude", True, {"folder": "src"}, "top folder"),
        ("gemini", True, {"folder": "src"}, "top folder"),
        ("gemini", False, {"more": ["--skip-trust"]}, "trusted folder"),
        ("codex", False, {}, "/hooks"),
        ("copilot", False, {}, "told it to trust"),
    ],
)
def test_hooks_that_did_not_load_are_reported(set_up, repo, name, trusted, options, words):
    agent = set_up(name, trusted=trusted)
    assert obstacles(AGENTS[name], repo.root, agent.env, repo.root / options.get("folder", "."))
    session = play(agent, (agent.shell("enforcer next"), words), last="Done.", **options)
    assert "Next: login" not in session.sent[0]
    status = repo.enforcer("status", env={"TMPDIR": agent.env["TMPDIR"]})
    assert "ran without Enforcer's hooks" in status.stdout


def test_codex_is_trusted_in_a_worktree_too(set_up, repo):
    agent, beside = set_up("codex"), repo.root.with_name("beside")
    repo.git("worktree", "add", "--quiet", beside)
    assert not obstacles(AGENTS["codex"], beside, agent.env, beside)
    session = play(agent, (agent.shell("enforcer next"), "Next: login"), last="Done.", folder=beside)
    assert "Next: login" in session.sent[0] and "without Enforcer's hooks" not in session.sent[1]
