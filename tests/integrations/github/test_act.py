"""The generated workflows and the vendored Action under act, with no network but the fake GitHub."""

import os
import subprocess
import sys

import pytest

from tests.support.github.openapi import DESCRIPTION, TOOLS
from tests.support.github.tools import require_file, require_program
from tests.support.tools import require_chromium, require_tool, unavailable

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("project", ["node", "python"])
def test_from_init_to_a_green_first_pull_request(tmp_path, project):
    require_tool("npm", "sudo apt-get install npm")
    act = require_program("act")
    require_file(TOOLS / "wheels")
    require_file(DESCRIPTION)
    require_chromium()
    if not (TOOLS / "runners/node_modules/playwright").exists():
        unavailable("Playwright Test is not in .tools: run .ci/runner-tools")
    require_tool("ip", "sudo apt-get install iproute2")
    isolate = [
        require_tool("unshare", "sudo apt-get install util-linux"),
        "-n" if os.geteuid() == 0 else "-rn",
    ]
    if subprocess.run([*isolate, "true"], capture_output=True).returncode:
        unavailable("this machine gives no network namespace, and act must not run outside one")
    scenario = [sys.executable, "-m", "tests.support.github.under_act", project, act, tmp_path]
    result = subprocess.run(
        [*isolate, *scenario], cwd=TOOLS.parent, capture_output=True, text=True, timeout=1500
    )
    assert result.returncode == 0, result.stdout + result.stderr
