"""The workflows and CODEOWNERS lines that `enforcer init` writes."""

import json
import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import POLICY_FILES, VENDOR_FOLDER, WORKFLOW_FOLDER
from enforcer.core.patterns import regex
from enforcer.integrations.toolchains import Toolchain, browser_installers, installers
from enforcer.rules.policy import vendored

CHECK_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer.yml"
VERDICT_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer-verdict.yml"
REVIEW_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer-review.yml"
VERDICT_STATUS = "enforcer-verdict"

_NORMAL = {CHECK_WORKFLOW: "check", REVIEW_WORKFLOW: "review"}
_HARDENED = {
    CHECK_WORKFLOW: "check",
    VERDICT_WORKFLOW: "hardened-verdict",
    REVIEW_WORKFLOW: "hardened-review",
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
_IN_THE_CHECKOUT = " # zizmor: ignore[self-repository] `$/` would be the branch's own copy"
_ACTION_REF = regex(r"\w[\w.-]*/[\w./-]+@[\w./+-]+|\./[\w./-]*", re.ASCII)
_OWNER = regex(r"@?\w[\w-]*(/[\w.-]+)?|(?P<email>[\w.+-]+@[\w-]+(\.[\w-]+)+)", re.ASCII)
_TEMPLATES = Environment(
    loader=PackageLoader("enforcer.integrations.github"),
    # The usual double braces are GitHub's own expressions.
    variable_start_string="<<",
    variable_end_string=">>",
    trim_blocks=True,
    keep_trailing_newline=True,
    undefined=StrictUndefined,
)


def workflow_files(
    action_ref: str,
    hardened: bool = False,
    default_branch: str = "main",
    toolchains: Sequence[Toolchain] = (),
    followed: str = "Enforcer",
) -> dict[str, str]:
    """Repository path -> text. `action_ref` is the Action's `uses:` value, `followed` the check workflow's name."""
    if not is_action(action_ref):
        raise EnforcerError(
            f"{action_ref!r} does not name a GitHub Action.",
            "Write it as OWNER/enforcer@COMMIT, or as ./PATH for a copy in this repository.",
        )
    values = {
        "action": uses(action_ref),
        "from_the_base": _from_the_base(action_ref),
        "hardened": hardened,
        "branch": _pattern(default_branch),
        "followed": _pattern(followed),
        "toolchain_steps": _steps(toolchains),
    }
    names = _HARDENED if hardened else _NORMAL
    return {path: _TEMPLATES.get_template(f"{name}.yml.in").render(values) for path, name in names.items()}


def uses(action_ref: str) -> str:
    return action_ref + (_IN_THE_CHECKOUT if action_ref == vendored.ACTION else "")


def is_action(reference: str) -> bool:
    return bool(_ACTION_REF.fullmatch(reference))


def checkout_step(action_ref: str) -> str:
    return _TEMPLATES.get_template("checkout.yml.in").render(from_the_base=_from_the_base(action_ref))


def _from_the_base(action_ref: str) -> tuple[str, ...]:
    return vendored.GITHUB_SCRIPT if action_ref == vendored.ACTION else ()


def _pattern(name: str) -> str:
    """A filter that matches this name alone."""
    return json.dumps(re.sub(r"[+!*?\[\]]", r"\\\g<0>", name), ensure_ascii=False)


def _steps(toolchains: Sequence[Toolchain]) -> list[str]:
    """The lines of the steps that install the languages and their package managers."""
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
    # The runner has each JDK with long-term support from 11, and its default changes with its Ubuntu.
    if jdks := [int(one.version) for one in toolchains if one.language in ("java", "gradle")]:
        lines += [f'- run: echo "JAVA_HOME=$JAVA_HOME_{max(11, *jdks)}_X64" >> "$GITHUB_ENV"']
    for command in browser_installers(toolchains):
        # Without its browser a test fails in replay, and a change that needs none should not.
        lines += [f"- run: {json.dumps(command, ensure_ascii=False)}", "  continue-on-error: true"]
    return lines


def codeowners_lines(owner: str, ci_paths: Sequence[str] = (".github/",)) -> list[str]:
    """Lines for the end of CODEOWNERS, where the last match wins. `owner`: a user, a team or an address."""
    match = _OWNER.fullmatch(owner)
    if not match:
        raise EnforcerError(
            f"{owner!r} cannot be a code owner.", "Give a GitHub user as @NAME, or a team as @ORG/TEAM."
        )
    name = owner if match["email"] else f"@{owner.removeprefix('@')}"
    # Only the first CODEOWNERS that is found counts, so every place that could win is owned.
    paths = (*ci_paths, *POLICY_FILES, VENDOR_FOLDER, "CODEOWNERS", "docs/CODEOWNERS")
    return [f"/{path} {name}" for path in paths]
