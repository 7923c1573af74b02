"""The workflows and CODEOWNERS lines that `enforcer init` writes."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import POLICY_FILES, WORKFLOW_FOLDER
from enforcer.core.patterns import regex
from enforcer.integrations.toolchains import Toolchain, installers

CHECK_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer.yml"
VERDICT_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer-verdict.yml"
REVIEW_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer-review.yml"
RERUN_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer-rerun.yml"
VERDICT_STATUS = "enforcer-verdict"

_NORMAL = {CHECK_WORKFLOW: "check", REVIEW_WORKFLOW: "review"}
_HARDENED = {
    CHECK_WORKFLOW: "hardened-check",
    VERDICT_WORKFLOW: "hardened-verdict",
    REVIEW_WORKFLOW: "hardened-review",
    RERUN_WORKFLOW: "hardened-rerun",
}
# Their caches are off: a job that runs a branch's code should hand nothing on.
_SET_UP = {
    "node": (
        "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0",
        "package-manager-cache: false",
    ),
    "python": ("actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",),
    "go": ("actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0", "cache: false"),
}
_UNLOCKED = " # zizmor: ignore[adhoc-packages] No lock file holds the package manager"
_CHECKOUT = """\
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
"""
_ACTION_REF = regex(r"\w[\w.-]*/[\w./-]+@[\w./+-]+|\./[\w./-]*", re.ASCII)
_OWNER = regex(r"@?\w[\w-]*(/[\w.-]+)?|(?P<email>[\w.+-]+@[\w-]+(\.[\w-]+)+)", re.ASCII)


def workflow_files(
    action_ref: str,
    hardened: bool = False,
    default_branch: str = "main",
    toolchains: Sequence[Toolchain] = (),
    followed: str = "Enforcer",
) -> dict[str, str]:
    """Repository path -> text. `action_ref` is the Action's `uses:` value, `followed` the check workflow's name."""
    values = _values(action_ref, default_branch) | {
        "TOOLCHAINS": _steps(toolchains),
        "FOLLOWED": _pattern(followed),
    }
    return _filled(_HARDENED if hardened else _NORMAL, values)


def _values(action_ref: str, default_branch: str) -> dict[str, str]:
    if not _ACTION_REF.fullmatch(action_ref):
        raise EnforcerError(
            f"{action_ref!r} does not name a GitHub Action.",
            "Write it as OWNER/enforcer@COMMIT, or as ./PATH for a copy in this repository.",
        )
    return {
        "ACTION": action_ref,
        "BRANCH": _pattern(default_branch),
        "CHECKOUT": _CHECKOUT,
        "CHECKOUT_IF_LOCAL": _CHECKOUT if action_ref.startswith("./") else "",
    }


def _pattern(name: str) -> str:
    """A filter that matches this name alone."""
    return json.dumps(re.sub(r"[+!*?\[\]]", r"\\\g<0>", name), ensure_ascii=False)


def _filled(templates: Mapping[str, str], values: Mapping[str, str]) -> dict[str, str]:
    folder = Path(__file__).with_name("templates")
    return {
        path: re.sub(
            r"(?m)^<([A-Z_]+)>\n|<([A-Z]+)>",
            lambda match: values[match[1] or match[2]],
            (folder / f"{name}.yml.in").read_text(encoding="utf-8"),
        )
        for path, name in templates.items()
    }


def _steps(toolchains: Sequence[Toolchain]) -> str:
    lines = []
    # Rust needs no step: the runner has rustup, which obeys rust-toolchain.toml.
    for language, (action, *settings) in _SET_UP.items():
        if first := next((one for one in toolchains if one.language == language), None):
            name = f"{language}-version-file" if first.version_file else f"{language}-version"
            version = f"{name}: {json.dumps(first.version_file or first.version, ensure_ascii=False)}"
            lines += [f"- uses: {action}", "  with:", *(f"    {row}" for row in (version, *settings))]
    lines += [
        f"- run: {command}{_UNLOCKED if 'npm' in command else ''}" for command in installers(toolchains)
    ]
    return "".join(f"      {line}\n" for line in lines)


def codeowners_lines(owner: str, ci_paths: Sequence[str] = (".github/",)) -> list[str]:
    """Lines for the end of CODEOWNERS, where the last match wins. `owner`: a user, a team or an address."""
    match = _OWNER.fullmatch(owner)
    if not match:
        raise EnforcerError(
            f"{owner!r} cannot be a code owner.", "Give a GitHub user as @NAME, or a team as @ORG/TEAM."
        )
    name = owner if match["email"] else f"@{owner.removeprefix('@')}"
    # Only the first CODEOWNERS that is found counts, so every place that could win is owned.
    return [f"/{path} {name}" for path in (*ci_paths, *POLICY_FILES, "CODEOWNERS", "docs/CODEOWNERS")]
