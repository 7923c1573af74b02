"""Running a command as a person would, at a terminal."""

import os
import subprocess

import pytest


def at_terminal(repo, *arguments, typed="y\n", env=None):
    """The exit code of `enforcer ARGUMENTS`, which must print less than a terminal buffers."""
    keyboard, terminal = pytest.importorskip("pty").openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal, "wb") as screen:
        keys.write(typed.encode())
        command, env = ["enforcer", *arguments], os.environ | (env or {})
        return subprocess.call(command, cwd=repo.root, env=env, stdin=screen, stdout=screen, timeout=120)
