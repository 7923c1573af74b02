"""Outside programs that some tests need."""

import os
import shutil
import subprocess

import pytest


def require_tool(name, install_hint):
    """The program's path. Without it the test skips, or fails where REQUIRE_TOOLS=1, as in CI.

    `name` may be a tuple of the names that the program goes by.
    """
    names = (name,) if isinstance(name, str) else name
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    return unavailable(f"{names[0]} is not on PATH. Install it: {install_hint}")


def unavailable(reason):
    if os.environ.get("REQUIRE_TOOLS") == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def require_namespace(kind):
    """The start of a command that runs the rest in a new namespace: "n" for the network, "m" for mounts."""
    program = require_tool("unshare", "sudo apt-get install util-linux")
    command = [program, f"-{kind}" if os.geteuid() == 0 else f"-r{kind}"]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        unavailable(f"this machine does not allow `unshare {command[1]}`")
    return command


def require_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    return require_tool(names, "sudo apt-get install chromium")
