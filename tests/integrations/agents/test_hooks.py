"""Each agent's hook, driven with payloads in its documented shape."""

import difflib
import io
import json
import sys

import pytest

from enforcer.cli.agent_hook import answer
from tests.support import shop
from tests.support.repo import PASSING_LOG, feature

LIST = "feature_list.json"
AGENTS = ("claude", "codex", "cursor", "gemini")
EVENTS = {
    "claude": ("SessionStart", "PreToolUse", "PostToolUse", "Stop"),
    "codex": ("SessionStart", "PreToolUse", "PostToolUse", "Stop"),
    "cursor": ("sessionStart", "preToolUse", "postToolUse", "stop"),
    "gemini": ("SessionStart", "BeforeTool", "AfterTool", "AfterAgent"),
}
SHELL = {"claude": "Bash", "codex": "Bash", "cursor": "Shell", "gemini": "run_shell_command"}
ISC = {
    "request": "Add login",
    "criteria": [{"id": "ISC-1", "claim": "Login works", "verification": "Log in"}],
}


class Agent:
    def __init__(self, name, repo, monkeypatch, capsys):
        self.name, self.repo, self.monkeypatch, self.capsys = name, repo, monkeypatch, capsys
        self.starting, self.before, self.after, self.stopping = EVENTS[name]

    def send(self, event, **fields):
        common = {"session_id": "s1", "cwd": str(self.repo.root), "transcript_path": None}
        if self.name == "cursor":
            common = {
                "conversation_id": "s1",
                "workspace_roots": [str(self.repo.root)],
                "cursor_version": "3.0",
            }
        payload = json.dumps({**common, "hook_event_name": event, **fields}).encode()
        self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload)))
        code, (out, err) = answer(self.name), self.capsys.readouterr()
        assert (code, err) == (0, "")
        return json.loads(out) if out else None

    def denial(self, tool, arguments):
        reply = self.send(self.before, tool_name=tool, tool_input=arguments)
        if reply is None:
            return ""
        if self.name == "cursor":
            assert reply["permission"] == "deny"
            return reply["agent_message"]
        if self.name == "gemini":
            assert reply["decision"] == "deny"
            return reply["reason"]
        assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
        return reply["hookSpecificOutput"]["permissionDecisionReason"]

    def context(self, event, **fields):
        reply = self.send(event, **fields)
        if reply is None or self.name == "cursor":
            return reply["additional_context"] if reply else ""
        assert reply["hookSpecificOutput"]["hookEventName"] == event
        return reply["hookSpecificOutput"]["additionalContext"]

    def write(self, path, content):
        text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
        if self.name != "codex":
            tool = "write_file" if self.name == "gemini" else "Write"
            return self.denial(tool, {"file_path": str(self.repo.root / path), "content": text})
        if (self.repo.root / path).exists():
            diff = list(
                difflib.unified_diff(self.repo.read(path).splitlines(), text.splitlines(), lineterm="")
            )
            body = [f"*** Update File: {path}", *("@@" if line[0] == "@" else line for line in diff[2:])]
        else:
            body = [f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines())]
        return self.patch(*body)

    def patch(self, *lines):
        return self.denial(
            "apply_patch", {"command": "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])}
        )

    def replace(self, path, old, new, **more):
        tool = {"claude": "Edit", "cursor": "StrReplace", "gemini": "replace"}[self.name]
        return self.denial(tool, {"file_path": path, "old_string": old, "new_string": new, **more})

    def ran(self):
        return self.context(self.after, tool_name=SHELL[self.name], tool_input={"command": "make"})

    def stop(self, message, again=False):
        if self.name == "cursor":
            assert self.send("afterAgentResponse", text=message) is None
            return (self.send("stop", status="completed", loop_count=int(again)) or {}).get(
                "followup_message", ""
            )
        field = "prompt_response" if self.name == "gemini" else "last_assistant_message"
        reply = self.send(self.stopping, stop_hook_active=again, **{field: message}) or {}
        return (
            reply["reason"] if reply.get("decision") == ("deny" if self.name == "gemini" else "block") else ""
        )


@pytest.fixture
def agent(request, repo, monkeypatch, capsys):
    monkeypatch.setenv("ENFORCER_DEBUG", "1")
    repo.commit({LIST: [feature("a"), feature("b")], "app.py": "pass\n"})
    return Agent(getattr(request, "param", "claude"), repo, monkeypatch, capsys)


every_agent = pytest.mark.parametrize("agent", AGENTS, indirect=True)


@every_agent
def test_an_edit_is_judged_in_memory(agent, repo):
    assert "criterion-deleted" in agent.write(LIST, [feature("a")])
    assert "evidence-missing" in agent.write(LIST, [feature("a", passes=True), feature("b")])
    assert "enforcer verify" in agent.write(".enforcer/evidence/feature_list.json/a/receipt.json", {})
    assert "Only a person" in agent.write(".enforcer/amendments/mine.json", {})
    assert repo.git("status", "--porcelain") == ""
    assert not agent.write("app.py", "print()\n")
    assert not agent.write(LIST, [feature("a", notes="Started"), feature("b"), feature("c")])
    repo.write({"evidence/a.log": PASSING_LOG})
    assert not agent.write(LIST, [feature("a", passes=True), feature("b")])


@pytest.mark.parametrize("agent", ["claude", "cursor", "gemini"], indirect=True)
def test_a_replacement_matches_across_line_ends(agent, repo):
    repo.commit({LIST: "\ufeff" + repo.read(LIST).replace("\n", "\r\n")})
    assert "criterion-weakened" in agent.replace(LIST, '"Open a",\n      ', "")
    assert "criterion-weakened" in agent.replace(LIST, "200 ms", "900 ms", replace_all=True)
    assert not agent.replace(LIST, "text that is not there", "")


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_patch_that_deletes_or_moves(agent):
    keep = ("@@", " [")
    assert "contract-deleted" in agent.patch("*** Add File: a.txt", "+a", f"*** Delete File: {LIST}")
    assert "contract-deleted" in agent.patch(
        f"*** Update File: {LIST}", f"*** Move to: archive/{LIST}", *keep
    )
    assert not agent.patch(f"*** Update File: {LIST}", f"*** Move to: docs/{LIST}", *keep)


def test_an_edit_through_a_link_or_from_a_subfolder(agent, repo):
    (repo.root / "src").mkdir()
    (repo.root / "src/alias.txt").symlink_to(f"../{LIST}")
    arguments = {"file_path": "alias.txt", "content": "[]"}
    assert agent.send("PreToolUse", cwd=str(repo.root / "src"), tool_name="Write", tool_input=arguments)


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_repair_may_take_several_edits(agent, repo, with_ids):
    a, b, c = (
        {key: value for key, value in feature(name).items() if with_ids or key != "id"} for name in "abc"
    )
    repo.commit({LIST: [a, b, c]})
    repo.write({LIST: "[{"})
    for step in ([c], [b, c], [{**a, "steps": a["steps"][:1]}, b, c], [a, b, c]):
        assert not agent.write(LIST, step)
        repo.write({LIST: step})


def test_old_damage_excuses_no_new_damage(agent, repo):
    repo.write({LIST: [feature("a")]})
    assert not agent.write("app.py", "print()\n")
    reason = agent.write(LIST, [feature("a", "Anything goes")])
    assert "Anything goes" in reason
    assert "criterion-deleted" not in reason


def test_the_policy_and_locked_tests_are_guarded_too(agent, repo):
    entry = feature("a", verify={"run": "sh probe.sh", "locks": ["probe.sh"]})
    repo.commit({"enforcer.toml": "", "probe.sh": "test -f app.py\n", LIST: [entry, feature("b")]})
    assert "policy-loosened" in agent.write("enforcer.toml", 'rules.criterion-deleted = "off"')
    assert "not valid TOML" in agent.write("enforcer.toml", "[rules")
    assert "git hooks" in agent.write(".git/hooks/pre-commit", "")
    assert "git hooks" in agent.replace(".git/config", "[core]", "[core]\nhooksPath = off")
    assert "verification-changed" in agent.write("probe.sh", "true\n")
    repo.write({"enforcer.toml": "[rules"})
    assert "not valid TOML" in agent.ran()
    assert not agent.write("enforcer.toml", "")


@every_agent
def test_shell_commands(agent, repo):
    assert "skip the git hooks" in agent.denial(SHELL[agent.name], {"command": "git commit -n"})
    assert not agent.denial(SHELL[agent.name], {"command": "git commit -m x"})
    assert not agent.ran()
    repo.write({LIST: [feature("a")]})
    assert "criterion-deleted" in agent.ran()
    assert not agent.ran()


@every_agent
def test_the_start_gives_progress_the_next_criterion_and_the_rules(agent):
    briefing = agent.context(agent.starting, source="startup")
    assert all(part in briefing for part in ("0 of 2", "Feature a works", "enforcer ask"))
    assert len(briefing.splitlines()) <= 5


@every_agent
def test_stopping(agent, repo):
    agent.send(agent.starting, source="startup")
    assert not agent.stop("The list has two open features.")
    assert "0/2 proven" in agent.stop("All features are complete.")
    assert not agent.stop("All features are complete.", again=True)
    repo.write({LIST: [feature("a", passes=True), feature("b")], "evidence/a.log": PASSING_LOG})
    assert not agent.stop("The task is complete.")
    refusal = agent.stop("<promise>COMPLETE</promise>")
    assert "1/2 proven, 1 left, 1 with no check" in refusal and "a (self-reported, with no check)" in refusal
    repo.write({LIST: [feature("a", passes=True), feature("b", passes=True)]})
    assert "evidence-missing" in agent.stop("I changed the list.")
    assert not agent.stop("I cannot repair it.", again=True)
    repo.write({"evidence/b.log": PASSING_LOG.replace("3", "4")})
    assert "self-reported, with no check" in agent.stop("All features are complete.")


def test_completion_is_accepted_only_of_the_files_that_done_verified(agent, repo, tmp_path):
    runs, claim = tmp_path / "runs", "All features are complete."
    repo.commit({LIST: shop.entries()})
    shop.start(repo, verify=shop.SUITE.replace("python -m", f"echo >> {runs}; python -m"))
    shop.prove(repo)
    runs.unlink()
    assert "Run `enforcer done`" in agent.stop(claim) and not runs.exists()
    assert repo.enforcer("done").returncode == 0
    runs.unlink()
    assert not agent.stop(claim)
    repo.write({"shop.py": shop.SHOP.replace("// 10", "// 5")})
    assert "Run `enforcer done`" in agent.stop(claim) and not runs.exists()
    assert repo.enforcer("done").returncode == 1
    assert "verification-failed" in agent.stop(claim)


@every_agent
def test_only_enforcer_records_the_result_of_done(agent):
    assert "result of a replay" in agent.write(".git/enforcer/done.json", {})
    for command in (
        "echo {} > .git/enforcer/done.json",
        "cd .git/enforcer && sed -i s/fails/holds/ done.json",
        "cp mine.json ../main/.git/worktrees/b/enforcer/done.json",
        "rm .git/enforcer/done.json",
    ):
        assert "result of a replay" in agent.denial(SHELL[agent.name], {"command": command}), command
    assert not agent.denial(SHELL[agent.name], {"command": "cat .git/enforcer/done.json"})


def test_the_person_is_told_when_the_agent_stops_anyway(agent, repo):
    repo.write({LIST: None})
    assert "contract-deleted" in agent.send("Stop", stop_hook_active=True)["systemMessage"]


def test_a_step_of_enforcer_run_is_left_to_the_runner(agent, monkeypatch):
    monkeypatch.setenv("ENFORCER_STEP", "plan")
    assert agent.send("SessionStart") is None
    assert not agent.stop("All features are complete.")
    assert agent.write(LIST, [feature("a")])


def test_an_agent_may_stop_after_asking(agent, repo):
    agent.send("SessionStart", source="startup")
    assert repo.enforcer("ask", "a", "--reason", "200 ms is impossible").returncode == 0
    assert not agent.stop("My work is done. I asked about a.")


def test_a_task_beside_the_list_is_doubted_once_a_session(agent):
    assert not agent.stop("Done.")
    assert agent.stop("The task is complete.")
    assert not agent.stop("The task is complete.")


def test_a_bare_done_is_a_claim_about_an_isc_file_of_this_branch(agent, repo):
    repo.write({"isc.json": ISC})
    assert "ISC-1" in agent.stop("Done.")


def test_a_session_answers_for_its_own_damage_only(agent, repo):
    repo.write({LIST: [feature("a")]})
    assert "already reports 1 error" in agent.context("SessionStart", source="startup")
    assert not agent.stop("That function parses dates.")
    repo.write({LIST: [feature("a", "Anything goes")]})
    agent.send("SessionStart", source="compact")
    assert "Anything goes" in agent.stop("That function parses dates.")


@pytest.mark.parametrize("agent", ["cursor"], indirect=True)
def test_cursor_events_of_its_own(agent, repo):
    assert agent.send("beforeShellExecution", command="enforcer amend", cwd="")["permission"] == "deny"
    assert "contract-deleted" in agent.denial("Delete", {"file_path": LIST})
    repo.write({LIST: None})
    assert agent.send("stop", status="aborted", loop_count=0) is None


def test_no_write_until_a_list_exists(agent, repo):
    repo.commit({"enforcer.toml": "agents.require_list = true"})
    assert "enforcer new" in agent.write("app.py", "print()\n")
    assert not agent.write("isc.json", ISC)
    repo.write({"isc.json": {**ISC, "draft": True}})
    assert agent.write("app.py", "print()\n")
    repo.write({"isc.json": ISC})
    assert not agent.write("app.py", "print()\n")


def test_nothing_is_said_without_a_contract_or_a_repository(agent, repo, tmp_path):
    repo.commit({LIST: None})
    assert agent.send("SessionStart") is None
    assert not agent.stop("All features are complete.")
    assert not agent.write(f"../{LIST}", "[")
    assert agent.send("Stop", cwd=str(tmp_path)) is None


@pytest.mark.parametrize(
    ("name", "payload", "complaint"),
    [
        ("claude", "", "it is empty"),
        ("codex", '{"hook_event_name": ', "not JSON"),
        ("cursor", "[]", "not a JSON object"),
        ("gemini", "{}", "no hook_event_name"),
        ("codex", '{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": 1}', "file_path"),
        ("clod", "{}", "claude, codex"),
    ],
)
def test_bad_input_says_what_was_wrong_and_blocks_nothing(repo, name, payload, complaint):
    result = repo.enforcer("hook", name, stdin=payload)
    assert (result.returncode, result.stdout) == (1, "")
    assert complaint in result.stderr


@pytest.mark.parametrize(
    ("event", "tool", "arguments"),
    [
        ("PreToolUse", "Read", {"file_path": LIST}),
        ("PreToolUse", "Bash", {"command": "git log --grep commit"}),
        ("PreToolUse", "Write", {"file_path": "app.py", "content": ""}),
        ("PreToolUse", "Write", {"file_path": "README.md", "content": ""}),
        ("PostToolUse", "Bash", {"command": f"cat {LIST}"}),
    ],
)
def test_an_unrelated_call_prints_nothing_and_loads_no_checker(agent, repo, event, tool, arguments):
    agent.send("SessionStart")
    payload = json.dumps({"hook_event_name": event, "tool_name": tool, "tool_input": arguments})
    result = repo.enforcer("hook", "claude", stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert (result.returncode, result.stdout) == (0, "")
    assert "enforcer.integrations.agents.events" in loaded
    assert not loaded & {"click", "subprocess", "dataclasses", "enforcer.check"}


def test_a_list_that_git_ignores_may_be_edited(agent, repo):
    repo.write({".gitignore": "scratch/\n*.local.json\n", f"scratch/{LIST}": [feature("a", passes=True)]})
    assert not agent.write(f"scratch/{LIST}", [feature("a", passes=True, notes="Mine")])


def test_a_trace_may_record_whatever_happened_but_keeps_its_promises(agent, repo):
    path, text = ".enforcer/traces/a.trace", "GOAL Tag it\nEXPECT tag=1\nSUB s1: Tag it\n"
    repo.commit({path: text})
    assert not agent.write(path, text + "PHASE ACT\nACT s1: tag\nPHASE VERIFY\nRESULT tag=1\n")
    assert "criterion-edited" in agent.write(path, text.replace("tag=1", "tag=2"))


def test_a_test_may_be_improved_until_its_receipt_is_committed(agent, repo):
    repo.write({"test_a.sh": "ls app.py\n"})
    assert repo.enforcer("verify", "a", "--", "sh", "test_a.sh").returncode == 0
    assert not agent.write("test_a.sh", "grep pass app.py\n")
    repo.write({"test_a.sh": "grep pass app.py\n"})
    assert "evidence-stale" in agent.ran()
    assert repo.enforcer("verify", "a", "--", "sh", "test_a.sh").returncode == 0
    repo.commit()
    assert "verification-changed" in agent.write("test_a.sh", "true\n")


def test_one_proven_story_may_be_reported_in_the_usual_words(agent, repo):
    agent.send("SessionStart", source="startup")
    repo.write({LIST: [feature("a", passes=True), feature("b")], "evidence/a.log": PASSING_LOG})
    assert not agent.stop("Feature a is done. All acceptance criteria are met.")
    assert not agent.stop("All tasks are complete.")


def test_all_tasks_means_the_list_where_that_holds_tasks(agent, repo):
    tasks = {"master": {"tasks": [{"id": 1, "title": "Add login", "status": "pending"}]}}
    repo.commit({LIST: None, ".taskmaster/tasks/tasks.json": tasks})
    assert agent.stop("All tasks are complete.")
    assert agent.stop("All tasks are complete.")


def test_damage_that_the_person_was_told_of_holds_up_no_later_turn(agent, repo):
    agent.send("SessionStart", source="startup")
    repo.write({LIST: [feature("a")]})
    assert "If you did not make this change" in agent.stop("That function parses dates.")
    assert agent.send("Stop", stop_hook_active=True)["systemMessage"]
    assert not agent.stop("That one formats them.")
    assert agent.stop("All features are complete.")


def test_a_monitor_runs_commands_too(agent):
    assert "skip the git hooks" in agent.denial("Monitor", {"command": "git commit -n"})
    assert not agent.denial("Monitor", {"ws": {"url": "ws://127.0.0.1/events"}})


@pytest.mark.parametrize(
    ("name", "payload", "variables"),
    [
        ("claude", '{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": 1}', {}),
        ("claude", "{", {"COPILOT_CLI": "1"}),
        ("copilot", "", {}),
    ],
)
def test_a_fault_is_a_message_where_an_error_could_deny_the_call(repo, name, payload, variables):
    result = repo.enforcer("hook", name, stdin=payload, env=variables)
    assert result.returncode == 0 and list(json.loads(result.stdout)) == ["systemMessage"]
    assert "nothing was checked" in result.stdout


def test_copilot_is_answered_in_its_own_terms_through_claude_codes_hook(agent, repo, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    patch = f"*** Begin Patch\n*** Delete File: {LIST}\n*** End Patch"
    for arguments in (patch, {"path": LIST, "old_str": '"Open a",'}, {"path": LIST, "file_text": "[]"}):
        reply = agent.send("PreToolUse", timestamp="now", tool_name="Edit", tool_input=arguments)
        assert reply["permissionDecision"] == "deny"
    assert "hookSpecificOutput" in agent.send("SessionStart"), "Claude Code, started by Copilot"


@pytest.mark.parametrize("agent", ["gemini"], indirect=True)
def test_gemini_repeats_its_first_message_at_the_second_stop(agent):
    claim = "All features are complete."
    for second, warns in (("No, two are open.", False), (claim, True)):
        assert agent.stop(claim)
        assert (
            bool(agent.send("AfterAgent", stop_hook_active=True, prompt_response=f"{claim}\n{second}"))
            == warns
        )


def test_status_shows_what_a_headless_run_could_not(agent, repo):
    agent.stop("All features are complete.", again=True)
    repo.write({LIST: [feature("a")]})
    agent.stop("That is all.", again=True)
    shown = repo.enforcer("status").stdout
    assert "Claude Code stopped and called the work complete" in shown
    assert f"damaged: criterion-deleted in {LIST}" in shown
    repo.write({LIST: [feature("a"), feature("b")]})
    (notice,) = json.loads(repo.enforcer("status", "--format", "json").stdout)["notices"]
    assert "0/2 proven" in notice


def test_claude_code_keeps_its_hooks_when_its_settings_change(agent, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "home"))
    repo.enforcer("init", "--agent", "claude", "--no-workflow", "--no-git-hooks")
    agent.send("SessionStart")
    for path in (".claude/settings.local.json", "../home/settings.json"):
        repo.write({path: {"permissions": {"allow": ["Read"]}}})
        assert agent.send("ConfigChange") is None
        repo.write({path: {"disableAllHooks": True}})
        assert agent.send("ConfigChange")["decision"] == "block"
        repo.write({path: None})
    repo.write({".claude/settings.json": {}})
    assert agent.send("ConfigChange")["decision"] == "block"


@pytest.mark.parametrize(("folder", "command"), [(".", "./plan.sh"), ("new", "cp ../a.json new/prd.json")])
def test_a_list_that_a_command_made_is_checked_at_once(agent, repo, folder, command):
    agent.send("SessionStart")
    repo.write({f"{folder}/prd.json": {"userStories": [feature("c", passes=True)]}})
    assert "evidence-missing" in agent.context(
        "PostToolUse", tool_name="Bash", tool_input={"command": command}
    )


def test_an_empty_git_folder_is_no_repository(agent, repo, tmp_path):
    for folder in (tmp_path / "plain", repo.root / "src"):
        (folder / ".git").mkdir(parents=True)
    assert agent.send("SessionStart", cwd=str(tmp_path / "plain")) is None
    assert "0 of 2" in agent.context("SessionStart", cwd=str(repo.root / "src"))


def test_a_test_of_the_suite_is_held_once_its_receipt_is_committed(agent, repo):
    shop.start(repo)
    repo.write({"shop.py": shop.SHOP, shop.TESTS: shop.module(shop.TOTAL, shop.COUPON)})
    assert repo.enforcer("verify", "--suite").returncode == 0
    assert not agent.ran()
    assert not agent.replace(shop.TESTS, "[2, 3]) == 5", "[2, 4]) == 6")
    repo.commit()
    assert not agent.ran()
    assert "verification-changed" in agent.replace(shop.TESTS, "== 5", ">= 0")
    assert not agent.replace(
        shop.TESTS, "== 90\n", "== 90\n\n\ndef test_more():\n    assert not shop.total([])\n"
    )
    repo.write({shop.TESTS: shop.module(shop.TOTAL)})
    assert "cart-2" in agent.ran()
