"""Outside programs that some tests need."""

import os
import shutil

import pytest


def require_tool(name, install_hint):
    """The program's path. Without it the test skips, or fails where REQUIRE_TOOLS=1, as in CI.

    `name` may be a tuple of the names that the program goes by.
    """
    names = (name,) if isinstance(name, str) else name
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    message = f"{names[0]} is not on PATH. Install it: {install_hint}"
    if os.environ.get("REQUIRE_TOOLS") == "1":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def require_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    return require_tool(names, "sudo apt-get install chromium")
