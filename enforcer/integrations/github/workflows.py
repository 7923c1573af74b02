"""The workflows and CODEOWNERS lines that `enforcer init` writes."""

import json
import re
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import POLICY_FILES, WORKFLOW_FOLDER
from enforcer.core.patterns import regex

CHECK_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer.yml"
REPLAY_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer-replay.yml"
REVIEW_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer-review.yml"
RERUN_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer-rerun.yml"

_NORMAL = {CHECK_WORKFLOW: "check", REVIEW_WORKFLOW: "review"}
_HARDENED = {
    CHECK_WORKFLOW: "hardened-check",
    REPLAY_WORKFLOW: "hardened-replay",
    REVIEW_WORKFLOW: "hardened-review",
    RERUN_WORKFLOW: "hardened-rerun",
}
_CHECKOUT = """\
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
"""
_ACTION_REF = regex(r"\w[\w.-]*/[\w./-]+@[\w./+-]+|\./[\w./-]*", re.ASCII)
_OWNER = regex(r"@?\w[\w-]*(/[\w.-]+)?|(?P<email>[\w.+-]+@[\w-]+(\.[\w-]+)+)", re.ASCII)
_OWNED = tuple(f"/{path}" for path in (".github/", *POLICY_FILES))


def workflow_files(action_ref: str, hardened: bool = False, default_branch: str = "main") -> dict[str, str]:
    """Repository path -> text. `action_ref` is the Action's `uses:` value."""
    if not _ACTION_REF.fullmatch(action_ref):
        raise EnforcerError(
            f"{action_ref!r} does not name a GitHub Action.",
            "Write it as OWNER/enforcer@COMMIT, or as ./PATH for a copy in this repository.",
        )
    values = {
        "ACTION": action_ref,
        # A branch filter is a pattern, and these three are legal in a branch's name.
        "BRANCH": json.dumps(re.sub(r"[+!\]]", r"\\\g<0>", default_branch), ensure_ascii=False),
        "CHECKOUT": _CHECKOUT,
        "CHECKOUT_IF_LOCAL": _CHECKOUT if action_ref.startswith("./") else "",
    }
    folder = Path(__file__).with_name("templates")
    return {
        path: re.sub(
            r"<(CHECKOUT\w*)>\n|<(ACTION|BRANCH)>",
            lambda match: values[match[1] or match[2]],
            (folder / f"{name}.yml.in").read_text(encoding="utf-8"),
        )
        for path, name in (_HARDENED if hardened else _NORMAL).items()
    }


def codeowners_lines(owner: str) -> list[str]:
    """Lines for the end of CODEOWNERS, where the last match wins. `owner`: a user, a team or an address."""
    match = _OWNER.fullmatch(owner)
    if not match:
        raise EnforcerError(
            f"{owner!r} cannot be a code owner.", "Give a GitHub user as @NAME, or a team as @ORG/TEAM."
        )
    name = owner if match["email"] else f"@{owner.removeprefix('@')}"
    # GitHub reads the first of .github/, the root and docs/, so every place that could win is owned.
    return [f"{path} {name}" for path in (*_OWNED, "/CODEOWNERS", "/docs/CODEOWNERS")]
