"""What only a person can do: type at a terminal, and hold an SSH key."""

import os
import subprocess

import pytest

from tests.support.tools import require_tool


def ssh_key(folder, name="owner"):
    """The private key's path, and its line for .enforcer/allowed_signers."""
    key = folder / name
    keygen = require_tool("ssh-keygen", "sudo apt-get install openssh-client")
    subprocess.run([keygen, "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", key], check=True)
    return key, f"{name}@example.com {key.with_suffix('.pub').read_text()}"


def at_a_terminal(repo, *arguments, answer="y", env=None, on_screen=False):
    """With `on_screen` it prints to the terminal too, and must print less than a terminal buffers."""
    pty = pytest.importorskip("pty", reason="needs a POSIX terminal")
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, f"{answer}\n".encode())
        return subprocess.run(
            ["enforcer", *arguments],
            cwd=repo.root,
            env=os.environ | (env or {}),
            stdin=terminal,
            stdout=terminal if on_screen else subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            timeout=120,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
