from pathlib import Path

import pytest

from enforcer.core.agents import AGENTS
from enforcer.integrations.agents.events import read_event


def event(name, **payload):
    return read_event(AGENTS["cursor"], {"hook_event_name": name, **payload})


@pytest.mark.parametrize(
    ("root", "folder"), [("/c:/shop", "c:/shop"), ("/D%3A/shop", "D:/shop"), ("/c/shop", "/c/shop")]
)
def test_a_root_is_the_path_of_a_uri(root, folder):
    assert event("stop", workspace_roots=[root]).folder == folder


@pytest.mark.parametrize(("given", "folder"), [("/other", "/other"), ("api", "/shop/api"), ("", "/shop")])
def test_a_command_runs_in_its_working_directory(given, folder):
    arguments = {"command": "git commit", "working_directory": given}
    assert Path(event("preToolUse", cwd="/shop", tool_name="Shell", tool_input=arguments).folder) == Path(
        folder
    )
