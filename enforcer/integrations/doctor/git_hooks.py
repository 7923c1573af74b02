"""Following each git hook, through whichever manager has it, to a call of Enforcer."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from enforcer.core import processes
from enforcer.core.paths import GIT_HOOKS, PRE_COMMIT_CONFIG
from enforcer.core.text import listed
from enforcer.integrations.doctor.model import Clone, Line
from enforcer.integrations.init.framework import is_frameworks
from enforcer.integrations.init.git_hooks import content_of, has_block, hook_folders
from enforcer.integrations.init.lefthook import is_lefthooks
from enforcer.integrations.init.plan import Plan
from enforcer.rules.policy.documents import read_data, spelled, table
from enforcer.rules.policy.framework import framework_guards
from enforcer.rules.policy.lefthook import lefthook_config, lefthook_guards
from enforcer.rules.policy.scripts import hook_script_guards, script_guards

_SUBJECT, _INIT = "git hooks", "Run `enforcer init`."
# Of a script's ways round the call, those that are taken every time.
_CERTAIN = ("`exit", "its exit code is lost", "a failure only runs", "the script goes on")


class _Route(NamedTuple):
    """How a hook reaches Enforcer. With a remedy, why it does not."""

    text: str
    remedy: str = ""


def examine(clone: Clone) -> Iterator[Line]:
    if not _is_set_up(clone):
        yield Line(_SUBJECT, "off", "none calls Enforcer in this clone", _INIT)
        return
    folder = _folder(clone)
    hooks = defaultdict(list)
    for hook in GIT_HOOKS:
        hooks[folder if isinstance(folder, _Route) else _from_git(clone, folder, hook)].append(hook)
    for route, names in hooks.items():
        yield Line(
            _SUBJECT, "broken" if route.remedy else "ok", f"{listed(names)}: {route.text}", route.remedy
        )


def _is_set_up(clone: Clone) -> bool:
    folders = hook_folders(Plan(clone.repository))
    return (
        clone.repository.ask("config", "--local", "enforcer.path") is not None
        or any(
            b"enforcer" in content_of(folder / hook) and _calls(folder / hook)
            for folder in folders
            for hook in GIT_HOOKS
        )
        or any(any(read(clone.files)) for read in (framework_guards, lefthook_guards, hook_script_guards))
    )


def _calls(file: Path) -> list[frozenset[str]]:
    """For each call of Enforcer in the script, its ways out."""
    script = content_of(file).decode(errors="replace")
    return [
        guard.escapes for guard in script_guards("", script, "", ".husky" in file.parts or "sh -e" in script)
    ]


def _folder(clone: Clone) -> Path | _Route:
    """As this shell's git sees it. Enforcer's own calls of git leave the shell's variables out."""

    def git(*arguments: str) -> str:
        finished = processes.run(
            ["git", *arguments], cwd=clone.root, env=clone.environment, separate_errors=True
        )
        return finished.output.rstrip("\r\n")

    scope, _, setting = git("config", "--show-scope", "core.hooksPath").partition("\t")
    folder = Path(os.path.normpath(clone.root / git("rev-parse", "--git-path", "hooks")))
    if scope == "command" and not (setting and has_block(folder / "pre-commit")):
        remedy = "Use a shell without it, or unset GIT_CONFIG_COUNT and GIT_CONFIG_PARAMETERS."
        return _Route("this shell's environment overrides core.hooksPath", remedy)
    if scope and (not setting or (folder.exists() and not folder.is_dir())):
        remedy = f"Run `git config --{scope} --unset core.hooksPath`."
        return _Route(f"core.hooksPath is {setting or 'set to nothing'}, so git runs no hooks", remedy)
    return folder


def _from_git(clone: Clone, folder: Path, hook: str) -> _Route:
    file, shown = folder / hook, Plan(clone.repository).shown(folder)
    if not file.is_file():
        return _Route(f"not in {shown}", _INIT)
    if not os.access(file, os.X_OK):
        return _Route(f"not executable in {shown}", f"Run `chmod +x {shown}/pre-*`.")
    if content_of(file).partition(b"\n")[0].endswith(b"\r") and os.name != "nt":
        return _Route(f"has Windows line ends in {shown}", "Save it with LF line ends.")
    if _calls(file):
        return _from_script(clone, file, shown)
    if is_frameworks(file):
        return _from_framework(clone, file)
    if is_lefthooks(file):
        return _from_lefthook(clone, file)
    if folder.name == "_" and _calls(folder.parent / hook):
        return _switched_off(clone, "HUSKY", "0") or _from_script(
            clone, folder.parent / hook, "through Husky"
        )
    return _Route(f"no call of Enforcer in {shown}", _INIT)


def _from_script(clone: Clone, file: Path, how: str) -> _Route:
    ways_out = min(([way for way in ways if way.startswith(_CERTAIN)] for ways in _calls(file)), key=len)
    if ways_out:
        return _Route(
            min(ways_out),
            f"Put Enforcer's lines first in {Plan(clone.repository).shown(file)}, as they were.",
        )
    return _finding_enforcer(clone, how, has_block(file))


def _finding_enforcer(clone: Clone, how: str, knows_its_path: bool) -> _Route:
    path = clone.repository.ask("config", "enforcer.path") if knows_its_path else None
    if clone.which("enforcer") or (path and os.access(path, os.X_OK)):
        return _Route(how)
    return _Route("`enforcer` is not found", _INIT if knows_its_path else "Put `enforcer` on PATH.")


def _switched_off(clone: Clone, variable: str, *values: str) -> _Route | None:
    given = clone.environment.get(variable, "")
    if any(part.strip() in values for part in given.split(",")):
        return _Route(f"{variable}={given} is set in this shell", f"Run `unset {variable}`.")
    return None


def _from_framework(clone: Clone, file: Path) -> _Route:
    guards = [guard for guard in framework_guards(clone.files) if guard.duty.endswith(f" {file.name} stage")]
    if not guards:
        legacy = file.with_suffix(".legacy")
        is_kept = _calls(legacy) and os.access(legacy, os.X_OK)
        return (
            _from_script(clone, legacy, "through pre-commit")
            if is_kept
            else _Route(f"no entry in {PRE_COMMIT_CONFIG}", _INIT)
        )
    python = re.search(r"(?m)^INSTALL_PYTHON='?([^'\n]*)", content_of(file).decode(errors="replace"))
    if not clone.which("pre-commit") and not (python and os.access(python[1], os.X_OK)):
        return _Route("pre-commit is not installed any more", "Install it, and run `enforcer init`.")
    if skipped := _switched_off(clone, "SKIP", "enforcer-push" if file.name == "pre-push" else "enforcer"):
        return skipped
    if any(guard.source for guard in guards):
        return _Route("through pre-commit")  # which installs a copy of its own
    return _finding_enforcer(clone, "through pre-commit", knows_its_path=False)


def _from_lefthook(clone: Clone, file: Path) -> _Route:
    path = lefthook_config(clone.files)
    settings = table(table(read_data(clone.files, path) if path else None).get(file.name))
    is_scripted = any(guard.duty.endswith(f" {file.name}") for guard in lefthook_guards(clone.files))
    if not is_scripted and "enforcer " not in spelled(settings):
        return _Route("Lefthook's file has no entry for Enforcer", _INIT)
    if any(
        table(part).get("skip") is True
        for part in (settings, table(settings.get("scripts")).get("enforcer.sh"))
    ):
        return _Route(f"`skip: true` in {path}", "Take that line out.")
    return (
        _switched_off(clone, "LEFTHOOK", "0", "false")
        or _switched_off(clone, "LEFTHOOK_EXCLUDE", "enforcer.sh")
        or _finding_enforcer(clone, "through Lefthook", is_scripted)
    )
