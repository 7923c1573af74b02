"""Hooks through the pre-commit framework, through prek, which reads the same entries, and through Lefthook."""

import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.paths import GIT_HOOKS, LEFTHOOK_CONFIGS, LEFTHOOK_SCRIPT, PRE_COMMIT_CONFIG, PREK_CONFIG
from enforcer.integrations.init import git_hooks
from enforcer.integrations.init.additions import add, is_blank, put, take_out
from enforcer.integrations.init.git_hooks import framework_of
from enforcer.integrations.init.plan import SetupPlan, unreadable
from enforcer.integrations.init.source import Source
from enforcer.rules.policy.guards import items, spelled, table
from enforcer.rules.policy.hook_managers import PUBLISHED_HOOKS, framework_config, script_path, stage_names

_TYPES, _STAGES = "default_install_hook_types", "default_stages"


def has_framework_config(plan: SetupPlan) -> bool:
    return plan.inside(PRE_COMMIT_CONFIG).exists() or plan.inside(PREK_CONFIG).exists()


def _framework_in_use(plan: SetupPlan, folder: Path) -> str:
    """One program's hook cannot run the other's, so the one that is installed here stays."""
    installed = {framework_of(folder / (hook + ending)) for hook in GIT_HOOKS for ending in ("", ".legacy")}
    if "prek" in installed or (plan.inside(PREK_CONFIG).exists() and "pre-commit" not in installed):
        return "prek"
    is_usable = "pre-commit" in installed or shutil.which("pre-commit") or not shutil.which("prek")
    return "pre-commit" if is_usable else "prek"


def plan_framework(plan: SetupPlan, source: Source | None) -> list[str] | None:
    """Returns the command that is to install the hooks. Plain hooks stand in for those that it does not."""
    folder = git_hooks.own_hooks_folder(plan)
    name = _framework_in_use(plan, folder)
    path = PREK_CONFIG if name == "prek" and plan.inside(PREK_CONFIG).exists() else PRE_COMMIT_CONFIG
    old = plan.read(path)
    try:
        text = _with_entry(path, old.text, source)
    except DocumentError as error:
        raise unreadable(path, str(error)) from error
    plan.write(path, text)
    if text != old.text and source is None:
        plan.notes.append(f"The {name} entry runs the `enforcer` on PATH, so everyone must install it.")
    program = shutil.which(name)
    # pre-commit refuses to install where core.hooksPath is set.
    can_install = program and not plan.repository.ask("config", "core.hooksPath")
    types = _hook_types(framework_config(path, text)) if can_install else []
    managed = [hook for hook in GIT_HOOKS if hook in types or framework_of(folder / hook)]
    for hook in managed:
        _make_way(plan, folder / hook, name if can_install else None)
    if plain := [hook for hook in GIT_HOOKS if hook not in managed]:
        git_hooks.plan_git_hooks(plan, plain)
        if can_install and text != old.text:
            plan.notes.append(
                f"Enforcer has plain hooks for {' and '.join(plain)}, where {name} would start to run your "
                "other hooks too. Each clone gets them from `enforcer init`."
            )
    if program and can_install and managed:
        return [program, "install", *(f"--hook-type={hook}" for hook in managed)]
    return None


def _make_way(plan: SetupPlan, file: Path, installer: str | None) -> None:
    """A framework runs the hook that it moves aside. That must be neither Enforcer's nor the other framework's."""
    legacy = file.with_suffix(".legacy")
    for each in (file, legacy):
        if installer and framework_of(each) not in ((None, installer) if each == file else (None,)):
            plan.removals.append(each)
        else:
            git_hooks.plan_script_removal(plan, each)


def install_framework_hooks(plan: SetupPlan, command: list[str]) -> str:
    """Returns what was run."""
    shown = f"{Path(command[0]).stem} install"
    result = subprocess.run(
        command, cwd=plan.repository.root, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        raise EnforcerError(
            f"`{shown}` failed: {' '.join((result.stdout + result.stderr).split())}",
            "Put that right and run this again, or pass --no-pre-commit for plain git hooks.",
        )
    return shown


def _with_entry(path: str, text: str, source: Source | None) -> str:
    """The configuration with Enforcer's hooks added. No line that is there changes."""
    if is_blank(text) and path != PREK_CONFIG:
        text += ("\n" if text.strip() else "") + "repos: []\n"
    config = framework_config(path, text)
    repos = items(config.get("repos"))
    present = [table(hook).get("id") for repo in repos for hook in items(table(repo).get("hooks"))]
    missing = [name for name in PUBLISHED_HOOKS if name not in present]
    if not missing:
        return text
    text = add(path, text, ("repos",), [_entry(missing, source)])
    types = _hook_types(config)
    # Neither may the user's hooks start to run at a new stage, nor may `default_stages` stop them at one.
    lacking = [hook for hook in GIT_HOOKS if hook not in types and not _others_at(hook, config)]
    if not lacking:
        return text
    return add(path, text, (_TYPES,), lacking if _TYPES in config else [*types, *lacking])


def _hook_types(config: dict[str, Any]) -> list[str]:
    return stage_names(config.get(_TYPES, ["pre-commit"]))


def _others_at(stage: str, config: dict[str, Any], by_default: bool = True) -> bool:
    """Whether a hook of the user's may run there. One that names no stage runs at all."""
    default = (config.get(_STAGES) or [stage]) if by_default else []
    hooks = (table(hook) for repo in items(config.get("repos")) for hook in items(table(repo).get("hooks")))
    others = (hook for hook in hooks if str(hook.get("id")) not in PUBLISHED_HOOKS)
    return any(stage in stage_names(hook.get("stages") or default) for hook in others)


def plan_framework_removal(plan: SetupPlan) -> None:
    for path in (PRE_COMMIT_CONFIG, PREK_CONFIG):
        if "enforcer" in plan.read(path).text:
            _plan_entry_removal(plan, path)


def _plan_entry_removal(plan: SetupPlan, path: str) -> None:
    old, before = plan.read(path).text, plan.before_enforcer(path)
    try:
        if (text := _without_entry(path, old)) == old:
            return
        earlier = {} if not before or is_blank(before) else framework_config(path, before)
        text, dropped = _without_defaults(path, text, earlier)
        is_empty = text.split() == ["repos:", "[]"]
    except DocumentError as error:
        raise unreadable(path, str(error)) from error
    plan.write_or_remove(path, text, is_empty)
    # Without its file, pre-commit's hook would refuse every commit.
    for hook in GIT_HOOKS if is_empty and before is None else dropped:
        file = git_hooks.hooks_folder(plan) / hook
        legacy = file.with_suffix(".legacy")
        if framework_of(file) and legacy.exists() and legacy not in plan.removals:
            plan.returns[legacy] = file
        elif framework_of(file):
            plan.removals.append(file)


def _without_entry(path: str, text: str) -> str:
    repos = items(framework_config(path, text).get("repos"))
    for outer, repo in reversed(list(enumerate(repos))):
        hooks = items(table(repo).get("hooks"))
        ours = [inner for inner, hook in enumerate(hooks) if str(table(hook).get("id")) in PUBLISHED_HOOKS]
        if len(ours) < len(hooks) or not ours:
            for inner in reversed(ours):
                text = take_out(path, text, ("repos", outer, "hooks", inner))
        elif path == PREK_CONFIG or len(items(framework_config(path, text)["repos"])) > 1:
            text = take_out(path, text, ("repos", outer))
        elif span := parse(path, text).span(("repos",)):
            text = f"{text[: span.start]}repos: []{text[span.end :]}"
    return text


def _without_defaults(path: str, text: str, earlier: dict[str, Any]) -> tuple[str, list[str]]:
    """Also returns the hook types that went. One that a hook of the user's has come to name stays."""
    config = framework_config(path, text)
    types = _hook_types(config)
    added = [hook for hook in GIT_HOOKS if hook in types and hook not in _hook_types(earlier)]
    dropped = [hook for hook in added if not _others_at(hook, config, by_default=False)]
    if dropped and _TYPES not in earlier and set(types) == {"pre-commit", *dropped}:
        text = take_out(path, text, (_TYPES,))
    else:
        for position in sorted(map(types.index, dropped), reverse=True):
            text = take_out(path, text, (_TYPES, position))
    return text, dropped


def _entry(names: list[str], source: Source | None) -> dict[str, Any]:
    if source:
        return {"repo": source.url, "rev": source.revision, "hooks": [{"id": name} for name in names]}
    local = {"language": "system", "always_run": True, "pass_filenames": False}
    return {
        "repo": "local",
        "hooks": [{"id": name, "name": name, **PUBLISHED_HOOKS[name], **local} for name in names],
    }


def lefthook_file(plan: SetupPlan) -> str | None:
    return next((path for path in LEFTHOOK_CONFIGS if plan.inside(path).is_file()), None)


def is_lefthooks(file: Path) -> bool:
    """Whether Lefthook wrote this hook."""
    return b"call_lefthook" in git_hooks.content_of(file)


def plan_lefthook(plan: SetupPlan, path: str) -> None:
    """Registers Enforcer with Lefthook, which writes over the hooks folder at every install.

    It is a script there, since Lefthook skips commands when a push only deletes files or is of another branch.
    """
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


def plan_lefthook_removal(plan: SetupPlan) -> None:
    if (path := lefthook_file(plan)) is None:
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


def _script_settings(hook: str) -> dict[str, object]:
    return {"runner": "sh", "use_stdin": True} if hook == "pre-push" else {"runner": "sh"}


def _toml_table(hook: str, newline: str) -> str:
    """It is appended and removed as text: tomlkit would take a comment that follows it as part of it."""
    text = tomlkit.dumps({hook: {"scripts": {LEFTHOOK_SCRIPT: _script_settings(hook)}}})
    return f"\n{text}".replace("\n", newline)


def _with_script(path: str, text: str, hook: str, newline: str) -> str:
    if path.endswith(".toml"):
        text += _toml_table(hook, newline)
        _data(path, text)
        return text
    try:
        return put(path, text, (hook, "scripts", LEFTHOOK_SCRIPT), _script_settings(hook))
    except DocumentError as error:
        raise unreadable(path, str(error)) from error
