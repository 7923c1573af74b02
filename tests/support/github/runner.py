"""Workflows under act, byte for byte. Only inside `unshare -n`, because act's defaults reach outward.

With no network, GitHub's own actions are stand-ins: they copy the checkout in, keep the cache in a folder,
and leave Node and Python as this machine has them.
"""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import yaml

from enforcer.core.paths import VENDOR_FOLDER, WORKFLOW_FOLDER
from tests.support.github.api import TOKEN
from tests.support.github.openapi import TOOLS
from tests.support.repo import Repo

_PASSED_ON = ("GITHUB_REPOSITORY", "GITHUB_SERVER_URL", "GITHUB_API_URL", "GITHUB_GRAPHQL_URL")
_CACHED = '"$CACHE/${{ inputs.key }}"'
_PATH = '"${{ inputs.path }}"'
_HIT = 'echo hit=true >> "$GITHUB_OUTPUT"'
_STAND_INS = {
    # A workflow may well set PYTHONPATH for its own tests.
    "checkout": 'cp -a "$ROOT/." . && git fetch -q --depth="${{ inputs.fetch-depth }}" "$ORIGIN" "$COMMIT"'
    ' && if [ -d sitecustomize ]; then echo "PYTHONPATH=$PWD" >> "$GITHUB_ENV"; fi',
    "setup-node": "node --version",
    "setup-python": "python3 --version",
    "cache/restore": f"if [ -d {_CACHED} ]; then mkdir -p {_PATH} && cp {_CACHED}/* {_PATH} && {_HIT}; fi",
    "cache/save": f"cp -r {_PATH} {_CACHED}",
}


def _composite(script):
    return {
        "name": "Stand-in",
        "description": "Stand-in",
        "inputs": {"path": {"default": ""}, "key": {"default": ""}, "fetch-depth": {"default": "1"}},
        "outputs": {"cache-hit": {"value": "${{ steps.only.outputs.hit }}"}},
        "runs": {"using": "composite", "steps": [{"id": "only", "shell": "bash", "run": script}]},
    }


class Runner:
    def __init__(self, act, hub):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "act must run inside `unshare -n`"
        self._act, self._hub = act, hub
        self._actions = hub.folder / "actions"
        self.cache = hub.folder / "cache"
        self.cache.mkdir()
        # The package index of the jobs.
        self.wheels = [TOOLS / "wheels"]
        # More for the machine to have.
        self.programs, self.variables = hub.folder / "programs", {}
        Repo(self._actions).write(
            {f"{name}/action.yml": _composite(text) for name, text in _STAND_INS.items()}
        )

    @property
    def environment(self):
        """That of a machine which has Python and Node, and nothing of this project's."""
        own = str(Path(sys.executable).parent)
        others = [folder for folder in os.environ["PATH"].split(os.pathsep) if folder != own]
        return {
            "PATH": os.pathsep.join([str(self.programs), str(Path(sys.base_prefix) / "bin"), *others]),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": " ".join(map(str, self.wheels)),
            "npm_config_offline": "true",
            **self.variables,
        }

    def run_followers(self, path, event):
        """Runs the default branch's workflows that the end of this one starts."""
        origin = self._hub.origin
        name = yaml.safe_load(origin.git("show", f"{event.sha}:{path}"))["name"]
        ended = self._hub.run_event(event, path=path)
        for other in origin.git("ls-tree", "--name-only", "main", WORKFLOW_FOLDER).split():
            # YAML 1.1 reads the key `on` as True.
            on = yaml.safe_load(origin.git("show", f"main:{other}"))[True]
            if name in on.get("workflow_run", {}).get("workflows", ()):
                yield self.run(other, ended)

    def run(self, path, event):
        """The exit code and the log. GitHub reads the workflow from the commit that it checks out."""
        workspace = self._hub.checkout(event)
        variables = self._hub.variables(event, workspace)
        home = workspace.root.parent / "home"
        home.mkdir()
        passed = {name: variables[name] for name in _PASSED_ON} | {
            "ROOT": workspace.root,
            "ORIGIN": self._hub.origin.root.as_uri(),
            "COMMIT": event.sha,
            "CACHE": self.cache,
        }
        texts = (
            workspace.read(path)
            + self._hub.origin.run("git", "show", f"main:{VENDOR_FOLDER}action.yml").stdout
        )
        texts += workspace.read(f"{VENDOR_FOLDER}action.yml")
        used = set(re.findall(r"uses: actions/([\w-]+)\S*@(\w+)", texts))
        command = [
            *(self._act, event.name, "-W", path, "-e", variables["GITHUB_EVENT_PATH"]),
            *("-P", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
            *(
                "-s",
                f"GITHUB_TOKEN={TOKEN}",
                "--action-offline-mode",
                "--no-cache-server",
                "--no-skip-checkout",
            ),
            *("--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"),
            *(f"--local-repository=actions/{name}@{commit}={self._actions / name}" for name, commit in used),
            *(f"--env={name}={value}" for name, value in passed.items()),
        ]
        environment = self.environment | {"HOME": str(home), "ACT_DISABLE_VERSION_CHECK": "1"}
        result = subprocess.run(
            command,
            cwd=workspace.root,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        log = result.stdout + result.stderr
        print(log)
        return result.returncode, log
