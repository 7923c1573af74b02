"""What only a person can do: type at a terminal, and hold an SSH key."""

import os
import subprocess

import pytest


def ssh_key(folder, name="owner"):
    """The private key's path, and its line for .enforcer/allowed_signers."""
    key = folder / name
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", key], check=True)
    return key, f"{name}@example.com {key.with_suffix('.pub').read_text()}"


def at_a_terminal(repo, *arguments, answer="y"):
    pty = pytest.importorskip("pty", reason="needs a POSIX terminal")
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, f"{answer}\n".encode())
        return subprocess.run(
            ["enforcer", *arguments],
            cwd=repo.root,
            stdin=terminal,
            capture_output=True,
            text=True,
            timeout=120,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
