"""Hooks through the pre-commit framework. Its file gains lines, and none of them changes."""

import re
import shutil
import subprocess
from typing import Any

from enforcer.core.documents.parsing import parse
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.paths import GIT_HOOKS, PRE_COMMIT_CONFIG
from enforcer.integrations.init.additions import add
from enforcer.integrations.init.git_hooks import plan_git_hooks, plan_removal
from enforcer.integrations.init.plan import Plan, unreadable
from enforcer.integrations.init.source import Source
from enforcer.rules.policy.documents import items, table
from enforcer.rules.policy.framework import PUBLISHED_HOOKS


def plan_framework(plan: Plan, source: Source | None) -> str | None:
    """Returns the `pre-commit` program that is to install the hooks. Without one, plain hooks stand in."""
    old = plan.read(PRE_COMMIT_CONFIG)
    try:
        text = _with_entry(old.text, source)
    except DocumentError as error:
        raise unreadable(PRE_COMMIT_CONFIG, str(error)) from error
    plan.write(PRE_COMMIT_CONFIG, text)
    if text != old.text and source is None:
        plan.notes.append("The pre-commit entry runs the `enforcer` on PATH, so everyone must install it.")
    program = shutil.which("pre-commit")
    # pre-commit refuses to install where core.hooksPath is set.
    if program and not plan.repository.ask("config", "core.hooksPath"):
        plan_removal(plan)
        return program
    plan_git_hooks(plan)
    return None


def install_framework_hooks(plan: Plan, program: str) -> None:
    command = [program, "install", *(f"--hook-type={hook}" for hook in GIT_HOOKS)]
    result = subprocess.run(
        command, cwd=plan.repository.root, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        raise EnforcerError(
            f"`pre-commit install` failed: {' '.join((result.stdout + result.stderr).split())}",
            "Put that right and run this again, or pass --no-pre-commit for plain git hooks.",
        )


def _with_entry(text: str, source: Source | None) -> str:
    if not re.search(r"(?m)^[^\S\n]*+[^#\s-]", text):
        text += ("\n" if text.strip() else "") + "repos: []\n"
    config = parse(PRE_COMMIT_CONFIG, text).data
    repos = items(table(config).get("repos"))
    present = [table(hook).get("id") for repo in repos for hook in items(table(repo).get("hooks"))]
    missing = [name for name in PUBLISHED_HOOKS if name not in present]
    if not missing:
        return text
    text = add(PRE_COMMIT_CONFIG, text, ("repos",), [_entry(missing, source)])
    if "default_install_hook_types" not in config:
        if repos and "default_stages" not in config:
            # Or every other hook would start to run at merges and pushes too.
            text = add(PRE_COMMIT_CONFIG, text, ("default_stages",), ["pre-commit", "manual"])
        return add(PRE_COMMIT_CONFIG, text, ("default_install_hook_types",), list(GIT_HOOKS))
    lacking = [hook for hook in GIT_HOOKS if hook not in items(config["default_install_hook_types"])]
    return add(PRE_COMMIT_CONFIG, text, ("default_install_hook_types",), lacking)


def _entry(names: list[str], source: Source | None) -> dict[str, Any]:
    if source:
        return {"repo": source.url, "rev": source.revision, "hooks": [{"id": name} for name in names]}
    local = {"language": "system", "always_run": True, "pass_filenames": False}
    return {
        "repo": "local",
        "hooks": [{"id": name, "name": name, **PUBLISHED_HOOKS[name], **local} for name in names],
    }
