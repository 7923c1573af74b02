"""The workflows and CODEOWNERS lines."""

import re

from enforcer import __version__
from enforcer.core.errors import EnforcerError
from enforcer.core.git.bases import default_branch
from enforcer.core.paths import CODEOWNERS_PATHS, CONFIG_PATH, UNKNOWN_OWNER
from enforcer.core.patterns import regex
from enforcer.integrations.github.workflows import CHECK_WORKFLOW, codeowners_lines, workflow_files
from enforcer.integrations.init.plan import Plan
from enforcer.integrations.init.source import Source

_PLACEHOLDER = f"{UNKNOWN_OWNER}/enforcer@v{__version__}"
_ANY_PLACEHOLDER = regex(rf"{UNKNOWN_OWNER}/enforcer@\S+")


def plan_workflows(plan: Plan, source: Source | None, hardened: bool) -> None:
    """A file is replaced only while it is still as `init` wrote it."""
    current = plan.read(CHECK_WORKFLOW).text
    hardened = hardened or "pull_request_target" in current
    action = _action(plan, current, source)
    default = default_branch(plan.repository) or plan.repository.branch or "main"
    branch = re.sub(r"^refs/(heads|remotes/origin)/", "", default)
    plain = workflow_files(action, False, branch)
    for path, template in workflow_files(action, hardened, branch).items():
        old = plan.read(path)
        text, wanted = _marked(_ANY_PLACEHOLDER.sub(action, old.text), action), _marked(template, action)
        if text.replace("\r\n", "\n") in ("", wanted, _marked(plain.get(path, ""), action)):
            text = wanted.replace("\n", old.newline)
        elif hardened and path == CHECK_WORKFLOW and "pull_request_target" not in text:
            plan.notes.append(f"{path} has changes of your own, so it was not hardened: see docs/github.md.")
        plan.write(path, text)
    checks = "the checks `enforcer` and `enforcer-replay`" if hardened else "the check `enforcer`"
    plan.notes.append(f"CI only advises until the branch rules require {checks}: see docs/github.md.")


def _action(plan: Plan, workflow: str, source: Source | None) -> str:
    offered = source.action if source else None
    uses = re.findall(r"uses: (\S+)(\s+id: enforcer)?", workflow)
    in_use = next((name for name, marked in uses if marked or _is_named_enforcer(name)), UNKNOWN_OWNER)
    if not in_use.startswith(UNKNOWN_OWNER):
        if offered and offered != in_use:
            plan.notes.append(f"The workflows still run {in_use}. To run {offered}, edit their `uses:`.")
        return str(in_use)
    if offered:
        plan.notes.append(f"The workflows run {offered}. Check that you trust that repository.")
    else:
        plan.notes.append(
            "The workflows will fail until they name the Action: this copy of Enforcer was not installed "
            "from GitHub. Run `enforcer init --source OWNER/enforcer@COMMIT` before you push."
        )
    return offered or _PLACEHOLDER


def _is_named_enforcer(action: str) -> bool:
    return action.partition("@")[0].lower().endswith("/enforcer")


def _marked(text: str, action: str) -> str:
    """Gives the step the id by which `policy-loosened` knows a renamed fork of the Action."""
    step = regex(rf"^( *)- uses: {re.escape(action)}(\r?\n)(?! *id:)", re.MULTILINE)
    return text if _is_named_enforcer(action) else step.sub(r"\g<0>\1  id: enforcer\2", text)


def plan_code_owners(plan: Plan, owner: str | None) -> None:
    path = next((path for path in CODEOWNERS_PATHS if plan.inside(path).is_file()), CODEOWNERS_PATHS[0])
    present = [line.split() for line in plan.read(path).text.splitlines()]
    if owner is None:
        if any(words[:1] == [f"/{CONFIG_PATH}"] for words in present):
            return
        raise EnforcerError(
            "--hardened needs someone to review changes to the policy.",
            "Add --owner @NAME or --owner @ORG/TEAM.",
        )
    lines = [line for line in codeowners_lines(owner) if line.split() not in present]
    plan.append(path, lines)
