"""What `.ci/github-tools` installs."""

import shutil

from tests.support.github.openapi import TOOLS
from tests.support.places import ROOT
from tests.support.tools import require_tool, unavailable

_HINT = "run .ci/github-tools"


def require_program(name):
    return require_tool((str(TOOLS / "conda" / "bin" / name), name), _HINT)


def require_file(path):
    if not path.exists():
        unavailable(f"{path.name} is not in .tools: {_HINT}")
    return path


def copy_enforcer(folder):
    """What a CI job gets when it fetches this repository."""
    for name in ("enforcer", "schemas", "requirements"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("action.yml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
