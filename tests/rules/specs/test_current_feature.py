"""The queue works on one feature, and the others do not nag."""

import json

import pytest

from tests.support import specs
from tests.support.agents import Script
from tests.support.repo import PASSING_LOG, rules
from tests.support.verifying import invoke

POLICY = '[contracts]\nspec_tools = true\n[evidence]\nlevel = "recorded"\n[verify]\nrun = "ls mail.txt"\n'
ATTACHED = {"enforcer.toml": 'contracts.spec_tools = true\nevidence.level = "attached"\n'}


def feature(name, box):
    return {
        f"specs/{name}/spec.md": f"- **FR-001**: System MUST have {name}\n",
        f"specs/{name}/tasks.md": f"- [x] T001 Start\n- [{box}] T002 Build {name}\n",
    }


def current(repo, *arguments):
    return json.loads(invoke(repo, "next", "--format", "json", *arguments).stdout)["path"].split("/")[1]


@pytest.fixture
def project(repo):
    repo.commit(feature("001-old", " ") | {"log.txt": PASSING_LOG})
    repo.commit(feature("002-mail", " "))
    repo.commit(feature("003-inherited", "x"))
    repo.commit(ATTACHED)
    return repo


def test_the_branch_then_the_tool_then_the_last_work_names_the_feature(project):
    assert current(project) == "002-mail"
    assert current(project, "--contract", "specs/003-inherited") == "003-inherited"
    project.write({".specify/feature.json": {"feature_directory": "specs/001-old"}})
    assert current(project) == "001-old"
    project.branch("team/002-more-mail")
    assert current(project) == "002-mail"


def test_done_asks_only_for_the_feature_in_hand(project):
    project.branch("002-mail")
    assert "open task T002: Build 002-mail" in invoke(project, "next").output
    assert rules(project.check(require_done=True)) == ["done-too-early"]
    assert invoke(project, "attach", "FR-001", str(project.root / "log.txt")).exit_code == 0
    result = invoke(project, "done")
    assert result.exit_code == 0 and "001-old" not in result.output and "003" not in result.output
    assert project.check(require_done=True).findings == ()


def test_done_demands_every_delta_of_an_openspec_change(repo):
    deltas = {specs.DELTA: specs.LOCKOUT, specs.DELTA.replace("auth", "mail"): specs.MAIL}
    repo.commit({path: specs.delta("ADDED", block) for path, block in deltas.items()} | ATTACHED)
    for number, (name, exit_code) in enumerate((("Lockout", 1), ("Warning mail", 0))):
        repo.write({"log.txt": PASSING_LOG.replace("3", str(number + 1))})
        assert invoke(repo, "attach", name, str(repo.root / "log.txt")).exit_code == 0
        assert invoke(repo, "done").exit_code == exit_code
        assert invoke(repo, "done", "--contract", specs.CHANGE).exit_code == exit_code


def test_a_gsd_plans_command_proves_a_requirement_and_is_replayed(repo):
    base = repo.commit(specs.started("gsd"))
    assert repo.enforcer("verify", "LOCK-01").returncode == 1
    repo.write({"lock.py": "LIMIT = 3\n"})
    assert repo.enforcer("verify", "LOCK-01").returncode == 0
    repo.commit()
    assert repo.check(base=base, replay="new").contracts[0].proofs[1].level == "discriminating"
    repo.commit({"lock.py": ""})
    assert rules(repo.check(base=base, replay="new")) == ["verification-failed"]


def test_an_agent_cannot_soften_a_requirement_or_tick_its_way_to_a_claim(repo):
    files = feature("001-mail", " ")
    repo.commit(files)
    for path, old, new in zip(files, ("MUST", "[ ]"), ("MAY", "[x]"), strict=True):
        edit = {"file_path": str(repo.root / path), "old_string": old, "new_string": new}
        call = {
            "hook_event_name": "PreToolUse",
            "cwd": str(repo.root),
            "tool_name": "Edit",
            "tool_input": edit,
        }
        result = repo.enforcer("hook", "claude", stdin=json.dumps(call))
        assert "would break the contract" in result.stdout + result.stderr


def test_run_works_through_a_feature_whose_requirements_have_no_box(repo):
    repo.commit(feature("001-mail", " ") | {"enforcer.toml": POLICY})
    repo.branch("001-mail")
    agent = Script(repo, act="touch mail.txt; sed -i 's/\\[ \\]/[x]/' specs/001-mail/tasks.md")
    result = repo.enforcer("run", "--agent", agent.command, "--max-cycles", "3")
    assert result.returncode == 0 and result.stdout.endswith("all 1/1 verified\n"), (
        result.stdout + result.stderr
    )
    assert agent.steps == ["plan", "act"]
