"""Whether hooks can fire, and what is said when they do not. `real/` holds these answers to the real agents."""

import json

import pytest

from enforcer.core.agents import AGENTS
from enforcer.core.git import Repository
from enforcer.integrations.agents.attendance import note_call, report_absent_hooks
from enforcer.integrations.agents.readiness import is_set_up, is_used, obstacles, settings_faults
from enforcer.integrations.init.setup import InitOptions, initialise
from tests.support.repo import feature, rules


@pytest.fixture
def home(tmp_path):
    return {"HOME": str(tmp_path / "home")}


def init(repo, name):
    with Repository.discover(repo.root) as repository:
        initialise(repository, InitOptions(agents=(name,), workflow=False, git_hooks=False))
    return AGENTS[name]


@pytest.mark.parametrize("name", AGENTS)
def test_what_init_writes_is_in_order_and_guarded(repo, home, name):
    assert not is_used(AGENTS[name], repo.root) and not is_set_up(AGENTS[name], repo.root)
    agent = init(repo, name)
    assert is_used(agent, repo.root) and is_set_up(agent, repo.root)
    assert settings_faults(agent, repo.root, home) == []
    path = agent.settings[0]
    repo.commit()
    repo.write({path: "\ufeff" + repo.read(path).replace("\n", "\r\n")})
    assert settings_faults(agent, repo.root, home) == [] and repo.check().ok
    repo.write({path: repo.read(path).replace(agent.shell_tools[0], "other")})
    assert settings_faults(agent, repo.root, home) and rules(repo.check()) == ["policy-loosened"]


@pytest.mark.parametrize("change", ['"timeoutSec": 1', '"bash": "true"', '"cwd": "gone"'])
def test_copilots_own_switches(repo, change):
    path = init(repo, "copilot").settings[0]
    repo.commit()
    repo.write({path: repo.read(path).replace('"timeoutSec": 120', change)})
    assert rules(repo.check()) == ["policy-loosened"]


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_init_adds_the_missing_hooks_and_keeps_one_that_is_there(repo, home, name):
    agent = AGENTS[name]
    event = next(iter(agent.events))
    repo.commit(
        {agent.settings[0]: {"hooks": {event: [{"hooks": [{"type": "command", "command": agent.command}]}]}}}
    )
    assert "has no hook on" in settings_faults(agent, repo.root, home)[0]
    init(repo, name)
    (group,) = json.loads(repo.read(agent.settings[0]))["hooks"][event]
    assert group["hooks"][0]["command"] == agent.command
    assert settings_faults(agent, repo.root, home) == [] and repo.check().ok


@pytest.mark.parametrize(
    ("name", "file", "content", "trusted"),
    [
        ("gemini", ".gemini/trustedFolders.json", '{"ROOT/src": "TRUST_PARENT"}', True),
        ("gemini", ".gemini/trustedFolders.json", '{"/": "TRUST_FOLDER", "ROOT": "DO_NOT_TRUST"}', False),
        ("gemini", ".gemini/settings.json", '{"security": {"folderTrust": {"enabled": false}}}', True),
        ("gemini", ".gemini/trustedFolders.json", "[", False),
        ("copilot", ".copilot/config.json", '// Managed\n{"trustedFolders": ["ROOT"]}', True),
        ("copilot", ".copilot/config.json", '{"trustedFolders": ["ROOT/src", 1]}', False),
        ("codex", ".codex/config.toml", '[projects."ROOT"]\ntrust_level = "trusted"', False),
    ],
)
def test_trust(repo, home, name, file, content, trusted):
    agent = init(repo, name)
    repo.write({f"../home/{file}": content.replace("ROOT", str(repo.root))})
    causes = [obstacle.cause for obstacle in obstacles(agent, repo.root, home, repo.root)]
    assert causes == ([] if trusted else ["they are not trusted yet"])


def test_an_agent_whose_hooks_never_ran_is_reported(repo, home):
    repo.commit({"feature_list.json": [feature("a")]})
    shell = {**home, "CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
    assert report_absent_hooks(repo.root, shell) is None
    agent = init(repo, "claude")
    assert report_absent_hooks(repo.root, home) is None
    assert "top folder" in repo.enforcer("next", env=shell).stderr
    assert "Claude Code ran without Enforcer's hooks" in repo.enforcer("status").stdout
    repo.commit()
    repo.git("worktree", "add", "-q", "../beside")
    note_call(repo.root, agent, "s1")
    assert report_absent_hooks(repo.root.parent / "beside", shell) is None
