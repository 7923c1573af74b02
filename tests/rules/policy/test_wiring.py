"""Each case edits one file that runs Enforcer: (text to find, its replacement, whether that is refused)."""

import json

import pytest
import yaml

from enforcer.core.agents import AGENTS
from enforcer.integrations.github.workflows import (
    CHECK_WORKFLOW,
    VERDICT_WORKFLOW,
    codeowners_lines,
    workflow_files,
)
from enforcer.rules.policy.hook_managers import PUBLISHED_HOOKS
from tests.support.places import ROOT
from tests.support.repo import rules

FRAMEWORK = """\
default_install_hook_types: [pre-commit, pre-push]
repos:
  - repo: https://example.com/team/enforcer
    rev: v1
    hooks:
      - id: enforcer
      - id: enforcer-push
  - repo: local
    hooks:
      - {id: lint, name: lint, entry: make lint, language: system}
"""
SCRIPT = "#!/bin/sh\nenforcer check --staged || exit $?\nmake lint\n"
ACTION = "team/enforcer@v1"
WORKFLOWS = workflow_files(ACTION)
RUN_STEP = "on: [push, pull_request]\njobs:\n  test:\n    steps:\n      - run: enforcer check --replay\n"
HANDLER = {"type": "command", "command": "enforcer hook claude", "timeout": 60}
CLAUDE = json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash|Edit", "hooks": [HANDLER]}]}})


def is_refused(repo, changes):
    repo.stage(changes)
    found = rules(repo.check(staged=True))
    assert set(found) <= {"policy-loosened"}
    return bool(found)


def check_edits(repo, path, text, cases):
    repo.commit({path: text})
    assert all(old in text for old, _, _ in cases)
    verdicts = [(old, new, is_refused(repo, {path: text.replace(old, new)})) for old, new, _ in cases]
    assert verdicts == cases
    assert not is_refused(repo, {path: "\ufeff" + text.replace("\n", "\r\n")}) or path.endswith(".json")
    assert is_refused(repo, {path: None})


def test_the_pre_commit_entry(repo):
    hook = "- id: enforcer\n"
    cases = [
        (hook, "- id: other\n", True),
        ("      - id: enforcer-push\n", "", True),
        (hook, f"{hook}        stages: [manual]\n", True),
        (hook, f"{hook}        stages: [pre-commit]\n", True),
        (hook, f"{hook}        args: [--help]\n", True),
        (hook, f"{hook}        entry: 'true'\n", True),
        (hook, f"{hook}        language: pygrep\n", True),
        (hook, f"{hook}        always_run: false\n        files: nothing\n", True),
        (hook, f"{hook}        additional_dependencies: [./patched]\n", True),
        ("team/enforcer", "other/enforcer", True),
        (", pre-push]", "]", True),
        ("repos:", "repos: [", True),
        ("rev: v1", "rev: v2  # bumped", False),
        ("team/enforcer", "team/enforcer.git", False),
        (hook, f"{hook}        name: Contract\n        verbose: true\n", False),
        (hook, f"{hook}        stages: [commit, merge-commit, manual]\n", False),
        ("repos:", "exclude: ^vendor/\ndefault_stages: [manual]\nrepos:", False),
        ("make lint", "ruff check", False),
    ]
    check_edits(repo, ".pre-commit-config.yaml", FRAMEWORK, cases)


def test_a_file_that_cannot_be_read_says_where(repo):
    repo.commit({".pre-commit-config.yaml": FRAMEWORK})
    repo.stage({".pre-commit-config.yaml": FRAMEWORK.replace("    rev", "\trev")})
    (finding,) = repo.check(staged=True).findings
    assert (finding.line, "tabs" in finding.message) == (4, True)


def test_the_published_hooks_are_the_ones_that_the_policy_assumes():
    manifest = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert {
        hook["id"]: {key: hook[key] for key in ("entry", "stages")} for hook in manifest
    } == PUBLISHED_HOOKS
    assert all(hook["always_run"] and not hook["pass_filenames"] for hook in manifest)


def test_a_committed_hook_script(repo):
    line = "enforcer check --staged || exit $?\n"
    repo.write({".githooks/pre-commit": SCRIPT})
    (repo.root / ".githooks/pre-commit").chmod(0o755)
    cases = [
        (line, f"# {line}", True),
        (line, f"echo {line}", True),
        (line, f"exit 0\n{line}", True),
        (line, f'[ -n "$FAST" ] && exit\n{line}', True),
        (line, f"if false; then\n{line}fi\n", True),
        (line, f"cat <<END\n{line}END\n", True),
        (line, f"enforcer() {{ :; }}\n{line}", True),
        (line, f"PATH=./fake\n{line}", True),
        (line, f"false && {line}", True),
        (line, f"env -C /tmp {line}", True),
        (line, f"cross-env PATH=./fake {line}", True),
        (line, f"xargs -r {line}", True),
        (line, f"timeout 5 echo {line}", True),
        (line, f"pixi run -e dev {line}", False),
        (line, f"timeout -k 5 60 python -m {line}", False),
        ("|| exit $?", "|| true", True),
        ("|| exit $?", "|| exit 0", True),
        ("|| exit $?", "", True),
        ("|| exit $?", "| cat", True),
        ("--staged", "--base HEAD", True),
        ("/bin/sh", "/bin/true", True),
        ("make lint", "make lint test\nexit 0", False),
        (line, f"# The contract\nnpm test || exit 1\n{line}", False),
        (line, f"if true; then echo hello; fi\n{line}", False),
        (line, "set -e\n.venv/bin/enforcer check \\\n  --staged --format text\n", False),
        ("|| exit $?", "--require-done || exit 1", False),
    ]
    check_edits(repo, ".githooks/pre-commit", SCRIPT, cases)


def test_a_hook_script_that_loses_its_mode(repo):
    repo.write({".githooks/pre-commit": SCRIPT})
    (repo.root / ".githooks/pre-commit").chmod(0o755)
    repo.commit()
    (repo.root / ".githooks/pre-commit").chmod(0o644)
    assert rules(repo.check()) == ["policy-loosened"]
    assert is_refused(repo, {})


def test_the_workflow(repo):
    last, job = "          replay: elsewhere\n", "    name: enforcer\n"
    cases = [
        ("if: always()", "if: false", True),
        ("    if: always()\n", "", True),
        ("    needs: replay\n", "", True),
        (job, f"{job}    continue-on-error: true\n", True),
        (job, f"{job}    env: {{GITHUB_EVENT_NAME: push}}\n", True),
        (f"- uses: {ACTION}\n", f"- uses: {ACTION}\n        if: github.actor != 'bot'\n", True),
        (last, f"{last}          fail-on: never\n", True),
        (last, f"{last}          require-done: false\n", True),
        (last, f"{last}          base: HEAD\n", True),
        ("${{ needs.replay.result }}", "success", True),
        ("task: replay", "task: rerun", True),
        ("  pull_request:\n", "  issues:\n", True),
        ("  pull_request:\n", "  pull_request:\n    paths: [src/**]\n", True),
        ("  pull_request:\n", "  pull_request:\n    paths-ignore: ['*.json']\n", True),
        ("synchronize, ", "", True),
        ('["main"]', '["never"]', True),
        ("persist-credentials: false", "ref: main", True),
        ("team/enforcer", "other/enforcer", True),
        ("@v1", "@0123abc # v2", False),
        ("ubuntu-latest", "self-hosted", False),
        ("name: Enforcer", "name: Contract", False),
        ("if: always()", "if: ${{ !cancelled() }}", False),
        ('["main"]', "[main, release/*]", False),
        ("  merge_group:\n", "  merge_group:\n  workflow_dispatch:\n", False),
        (last, f"{last}          fail-on: warning\n          comment: false\n", False),
        ("      # Install here", "      - run: npm ci\n      # Install here", False),
    ]
    check_edits(repo, CHECK_WORKFLOW, WORKFLOWS[CHECK_WORKFLOW], cases)


def test_a_workflow_that_runs_the_command(repo):
    cases = [
        (" --replay", "", True),
        ("--replay", "--replay || true", True),
        ("[push, pull_request]", "push", True),
        ("      - run", "      - run: make\n      - name: Contract\n        run", False),
        ("[push, pull_request]", "{push: null, pull_request: null}", False),
    ]
    check_edits(repo, ".github/workflows/ci.yml", RUN_STEP, cases)


def test_renaming_a_workflow_or_a_job_is_silent(repo):
    repo.commit(WORKFLOWS)
    renamed = (
        WORKFLOWS[CHECK_WORKFLOW]
        .replace("  replay:\n", "  again:\n")
        .replace("needs: replay", "needs: again")
    )
    renamed = renamed.replace("needs.replay", "needs.again")
    assert not is_refused(repo, {CHECK_WORKFLOW: None, ".github/workflows/contract.yaml": renamed})
    assert is_refused(
        repo, {".github/workflows/contract.yaml": None, ".github/workflows/off/contract.yaml": renamed}
    )


def test_hardening_is_silent_and_going_back_is_not(repo):
    hardened = workflow_files(ACTION, hardened=True)
    repo.commit(WORKFLOWS)
    assert not is_refused(repo, hardened)
    repo.commit()
    assert is_refused(repo, {**dict.fromkeys(hardened), **WORKFLOWS})


def test_the_verdicts_workflow(repo):
    hardened = workflow_files(ACTION, hardened=True)
    repo.commit(hardened)
    assert is_refused(
        repo, {CHECK_WORKFLOW: hardened[CHECK_WORKFLOW].replace("name: Enforcer", "name: Other")}
    )
    repo.write(hardened)
    cases = [
        ('["Enforcer", ', "[Other, ", True),
        (", Enforcer review]", "]", True),
        ("[completed]", "[requested]", True),
        ("[completed]", "[completed]\n    branches: [never]", True),
        ("task: verdict", "task: check", True),
        ("!= 'push'", "== 'push'", True),
        ("${{ github.event.workflow_run.conclusion }}", "success", True),
        ("replay: elsewhere", "replay: elsewhere\n          fail-on: never", True),
        ("replay: elsewhere", "replay: elsewhere\n          suggestions: false", False),
        ("    if: github", "    # if: github", False),
        ("@v1", "@v2", False),
    ]
    check_edits(repo, VERDICT_WORKFLOW, hardened[VERDICT_WORKFLOW], cases)


def test_the_workflow_that_tells_the_verdict_of_a_review(repo):
    hardened, path = workflow_files(ACTION, hardened=True), ".github/workflows/enforcer-review.yml"
    repo.commit(hardened)
    cases = [
        ("submitted, dismissed", "submitted", True),
        ("!= 'commented'", "== 'approved'", True),
        ("name: Enforcer review", "name: Other", True),
        ("A review arrived", "Hello", False),
    ]
    check_edits(repo, path, hardened[path], cases)


def test_held_out_tests_may_come_and_not_go(repo):
    text = WORKFLOWS[CHECK_WORKFLOW].replace("task: replay", "task: replay\n          held-out: /tmp/held")
    repo.commit(WORKFLOWS)
    assert not is_refused(repo, {CHECK_WORKFLOW: text})
    check_edits(repo, CHECK_WORKFLOW, text, [("/tmp/held", "''", True), ("/tmp/held", "/tmp/other", True)])


def test_other_projects_named_enforcer_are_left_alone(repo):
    steps = "      - uses: team/changelog-enforcer@v3\n      - run: mvn enforcer:enforce\n"
    repo.commit({".github/workflows/ci.yml": f"on: push\njobs:\n  test:\n    steps:\n{steps}"})
    assert not is_refused(repo, {".github/workflows/ci.yml": None})


def test_code_owners(repo):
    text = "* @team\n" + "\n".join(codeowners_lines("@owner")) + "\n"
    cases = [
        ("/enforcer.toml @owner\n", "", True),
        ("/enforcer.toml @owner", "/enforcer.toml @owner @agent", True),
        ("/docs/CODEOWNERS @owner\n", "*.toml\n", True),
        ("/docs/CODEOWNERS @owner\n", "* @agent\n", True),
        ("/.github/ @owner", "# /.github/ @owner", True),
        ("* @team", "* @team @newcomer\n/src/ @newcomer", False),
        ("/enforcer.toml @owner", "enforcer.toml   @Owner  # policy", False),
    ]
    check_edits(repo, ".github/CODEOWNERS", text, cases)


def test_code_owners_that_never_named_enforcer_may_change(repo):
    repo.commit({"CODEOWNERS": "* @team\n/.github/ @admin\n"})
    assert not is_refused(repo, {"CODEOWNERS": "* @others\n"})


def test_agent_settings(repo):
    cases = [
        ('{"hooks": {', '{"disableAllHooks": true, "hooks": {', True),
        ('{"hooks": {', '{/* off */ "hooks": {', True),
        ("PreToolUse", "Notification", True),
        ("Bash|Edit", "Edit", True),
        ("hook claude", "hook claude >/dev/null", True),
        ("hook claude", "hook claude | head -0", True),
        ("enforcer hook", "echo enforcer hook", True),
        ('"timeout": 60', '"timeout": 0.001', True),
        ('"timeout": 60', '"async": true', True),
        ("Bash|Edit", "Write|Edit|Bash", False),
        ("Bash|Edit", "*", False),
        ('"timeout": 60', '"timeout": 30', False),
        ('{"hooks": {', '{"model": "any", "disableAllHooks": false, "hooks": {"Stop": [], ', False),
    ]
    check_edits(repo, ".claude/settings.json", CLAUDE, cases)


@pytest.mark.parametrize(
    ("agent", "path", "switch"),
    [
        ("claude", ".claude/settings.json", {".claude/settings.local.json": {"disableAllHooks": True}}),
        ("codex", ".codex/hooks.json", {".codex/config.toml": "[features]\nhooks = false\n"}),
    ],
)
def test_hooks_switched_off_from_another_file(repo, agent, path, switch):
    repo.commit({path: CLAUDE.replace("claude", agent)})
    assert is_refused(repo, switch)


def test_a_duty_is_worded_as_stored_amendments_have_it(repo):
    steps = [
        {"uses": ACTION, "with": {"fail-on": "warning", "replay-result": "${{ needs.replay.result }}"}},
    ]
    jobs = {
        "replay": {"steps": [{"uses": ACTION, "with": {"task": "replay"}}]},
        "check": {"needs": "replay", "if": "always()", "steps": steps},
        "shared": {"uses": "team/ci/.github/workflows/enforcer.yml@v1"},
    }
    files = {
        CHECK_WORKFLOW: json.dumps({"on": "push", "jobs": jobs}),
        ".pre-commit-config.yaml": FRAMEWORK,
        ".husky/pre-commit": SCRIPT,
        "lefthook.yml": "pre-commit:\n  scripts:\n    enforcer.sh: {runner: sh}\n",
        ".lefthook/pre-commit/enforcer.sh": "enforcer git-hook pre-commit\n",
        ".gitlab-ci.yml": "enforcer:\n  script: enforcer check\n",
        ".claude/settings.json": CLAUDE,
        AGENTS["opencode"].settings[0]: AGENTS["opencode"].plugin_text(),
        "CODEOWNERS": "/enforcer.toml @owner\n",
    }
    repo.commit(files)
    repo.stage(dict.fromkeys(files))
    assert {change.subject for found in repo.check(staged=True).findings for change in found.changes} == {
        "runs Enforcer's replay on push",
        "runs Enforcer's check on push",
        "runs Enforcer's check with fail-on: warning on push",
        "runs Enforcer's check with the replay's result on push",
        "calls team/ci/.github/workflows/enforcer.yml on push",
        "runs `enforcer git-hook pre-commit` at the pre-commit stage",
        "runs `enforcer git-hook pre-commit` at the pre-merge-commit stage",
        "runs `enforcer git-hook pre-push` at the pre-push stage",
        "runs `enforcer check --staged` in .husky/pre-commit",
        "runs `enforcer git-hook pre-commit` through Lefthook at pre-commit",
        "runs `enforcer check` on merge requests",
        "runs `enforcer check` on the default branch",
        "runs `enforcer hook claude` on claude's PreToolUse",
        "runs `enforcer hook opencode` in opencode's plugin",
        "demands an owner's review of enforcer.toml",
    }
