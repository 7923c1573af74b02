"""The scenario of test_act.py. It runs only inside `unshare -n`, because act's defaults reach outward."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from enforcer.integrations.github.workflows import CHECK_WORKFLOW, workflow_files
from tests.support.github.api import TOKEN
from tests.support.github.hub import Hub
from tests.support.github.lists import features, proven
from tests.support.github.openapi import TOOLS

REFERENCE = "OWNER/enforcer@v1"
PASSED_ON = ("GITHUB_REPOSITORY", "GITHUB_SERVER_URL", "GITHUB_API_URL", "GITHUB_GRAPHQL_URL")
# act's stand-in for actions/checkout leaves .git out. A workflow may well set PYTHONPATH for its own tests.
COPY_STEP = """- run: cp -a "$ROOT/." . && echo "PYTHONPATH=$PWD" >> "$GITHUB_ENV"\n"""
CHECK = {"verify": {"run": "test -f login.txt"}}


def workflow():
    generated = workflow_files(REFERENCE)[CHECK_WORKFLOW]
    return {CHECK_WORKFLOW: re.sub(r"- uses: actions/checkout@.*\n.*\n.*\n", COPY_STEP, generated)}


def copy_action(folder):
    shutil.copytree(
        TOOLS.parent / "enforcer", folder / "enforcer", ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.copytree(TOOLS.parent / "schemas", folder / "schemas")
    for name in ("action.yml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(TOOLS.parent / name, folder)


def run_workflow(act, hub):
    event = hub.pull_event(action="synchronize")
    workspace = hub.checkout(event)
    variables = hub.variables(event, workspace)
    home = workspace.root.parent / "home"
    home.mkdir()
    passed = {name: variables[name] for name in PASSED_ON}
    passed |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": TOOLS / "wheels", "ROOT": workspace.root}
    command = [
        *(act, "pull_request", "-W", CHECK_WORKFLOW, "-e", variables["GITHUB_EVENT_PATH"]),
        *(
            "-P",
            "ubuntu-latest=-self-hosted",
            "--container-daemon-socket",
            "-",
            "-s",
            f"GITHUB_TOKEN={TOKEN}",
        ),
        *("--action-offline-mode", "--no-cache-server"),
        *("--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"),
        *("--local-repository", f"{REFERENCE}={hub.folder / 'action'}"),
        *(f"--env={name}={value}" for name, value in passed.items()),
    ]
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "ACT_DISABLE_VERSION_CHECK": "1"}
    result = subprocess.run(
        command, cwd=workspace.root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    log = result.stdout + result.stderr
    print(log)
    return result.returncode, log


def main(act, folder):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "act must run inside `unshare -n`"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    copy_action(folder / "action")
    hub = Hub(folder)
    hub.remote_url = f"{hub.github.url}/owner/project.git"
    hub.push(features(login=CHECK) | workflow())
    imported = folder / "imported"
    trap = f"open({str(imported)!r}, 'w')\n"
    modules = {f"{name}/__init__.py": trap for name in ("enforcer", "click", "pip", "venv", "sitecustomize")}
    hub.open_pull(features(login=CHECK, search={"steps": ["Open search"]}) | modules)

    code, log = run_workflow(act, hub)
    (comment,) = hub.github.comments
    assert code == 1 and "::error file=feature_list.json" in log and "verdict=fail" in log
    assert "❌" in comment["body"] and "criterion-weakened" in comment["body"]
    assert "replays the checks did not pass" not in comment["body"]
    assert len(hub.github.review_comments) == 1

    hub.push(proven() | features(login=CHECK | {"passes": True}) | {"login.txt": "done"})
    code, log = run_workflow(act, hub)
    assert code == 0 and "verdict=pass" in log and "discriminating" in log
    assert hub.github.comments == [comment] and "✅" in comment["body"]
    assert "The replay job passed" in comment["body"]
    assert hub.github.review_comments == []

    assert not imported.exists(), "the Action imported code from the checked repository"
    assert hub.github.validated and hub.github.violations == [], hub.github.violations


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
