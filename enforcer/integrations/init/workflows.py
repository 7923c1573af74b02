"""The workflows and CODEOWNERS lines."""

import re
from collections.abc import Iterator, Mapping, Sequence

from enforcer import __version__
from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git.bases import default_branch
from enforcer.core.paths import CODEOWNERS_PATHS, CONFIG_PATH, GITLAB_CI, UNKNOWN_OWNER
from enforcer.core.patterns import regex
from enforcer.core.text import listed
from enforcer.integrations.github.workflows import (
    CHECK_WORKFLOW,
    REPLAY_WORKFLOW,
    RERUN_WORKFLOW,
    REVIEW_WORKFLOW,
    VERDICT_STATUS,
    VERDICT_WORKFLOW,
    codeowners_lines,
    earlier_workflow_files,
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
_PATHS = (CHECK_WORKFLOW, VERDICT_WORKFLOW, REPLAY_WORKFLOW, REVIEW_WORKFLOW, RERUN_WORKFLOW)
_ANY_PLACEHOLDER = regex(rf"{UNKNOWN_OWNER}/enforcer@\S+")


def plan_workflows(
    plan: SetupPlan, source: Source | None, hardened: bool, toolchains: Sequence[Toolchain]
) -> None:
    """A file is replaced only while it is still as `init` wrote it."""
    present = {path: plan.read(path).text for path in _PATHS}
    name, events = _name_and_events(present[CHECK_WORKFLOW])
    is_earlier = "pull_request_target" in events
    is_switch = hardened and not present[VERDICT_WORKFLOW]
    action = _action(plan, present, source, is_switch)
    branch = _branch(plan)
    edited = _edited(present, action, branch, toolchains)
    if is_earlier and (not hardened or {CHECK_WORKFLOW, REPLAY_WORKFLOW}.intersection(edited)):
        plan.notes.append(_about_the_earlier_variant(edited if hardened else []))
        wanted = earlier_workflow_files(action, True, branch)
    else:
        if is_switch and "pull_request" not in events and CHECK_WORKFLOW in edited:
            raise EnforcerError(
                f"Cannot harden {CHECK_WORKFLOW}, which does not run on pull_request.",
                "Add that event, or delete the file to have it written afresh.",
            )
        hardened = hardened or bool(present[VERDICT_WORKFLOW])
        wanted = workflow_files(action, hardened, branch, toolchains, name)
        plan.notes += _next_steps(hardened, is_earlier, is_switch and CHECK_WORKFLOW in edited)
        if is_earlier and present[REPLAY_WORKFLOW]:
            plan.removals.append(plan.inside(REPLAY_WORKFLOW))
    for path, template in wanted.items():
        text = _ANY_PLACEHOLDER.sub(action, present[path])
        if is_switch:
            text = _same_action(action).sub(
                lambda use: use[0] if use[1] == action else f"uses: {action}", text
            )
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
    """The files that no release of `init` would have written."""
    name, _ = _name_and_events(present[CHECK_WORKFLOW])
    versions = [
        files
        for variant in (False, True)
        for files in (
            earlier_workflow_files(action, variant, branch),
            *(workflow_files(action, variant, branch, steps, name) for steps in ((), toolchains)),
        )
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
    """Without what a bot that updates actions may have changed."""
    text = _marked(_ANY_PLACEHOLDER.sub(action, text), action).replace("\r\n", "\n")
    return re.sub(r"(uses: [^@\s]+)@.*", r"\1", text)


def _about_the_earlier_variant(edited: Sequence[str]) -> str:
    blocked = f"{CHECK_WORKFLOW} runs on pull_request_target, which GitHub blocks by default in public repositories."
    if not edited:
        return f"{blocked} To move to workflows that need no exception:\nenforcer init --hardened"
    return (
        f"{blocked} The workflows were not moved off it, to keep your changes in {listed(list(edited))}. Delete "
        f"{CHECK_WORKFLOW} and {REPLAY_WORKFLOW}, run this again, and make those changes in the new files."
    )


def _next_steps(hardened: bool, is_earlier: bool, is_edited: bool) -> Iterator[str]:
    if not hardened:
        yield "CI only advises until the branch rules require the check `enforcer`: see docs/github.md."
        return
    yield (
        "CI only advises until the branch rules require the check `enforcer` and the status "
        f"`{VERDICT_STATUS}`. Require the status only once these files are on the default branch, since "
        "nothing sets it before: see docs/github.md."
    )
    if is_earlier:
        yield (
            "Where pull_request_target still runs, first merge a change that only raises the Action's `uses:` "
            "to this version. An older one takes the new workflows for a loosening."
        )
    if is_edited:
        yield (
            f"{CHECK_WORKFLOW} has changes of your own and was kept. Give its check `comment: false`, "
            f"since {VERDICT_WORKFLOW} now comments."
        )


def _action(plan: SetupPlan, workflows: Mapping[str, str], source: Source | None, is_switch: bool) -> str:
    offered = source.action if source else None
    in_use = _action_in_use(workflows)
    if in_use.startswith(UNKNOWN_OWNER):
        plan.notes.append(
            f"The workflows run {offered}. Check that you trust that repository." if offered else _NO_SOURCE
        )
        return offered or _PLACEHOLDER
    if is_switch and offered and _same_action(in_use).fullmatch(f"uses: {offered}"):
        # The version in use may be older than `task: verdict`.
        return offered
    if offered and offered != in_use:
        plan.notes.append(f"The workflows still run {in_use}. To run {offered}, edit their `uses:`.")
    elif is_switch and not offered:
        plan.notes.append(f"The workflows still run {in_use}. Make sure that it has `task: verdict`.")
    return in_use


def _same_action(action: str) -> re.Pattern[str]:
    """Its `uses:` at any version, with the comment that names the version."""
    return regex(rf"uses: ({re.escape(action.partition('@')[0])}@\S+)(?: #[^\r\n]*)?")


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
