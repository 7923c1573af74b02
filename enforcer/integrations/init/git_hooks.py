"""Plain git hooks: a marked block at the top of each script, with whatever was there left to run after it."""

import os
import re
import sysconfig
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import GIT_HOOKS
from enforcer.core.patterns import regex
from enforcer.integrations.init.plan import Plan

_START, _END = "# >>> enforcer >>>", "# <<< enforcer <<<"
_BLOCK = regex(f"{_START}(?:(?!{_START}).)*?{_END}\r?\n?".encode(), re.DOTALL)
_SHELL = regex(rb"#!.*[/ ](ba|da|z|k)?sh\b")
_KEPT = ".before-enforcer"

# Editors start git with a bare PATH. The path stays out of the script, which may be committed.
_FIND = 'enforcer=$(git config enforcer.path) && [ -x "$enforcer" ] || enforcer=enforcer\n'
_COMMIT = '"$enforcer" git-hook {hook} || exit $?\n'
_PUSH = """\
enforcer_refs=$(cat)
printf '%s\\n' "$enforcer_refs" | "$enforcer" git-hook {hook} "$@" || exit $?
# Hand the list of refs on to the rest of this script.
[ -z "$enforcer_refs" ] || exec <<END_OF_REFS
$enforcer_refs
END_OF_REFS
"""


def hooks_folder(plan: Plan) -> Path:
    repository = plan.repository
    return Path(os.path.normpath(repository.root / str(repository.ask("rev-parse", "--git-path", "hooks"))))


def plan_git_hooks(plan: Plan) -> None:
    repository = plan.repository
    folder = hooks_folder(plan)
    scope, _, setting = (repository.ask("config", "--show-scope", "core.hooksPath") or "").partition("\t")
    shared = scope in ("global", "system") and not folder.is_relative_to(repository.root)
    if shared or (folder.exists() and not folder.is_dir()):
        raise EnforcerError(
            f"core.hooksPath is {setting}, which is not a folder of this repository's own.",
            "Give this repository its own (`git config core.hooksPath .githooks`), or pass --no-git-hooks.",
        )
    # Husky rewrites its `_` folder at every install, and takes over from .git/hooks once it is installed.
    folders = [folder.parent if folder.name == "_" else folder]
    if not setting and (repository.root / ".husky").is_dir():
        folders.append(plan.inside(".husky"))
    for each in folders:
        for hook in GIT_HOOKS:
            _plan_script(plan, each / hook)
    if command := installed_command():
        plan.git_settings["enforcer.path"] = command.as_posix()


def plan_removal(plan: Plan) -> None:
    """Removes Enforcer's plain hooks, which pre-commit would otherwise run as well as its own."""
    for hook in GIT_HOOKS:
        file = hooks_folder(plan) / hook
        if file.is_file() and _BLOCK.search(content := file.read_bytes()):
            plan.writes[file] = _BLOCK.sub(b"", content)


def installed_command() -> Path | None:
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    name = "enforcer.exe" if os.name == "nt" else "enforcer"
    commands = (Path(sysconfig.get_path("scripts", scheme)) / name for scheme in schemes)
    return next((command for command in commands if command.is_file()), None)


def _plan_script(plan: Plan, file: Path) -> None:
    body = (_PUSH if file.name == "pre-push" else _COMMIT).format(hook=file.name)
    block = f"{_START}\n{_FIND}{body}{_END}\n".encode()
    old = file.read_bytes() if file.is_file() else b""
    if _BLOCK.search(old):
        new = _BLOCK.sub(lambda _: block, old)
    elif not os.path.lexists(file):
        new = b"#!/bin/sh\n" + block
    elif _is_live_shell_script(file, old):
        # Older husky scripts must load their library first: it starts the script again.
        opening = re.match(rb"(#!.*(\n|\Z))?(\s*\. .*husky\.sh.*\n)?", old)
        head = opening[0] if opening else b""
        new = (head.removesuffix(b"\n") + b"\n" if head else b"") + block + old[len(head) :]
    else:
        new = b"#!/bin/sh\n" + block + _step_aside(plan, file)
    if new != old:
        plan.writes[file] = new
    if new != old or not os.access(file, os.X_OK):
        plan.executables.append(file)


def _is_live_shell_script(file: Path, content: bytes) -> bool:
    if file.is_symlink() or b"\0" in content or (content.startswith(b"#!") and not _SHELL.match(content)):
        return False
    return file.parent.name == ".husky" or os.access(file, os.X_OK)


def _step_aside(plan: Plan, file: Path) -> bytes:
    kept = file.with_name(file.name + _KEPT)
    if os.path.lexists(kept):
        raise EnforcerError(
            f"Both {plan.shown(file)} and {kept.name} exist, and Enforcer can keep only one.",
            "Merge the two or remove one, then run this again.",
        )
    plan.moves[file] = kept
    return f'[ ! -x "$0{_KEPT}" ] || exec "$0{_KEPT}" "$@"\n'.encode()
