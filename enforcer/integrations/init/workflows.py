"""The workflows and CODEOWNERS lines."""

import re
from collections.abc import Iterator, Mapping, Sequence

from enforcer import __version__
from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git.bases import default_branch
from enforcer.core.paths import CODEOWNERS_PATHS, CONFIG_PATH, GITLAB_CI, UNKNOWN_OWNER
from enforcer.core.patterns import regex
from enforcer.integrations.github.workflows import (
    CHECK_WORKFLOW,
    RERUN_WORKFLOW,
    REVIEW_WORKFLOW,
    VERDICT_STATUS,
    VERDICT_WORKFLOW,
    codeowners_lines,
    workflow_files,
)
from enforcer.integrations.init.plan import SetupPlan
from enforcer.integrations.init.source import Source
from enforcer.integrations.toolchains import Toolchain
from enforcer.rules.policy.guards import items, table

_PLACEHOLDER = f"{UNKNOWN_OWNER}/enforcer@v{__version__}"
_NO_SOURCE = (
    "The workflows will fail until they name the Action: this copy of Enforcer was not installed "
    "from GitHub. Run `enforcer init --source OWNER/enforcer@COMMIT` before you push."
)
# In the order that GitLab looks for them.
GITLAB_CODEOWNERS = ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_PATHS = (CHECK_WORKFLOW, VERDICT_WORKFLOW, REVIEW_WORKFLOW, RERUN_WORKFLOW)
_ANY_PLACEHOLDER = regex(rf"{UNKNOWN_OWNER}/enforcer@\S+")


def plan_workflows(
    plan: SetupPlan, source: Source | None, hardened: bool, toolchains: Sequence[Toolchain]
) -> None:
    """A file is replaced only while it is still as `init` wrote it."""
    present = {path: plan.read(path).text for path in _PATHS}
    name, events = _name_and_events(present[CHECK_WORKFLOW])
    action = _action(plan, present, source)
    branch = _branch(plan)
    edited = _edited(present, action, branch, toolchains)
    hardens_users_file = hardened and not present[VERDICT_WORKFLOW] and CHECK_WORKFLOW in edited
    if hardens_users_file and "pull_request" not in events:
        raise EnforcerError(
            f"Cannot harden {CHECK_WORKFLOW}, which does not run on pull_request.",
            "Add that event, or delete the file to have it written afresh.",
        )
    hardened = hardened or bool(present[VERDICT_WORKFLOW])
    plan.notes += _next_steps(hardened, hardens_users_file)
    for path, template in workflow_files(action, hardened, branch, toolchains, name).items():
        text = _ANY_PLACEHOLDER.sub(action, present[path])
        if path not in edited and _gist(text, action) != _gist(template, action):
            text = template.replace("\n", plan.read(path).newline)
        plan.write(path, _marked(text, action))


def plan_workflows_removal(plan: SetupPlan, toolchains: Sequence[Toolchain]) -> None:
    present = {path: plan.read(path).text for path in _PATHS}
    in_use = _action_in_use(present)
    edited = _edited(present, in_use if "/" in in_use else _PLACEHOLDER, _branch(plan), toolchains)
    for path in edited:
        plan.keep(path)
    plan.removals += [plan.inside(path) for path, text in present.items() if text and path not in edited]


def _branch(plan: SetupPlan) -> str:
    default = default_branch(plan.repository) or plan.repository.branch or "main"
    return re.sub(r"^refs/(heads|remotes/origin)/", "", default)


def _edited(
    present: Mapping[str, str], action: str, branch: str, toolchains: Sequence[Toolchain]
) -> list[str]:
    """The workflows that differ from everything that `init` could write here."""
    name, _ = _name_and_events(present[CHECK_WORKFLOW])
    versions = [
        workflow_files(action, hardened, branch, steps, name)
        for hardened in (False, True)
        for steps in ((), toolchains)
    ]
    return [
        path
        for path, text in present.items()
        if text and _gist(text, action) not in (_gist(files.get(path, ""), action) for files in versions)
    ]


def _action_in_use(workflows: Mapping[str, str]) -> str:
    uses = re.findall(r"uses: (\S+)(\s+id: enforcer)?", "\n".join(workflows.values()))
    return str(next((name for name, marked in uses if marked or _is_named_enforcer(name)), UNKNOWN_OWNER))


def _name_and_events(text: str) -> tuple[str, list[str]]:
    try:
        workflow = table(parse(CHECK_WORKFLOW, text).data)
    except DocumentError:
        return "Enforcer", []
    on = workflow.get("on")
    # GitHub calls a workflow that has no name by its path.
    return str(workflow.get("name") or CHECK_WORKFLOW), list(on) if isinstance(on, dict) else items(on)


def _gist(text: str, action: str) -> str:
    """The workflow without its actions' versions, which a bot may have raised."""
    text = _marked(_ANY_PLACEHOLDER.sub(action, text), action).replace("\r\n", "\n")
    return re.sub(r"(uses: [^@\s]+)@.*", r"\1", text)


def _next_steps(hardened: bool, hardens_users_file: bool) -> Iterator[str]:
    if not hardened:
        yield "CI only advises until the branch rules require the check `enforcer`: see docs/ci.md."
        return
    yield (
        "CI only advises until the branch rules require the check `enforcer` and the status "
        f"`{VERDICT_STATUS}`. Require the status only once these files are on the default branch, since "
        "nothing sets it before: see docs/ci.md."
    )
    if hardens_users_file:
        yield (
            f"{CHECK_WORKFLOW} has changes of your own and was kept. Give its check `comment: false`, "
            f"since {VERDICT_WORKFLOW} now comments."
        )


def _action(plan: SetupPlan, workflows: Mapping[str, str], source: Source | None) -> str:
    """The `uses:` value to write. One that the workflows already name is kept."""
    offered = source.action if source else None
    in_use = _action_in_use(workflows)
    if in_use.startswith(UNKNOWN_OWNER):
        plan.notes.append(
            f"The workflows run {offered}. Check that you trust that repository." if offered else _NO_SOURCE
        )
        return offered or _PLACEHOLDER
    if offered and offered != in_use:
        plan.notes.append(f"The workflows still run {in_use}. To run {offered}, edit their `uses:`.")
    return in_use


def _is_named_enforcer(action: str) -> bool:
    return action.partition("@")[0].lower().endswith("/enforcer")


def _marked(text: str, action: str) -> str:
    """Gives the step the id by which `policy-loosened` knows a renamed fork of the Action."""
    step = regex(rf"^( *)- uses: {re.escape(action)}(?: #.*?)?(\r?\n)(?! *id:)", re.MULTILINE)
    return text if _is_named_enforcer(action) else step.sub(r"\g<0>\1  id: enforcer\2", text)


def plan_code_owners(plan: SetupPlan, owner: str | None, on_gitlab: bool) -> None:
    places = GITLAB_CODEOWNERS if on_gitlab else CODEOWNERS_PATHS
    path = next((path for path in places if plan.inside(path).is_file()), places[0])
    present = [line.split() for line in plan.read(path).text.splitlines()]
    if owner is None:
        if any(words[:1] == [f"/{CONFIG_PATH}"] for words in present):
            return
        raise EnforcerError(
            "--hardened needs someone to review changes to the policy.",
            "Add --owner @NAME or --owner @ORG/TEAM.",
        )
    ci_paths = (GITLAB_CI, ".gitlab/") if on_gitlab else (".github/",)
    lines = [line for line in codeowners_lines(owner, ci_paths) if line.split() not in present]
    plan.append(path, lines)
