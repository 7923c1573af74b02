"""What only a person can do: type at a terminal, and hold an SSH key."""

import os
import select
import subprocess

import pytest

from enforcer.core.terminal import AGENT_VARIABLES
from tests.support.tools import require_tool


def ssh_key(folder, name="owner", passphrase=""):
    """The private key's path, and its line for .enforcer/allowed_signers."""
    key = folder / name
    keygen = require_tool("ssh-keygen", "sudo apt-get install openssh-client")
    subprocess.run([keygen, "-q", "-t", "ed25519", "-N", passphrase, "-C", name, "-f", key], check=True)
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


class Screen:
    """A command in a real pseudo-terminal, as its controlling terminal. Keys are typed when it asks for them."""

    def __init__(self, repo, *command, env=None):
        pty = pytest.importorskip("pty", reason="needs a POSIX terminal")
        self.text, self.keys, self._seen = "", 0, 0
        self._keyboard, terminal = pty.openpty()
        ours = {name: value for name, value in os.environ.items() if name not in (*AGENT_VARIABLES, "VISUAL")}
        self._process = subprocess.Popen(
            [str(part) for part in command],
            cwd=repo.root,
            env=ours | {"TERM": "dumb"} | (env or {}),
            preexec_fn=lambda: os.login_tty(terminal),
        )
        os.close(terminal)

    def _read(self):
        """False once the command has closed the terminal."""
        if not select.select([self._keyboard], [], [], 120)[0]:
            self._process.kill()
            pytest.fail(f"It waits for something else:\n{self.text}")
        try:
            chunk = os.read(self._keyboard, 65536)
        except OSError:
            chunk = b""
        self.text += chunk.decode(errors="replace").replace("\r", "")
        return bool(chunk)

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def answer(self, *prompts_and_keys):
        """Waits for each prompt, then types its keys. A line of text counts as one key."""
        for prompt, keys in zip(prompts_and_keys[::2], prompts_and_keys[1::2], strict=True):
            while (found := self.text.find(prompt, self._seen)) < 0:
                assert self._read(), f"It never said {prompt!r}:\n{self.text}"
            self._seen = found + len(prompt)
            self.type(keys)
            self.keys += bool(keys)
        return self

    def finish(self):
        while self._read():
            pass
        os.close(self._keyboard)
        assert "Traceback" not in self.text and "Enforcer crashed" not in self.text, self.text
        return self._process.wait()
