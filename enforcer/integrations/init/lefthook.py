"""Hooks through Lefthook, which writes over the hooks folder at every install.

Enforcer is a script there, not a command: Lefthook skips commands when a push only deletes files, or is of
another branch.
"""

import tomllib
from pathlib import Path
from typing import Any

from enforcer.core.documents.parsing import parse
from enforcer.core.errors import DocumentError
from enforcer.core.paths import GIT_HOOKS, LEFTHOOK_CONFIGS, LEFTHOOK_SCRIPT
from enforcer.integrations.init import git_hooks
from enforcer.integrations.init.additions import is_blank, put, take_out
from enforcer.integrations.init.plan import Plan, unreadable
from enforcer.rules.policy.documents import spelled, table
from enforcer.rules.policy.lefthook import script_path


def config_of(plan: Plan) -> str | None:
    return next((path for path in LEFTHOOK_CONFIGS if plan.inside(path).is_file()), None)


def is_lefthooks(file: Path) -> bool:
    return b"call_lefthook" in git_hooks.content_of(file)


def plan_lefthook(plan: Plan, path: str) -> None:
    folder = git_hooks.own_hooks_folder(plan)
    text = plan.read(path).text
    for hook in GIT_HOOKS:
        config = _data(path, text)
        is_registered = LEFTHOOK_SCRIPT in table(table(config.get(hook)).get("scripts"))
        is_managed = is_lefthooks(folder / hook)
        # Once the hook is in its file, Lefthook would set a script of the user's own aside.
        is_users = not is_managed and hook not in config and git_hooks.holds_more(folder / hook)
        if is_registered or not (is_users or f"git-hook {hook}" in spelled(config.get(hook))):
            text = text if is_registered else _with_script(path, text, hook, plan.read(path).newline)
            git_hooks.plan_script(plan, plan.inside(script_path(config, hook)), hook)
        if is_managed:
            git_hooks.plan_script_removal(plan, folder / hook)
        else:
            git_hooks.plan_git_hooks(plan, (hook,))  # until Lefthook next installs its own
    plan.write(path, text)
    git_hooks.plan_program(plan)


def plan_lefthook_removal(plan: Plan) -> None:
    if (path := config_of(plan)) is None:
        return
    text = plan.read(path).text
    for hook in GIT_HOOKS:
        config = _data(path, text)
        git_hooks.plan_script_removal(plan, plan.inside(script_path(config, hook)))
        if LEFTHOOK_SCRIPT not in table(table(config.get(hook)).get("scripts")):
            continue
        if path.endswith(".toml"):
            text = text.replace(_toml_table(hook, plan.read(path).newline), "")
        else:
            text = take_out(path, text, (hook, "scripts", LEFTHOOK_SCRIPT))
    plan.write(path, text)


def _data(path: str, text: str) -> dict[str, Any]:
    if is_blank(text):
        return {}
    try:
        return table(tomllib.loads(text) if path.endswith(".toml") else parse(path, text).data)
    except (DocumentError, ValueError) as error:
        raise unreadable(path, str(error)) from error


def _toml_table(hook: str, newline: str) -> str:
    lines = ["", f'[{hook}.scripts."{LEFTHOOK_SCRIPT}"]', 'runner = "sh"']
    return newline.join([*lines, *(["use_stdin = true"] if hook == "pre-push" else []), ""])


def _with_script(path: str, text: str, hook: str, newline: str) -> str:
    if path.endswith(".toml"):
        text += _toml_table(hook, newline)
        _data(path, text)
        return text
    entry = {"runner": "sh", **({"use_stdin": True} if hook == "pre-push" else {})}
    try:
        return put(path, text, (hook, "scripts", LEFTHOOK_SCRIPT), entry)
    except DocumentError as error:
        raise unreadable(path, str(error)) from error
