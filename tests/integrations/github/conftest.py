import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from enforcer.cli.main import run as run_command_line
from tests.support.github.api import TOKEN
from tests.support.github.hub import Hub
from tests.support.github.lists import features
from tests.support.repo import rules


class Step(NamedTuple):
    code: int
    log: str
    outputs: dict
    summary: str

    @property
    def report(self):
        return json.loads(Path(self.outputs["json-report"]).read_text())

    @property
    def errors(self):
        return rules(self.report)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have slept."""
    slept = []
    monkeypatch.setattr("enforcer.integrations.github.client.sleep", slept.append)
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return slept


@pytest.fixture
def empty_hub(tmp_path):
    hub = Hub(tmp_path)
    yield hub
    hub.github.stop()
    assert hub.github.violations == []


@pytest.fixture
def hub(empty_hub):
    """Its main branch holds three open features."""
    empty_hub.push(features())
    return empty_hub


@pytest.fixture
def action(empty_hub, monkeypatch, capsys):
    """Runs `enforcer action` in this process, in a fresh depth-1 checkout of the event.

    Unless the arguments say otherwise, another job replays.
    """

    def run(*arguments, event=None, workspace=None, **variables):
        event = event or empty_hub.pull_event()
        workspace = workspace or empty_hub.checkout(event)
        variables = empty_hub.variables(event, workspace) | variables
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
            for name, value in variables.items():
                patch.setenv(name, value)
            patch.setenv("ENFORCER_DEBUG", "1")
            patch.chdir(workspace.root)
            patch.setattr(sys, "argv", ["enforcer", "action", "--replay=elsewhere", *arguments])
            run_command_line()
        log = "".join(capsys.readouterr())
        written, summary = (
            path.read_text(encoding="utf-8") if path.exists() else ""
            for path in (Path(variables["GITHUB_OUTPUT"]), Path(variables["GITHUB_STEP_SUMMARY"]))
        )
        assert TOKEN not in log + written + summary + str(empty_hub.github.comments)
        outputs = {
            name: value for name, _, value in re.findall(r"([\w-]+)<<(\w+)\n(.*?)\n\2\n", written, re.S)
        }
        return Step(stop.value.code, log, outputs, summary)

    return run
