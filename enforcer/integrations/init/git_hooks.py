"""Plain git hooks: a marked block at the top of each script, with whatever was there left to run after it."""

import os
import re
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import GIT_HOOKS
from enforcer.core.patterns import regex
from enforcer.integrations.init.plan import SetupPlan

_START, _END = "# >>> enforcer >>>", "# <<< enforcer <<<"
_BLOCK = regex(f"{_START}(?:(?!{_START}).)*?{_END}\r?\n?".encode(), re.DOTALL)
_SHELL = regex(rb"#!.*[/ ](ba|da|z|k)?sh\b")
_KEPT = ".before-enforcer"
_SHEBANG = b"#!/bin/sh\n"
_RUN_KEPT = f'[ ! -x "$0{_KEPT}" ] || exec "$0{_KEPT}" "$@"\n'.encode()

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


def hooks_folder(plan: SetupPlan) -> Path:
    repository = plan.repository
    return Path(os.path.normpath(repository.root / str(repository.ask("rev-parse", "--git-path", "hooks"))))


def own_hooks_folder(plan: SetupPlan) -> Path:
    """Raises where git's hooks are switched off, or shared with other repositories."""
    repository, folder = plan.repository, hooks_folder(plan)
    scope, _, setting = (repository.ask("config", "--show-scope", "core.hooksPath") or "").partition("\t")
    if scope and not setting.strip():
        raise EnforcerError(
            "core.hooksPath is set to nothing, so git runs no hooks here.",
            f"Unset it (`git config --{scope} --unset core.hooksPath`), or pass --no-git-hooks.",
        )
    shared = scope in ("global", "system") and not folder.is_relative_to(repository.root)
    if shared or (folder.exists() and not folder.is_dir()):
        raise EnforcerError(
            f"core.hooksPath is {setting}, which is not a folder of this repository's own.",
            "Give this repository its own (`git config core.hooksPath .githooks`), or pass --no-git-hooks.",
        )
    return folder


def plan_git_hooks(plan: SetupPlan, hooks: Sequence[str] = GIT_HOOKS) -> None:
    folder = own_hooks_folder(plan)
    # Husky rewrites its `_` folder at every install, and takes over from .git/hooks once it is installed.
    folders = [folder.parent if folder.name == "_" else folder]
    if not plan.repository.ask("config", "core.hooksPath") and (plan.repository.root / ".husky").is_dir():
        folders.append(plan.inside(".husky"))
    for hook in hooks:
        for each in folders:
            plan_script(plan, each / hook, hook)
        # Git does not copy `_` to a new worktree. Enforcer stands in there until Husky is installed.
        if folder.name == "_" and not holds_more(folder / hook):
            plan_script(plan, folder / hook, hook)
            if not (folder / ".gitignore").exists():
                plan.writes[folder / ".gitignore"] = b"*"
    plan_program(plan)


def plan_program(plan: SetupPlan) -> None:
    if command := installed_command():
        plan.git_settings["enforcer.path"] = command.as_posix()


def plan_git_hooks_removal(plan: SetupPlan) -> None:
    for folder in hook_folders(plan):
        for hook in GIT_HOOKS:
            # pre-commit and Lefthook rename a hook that is in their way.
            for ending in ("", ".legacy", ".old"):
                plan_script_removal(plan, folder / (hook + ending))
        ignore = folder / ".gitignore"
        if folder.name == "_" and set(folder.glob("*")).difference(plan.removals) == {ignore}:
            plan.removals.append(ignore)


def hook_folders(plan: SetupPlan) -> list[Path]:
    """Wherever `init` may have put a hook, whether or not git looks there now."""
    repository, folder = plan.repository, hooks_folder(plan)
    common = Path(os.path.normpath(repository.root / str(repository.ask("rev-parse", "--git-common-dir"))))
    folders = [
        folder,
        folder.parent if folder.name == "_" else folder,
        common / "hooks",
        repository.root / ".husky",
    ]
    return [
        each
        for each in dict.fromkeys(folders)
        if each.is_relative_to(repository.root) or each.is_relative_to(common)
    ]


def plan_script_removal(plan: SetupPlan, file: Path) -> None:
    if not has_block(file) or file.is_symlink():
        return
    rest = _BLOCK.sub(b"", content_of(file))
    kept = file.with_name(file.name.partition(".")[0] + _KEPT)
    if rest == _SHEBANG + _RUN_KEPT and os.path.lexists(kept):
        plan.returns[kept] = file
    elif not holds_more(file):
        plan.removals.append(file)
    else:
        plan.writes[file] = rest


def content_of(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def has_block(file: Path) -> bool:
    return bool(_BLOCK.search(content_of(file)))


def holds_more(file: Path) -> bool:
    """Whether it is anything but a hook that `init` made."""
    return _BLOCK.sub(b"", content_of(file)).split() not in ([], [_SHEBANG.strip()])


def installed_command() -> Path | None:
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    name = "enforcer.exe" if os.name == "nt" else "enforcer"
    commands = (Path(sysconfig.get_path("scripts", scheme)) / name for scheme in schemes)
    return next((command for command in commands if command.is_file()), None)


def plan_script(plan: SetupPlan, file: Path, hook: str) -> None:
    body = (_PUSH if hook == "pre-push" else _COMMIT).format(hook=hook)
    block = f"{_START}\n{_FIND}{body}{_END}\n".encode()
    old = content_of(file)
    if _BLOCK.search(old):
        new = _BLOCK.sub(lambda _: block, old)
    elif not os.path.lexists(file):
        new = _SHEBANG + block
    elif _is_live_shell_script(file, old):
        # Older husky scripts must load their library first: it starts the script again.
        opening = re.match(rb"(#!.*(\n|\Z))?(\s*\. .*husky\.sh.*\n)?", old)
        head = opening[0] if opening else b""
        new = (head.removesuffix(b"\n") + b"\n" if head else b"") + block + old[len(head) :]
    else:
        new = _SHEBANG + block + _step_aside(plan, file)
    if new != old:
        plan.writes[file] = new
    # Husky 9 runs its scripts whatever their mode.
    keeps_mode = file.is_file() and file.parent.name == ".husky" and file.parent != hooks_folder(plan)
    if (new != old or not os.access(file, os.X_OK)) and not (keeps_mode and file not in plan.moves):
        plan.executables.append(file)


def _is_live_shell_script(file: Path, content: bytes) -> bool:
    if file.is_symlink() or b"\0" in content or (content.startswith(b"#!") and not _SHELL.match(content)):
        return False
    return file.parent.name == ".husky" or os.access(file, os.X_OK)


def _step_aside(plan: SetupPlan, file: Path) -> bytes:
    kept = file.with_name(file.name + _KEPT)
    if os.path.lexists(kept):
        raise EnforcerError(
            f"Both {plan.shown(file)} and {kept.name} exist, and Enforcer can keep only one.",
            "Merge the two or remove one, then run this again.",
        )
    plan.moves[file] = kept
    return _RUN_KEPT
