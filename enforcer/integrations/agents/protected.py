"""Files that only Enforcer or a person may write."""

import re

from enforcer.core.paths import AMENDMENTS_FOLDER, EVIDENCE_FOLDER, GIT_HOOKS, REJECTIONS_FOLDER, SIGNERS_PATH

ASK = 'If a criterion is wrong, run `enforcer ask ID --reason "..."`, then stop or take another one.'

_STATE = r"\.git/(worktrees/[^/]+/)?enforcer/"
# Removing a receipt or an amendment claims nothing, so only writing one is refused.
_NO_WRITING = (
    (
        f"{re.escape(EVIDENCE_FOLDER[:-1])}(/|$)",
        "Only Enforcer writes receipts and their artifacts: run `enforcer verify ID`, "
        "or `enforcer attach ID FILE` for a file that you saved elsewhere.",
    ),
    (
        f"({re.escape(AMENDMENTS_FOLDER[:-1])}(/|$)|{re.escape(SIGNERS_PATH)}$)",
        f"Only a person approves a change to the contract. {ASK}",
    ),
)
_NO_CHANGING = (
    (
        rf"{_STATE}done\.json$",
        "Only Enforcer records the result of a replay: run `enforcer done`, or `enforcer done --rerun`.",
    ),
    (
        f"{re.escape(REJECTIONS_FOLDER[:-1])}(/|$)",
        "A person rejected that request, and only they can take it back. Meet the criterion as it stands.",
    ),
    (
        rf"(\.git/hooks(/({'|'.join(GIT_HOOKS)}|\*))?/?$|{_STATE}(agent-hooks|derived))",
        "The git hooks guard the contract, and only a person may change them. Fix what they report.",
    ),
)


def why_protected(path: str, removing: bool = False, added: str = "") -> str | None:
    """The reason to refuse writing or removing that file, if there is one."""
    path = path.replace("\\", "/")
    if path == ".git/config" and "hookspath" in added.lower():
        path = ".git/hooks"
    rules = _NO_CHANGING if removing else (*_NO_WRITING, *_NO_CHANGING)
    return next((why for pattern, why in rules if re.search(f"(^|/){pattern}", path, re.IGNORECASE)), None)
