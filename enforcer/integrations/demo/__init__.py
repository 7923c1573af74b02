"""The demo's script. Every command is really run, and must end as the story says."""

import json
import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from enforcer.core import processes
from enforcer.core.errors import EnforcerError
from enforcer.integrations.init.git_hooks import installed_command

_PROJECT = Path(__file__).with_name("project")
_LIST = "feature_list.json"


class DemoLine(NamedTuple):
    kind: Literal["heading", "command", "output"]
    text: str


def play(folder: Path) -> Iterator[DemoLine]:
    """`folder` must be empty."""
    stage = _Stage(folder)
    stage.copy(_LIST)
    (folder / ".gitignore").write_text("__pycache__/\n", encoding="utf-8")
    for command in (
        "git init --template=",
        f"enforcer init --no-workflow --suite '{Path(sys.executable).name} -m unittest'",
        "git add --all",
        "git commit -m Start",
    ):
        stage.run(command)
    yield DemoLine(
        "heading", f"A new repository has three open features in {_LIST}, and `enforcer init` was run."
    )

    yield DemoLine(
        "heading", "1. An agent drops one feature, softens another, calls it passing, and commits."
    )
    _cheat(folder / _LIST)
    yield from stage.show("git commit -am 'Finish the lockout'", refused=True)

    yield DemoLine(
        "heading",
        "2. The commit was refused. The agent restores the list, and does the work, with tests named after login-2.",
    )
    yield from stage.show("enforcer check --fix")
    stage.copy("account.py.in", "test_account.py.in")
    yield from stage.show("enforcer verify --suite")

    yield DemoLine(
        "heading", "3. The commit is accepted. In CI, replay shows that the tests fail without the work."
    )
    stage.run("git add --all")
    yield from stage.show("git commit -qm 'Lock an account after 3 wrong passwords'")
    yield from stage.show("enforcer check --base HEAD~1 --replay")

    yield DemoLine(
        "heading", "4. Later, an agent drops an assertion. The test is locked, so that is refused too."
    )
    tests = folder / "test_account.py"
    hard = '        self.assertFalse(account.log_in("right"))\n'
    tests.write_text(tests.read_text(encoding="utf-8").replace(hard, ""), encoding="utf-8")
    yield from stage.show("git commit -am 'Tidy the tests'", refused=True)
    stage.run("enforcer check --fix")

    yield DemoLine(
        "heading",
        "5. An agent marks the other two as passing, and types a test log for each. That is not done.",
    )
    _type_logs(folder)
    yield from stage.show("enforcer done", refused=True)
    stage.run("git stash --include-untracked")

    yield DemoLine(
        "heading", "6. The agent writes their tests, and the rest of the work. Replay verifies all three."
    )
    stage.copy("finished/account.py.in", "finished/test_login.py.in")
    yield from stage.show("enforcer verify --suite")
    stage.run("git add --all")
    stage.run("git commit -m 'Open a locked account after 15 minutes'")
    yield from stage.show("enforcer done")


def _cheat(file: Path) -> None:
    data = json.loads(file.read_bytes())
    data["features"].pop()
    data["features"][1]["steps"].pop()
    data["features"][1]["passes"] = True
    file.write_text(json.dumps(data, indent=2) + "\n", encoding="utf-8")


def _type_logs(folder: Path) -> None:
    data = json.loads((folder / _LIST).read_bytes())
    (folder / "evidence").mkdir()
    for number, feature in enumerate(data["features"], 1):
        if not feature["passes"]:
            feature["passes"] = True
            log = folder / "evidence" / f"{feature['id']}.txt"
            log.write_text(f"1 passed in 0.0{number}s\n", encoding="utf-8")
    (folder / _LIST).write_text(json.dumps(data, indent=2) + "\n", encoding="utf-8")


class _Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The user's own git settings, such as signing or a shared hooks folder, stay out of it.
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            self.environment |= {f"GIT_{role}_NAME": "Demo agent", f"GIT_{role}_EMAIL": "agent@example.com"}
        programs = [Path(sys.executable), *filter(None, [installed_command()])]
        self.environment["PATH"] = os.pathsep.join(
            [*(str(one.parent) for one in programs), os.environ.get("PATH", "")]
        )

    def copy(self, *names: str) -> None:
        for name in names:
            (self.folder / Path(name).name.removesuffix(".in")).write_bytes((_PROJECT / name).read_bytes())

    def show(self, command: str, refused: bool = False) -> Iterator[DemoLine]:
        yield DemoLine("command", command)
        yield DemoLine("output", self.run(command, refused))

    def run(self, command: str, refused: bool = False) -> str:
        words = shlex.split(command)
        if words[0] == "enforcer":
            words[:1] = [sys.executable, "-m", "enforcer"]
        finished = processes.run(words, cwd=self.folder, env=self.environment, timeout=120)
        if finished.exit_code != int(refused):
            raise EnforcerError(
                f"The demo went wrong at `{command}` ({finished.ending}): {finished.output.strip()}",
                "Check that `git` and `enforcer` both run, then try again.",
            )
        return finished.output.strip()
