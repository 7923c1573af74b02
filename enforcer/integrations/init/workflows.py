"""The workflows and CODEOWNERS lines."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence

from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git.bases import default_branch
from enforcer.core.paths import (
    CODEOWNERS_PATHS,
    CONFIG_PATH,
    GITLAB_CI,
    UNKNOWN_OWNER,
    VENDOR_FOLDER,
    WORKFLOW_FOLDER,
)
from enforcer.core.patterns import regex
from enforcer.integrations.github.workflows import (
    CHECK_WORKFLOW,
    REVIEW_WORKFLOW,
    VERDICT_STATUS,
    VERDICT_WORKFLOW,
    checkout_step,
    codeowners_lines,
    is_action,
    uses,
    workflow_files,
)
from enforcer.integrations.init.plan import SetupPlan
from enforcer.integrations.toolchains import Toolchain, as_before_0_3
from enforcer.rules.policy import vendored
from enforcer.rules.policy.guards import items, table

# In the order that GitLab looks for them.
GITLAB_CODEOWNERS = ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
# Before 0.3.0 the hardened variant had this workflow too.
_RERUN_WORKFLOW = f"{WORKFLOW_FOLDER}enforcer-rerun.yml"
_PATHS = (CHECK_WORKFLOW, VERDICT_WORKFLOW, REVIEW_WORKFLOW, _RERUN_WORKFLOW)
# Digests of the workflows that earlier releases wrote, and this one does not.
_SUPERSEDED = (
    "998d9bfcce787a5c",  # the verdict
    *("296c3f8c89f88e91", "4de3001ca0add795"),  # the review, normal and hardened
    *("8dc8bc0fcca4e549", "94e65ba713dcc398"),  # the rerun
)


def plan_workflows(
    plan: SetupPlan, offered: str | None, is_chosen: bool, hardened: bool, toolchains: Sequence[Toolchain]
) -> None:
    """`offered` is a `uses:` value, or None for the vendored copy. Only a file as `init` wrote it is replaced."""
    present = {path: plan.read(path).text for path in _PATHS}
    name, events = _name_and_events(present[CHECK_WORKFLOW])
    in_use, branch = _action_in_use(present), _branch(plan)
    toolchains = _with_python_of(present[CHECK_WORKFLOW], toolchains)
    action = _action(plan, in_use, offered, is_chosen)
    edited = _edited(present, in_use or action, branch, toolchains)
    hardens_users_file = hardened and not present[VERDICT_WORKFLOW] and CHECK_WORKFLOW in edited
    if hardens_users_file and "pull_request" not in events:
        raise EnforcerError(
            f"Cannot harden {CHECK_WORKFLOW}, which does not run on pull_request.",
            "Add that event, or delete the file to have it written afresh.",
        )
    hardened = hardened or bool(present[VERDICT_WORKFLOW])
    plan.notes += _next_steps(hardened, hardens_users_file)
    templates = workflow_files(action, hardened, branch, toolchains, name)
    for path, text in present.items():
        newline = plan.read(path).newline
        if in_use and (is_chosen or action != in_use):
            text = _switched(
                text, in_use, action, newline if path in (CHECK_WORKFLOW, REVIEW_WORKFLOW) else None
            )
        if path not in edited and path in templates and _gist(text, action) != _gist(templates[path], action):
            text = templates[path].replace("\n", newline)
        if path == _RERUN_WORKFLOW and text and not {path, VERDICT_WORKFLOW} & set(edited):
            plan.removals.append(plan.inside(path))
        else:
            plan.write(path, _marked(text, action))
    plan.notes += _left_to_the_user(plan, edited, action, is_chosen)


def _with_python_of(workflow: str, toolchains: Sequence[Toolchain]) -> list[Toolchain]:
    """The version that a workflow names stays. Earlier releases wrote whichever Python ran `init`."""
    named = re.search(r'python-version: "(3\.\d+)"', workflow)
    return [
        one._replace(version=named[1]) if named and one.language == "python" else one for one in toolchains
    ]


def _switched(text: str, old: str, new: str, newline: str | None) -> str:
    """With `newline`, a checkout as `init` wrote it also gains or loses what the vendored copy needs."""
    if re.search(rf"uses: {re.escape(new)}(?!\S)", text):
        return text
    name = re.escape(old.partition("@")[0])
    text = re.sub(rf"uses: {name}(@\S+)?(?!\S)( #[^\r\n]*)?", lambda _: f"uses: {uses(new)}", text)
    if newline is None:
        return text
    before, after = (checkout_step(action).partition("\n")[2].replace("\n", newline) for action in (old, new))
    checkout = rf"(actions/checkout@[^\n]*\n){re.escape(before)}(?! {{7}})"
    return re.sub(checkout, lambda found: found[1] + after, text)


def _left_to_the_user(plan: SetupPlan, edited: Sequence[str], action: str, is_chosen: bool) -> Iterator[str]:
    for path in edited:
        text = plan.planned(path)
        if is_chosen and path != REVIEW_WORKFLOW and f"uses: {action}" not in text:
            raise EnforcerError(
                f"{path} has changes of your own, and no `uses:` of Enforcer that could be set to {action}.",
                "Nothing was changed. Edit that file, or delete it to have it written afresh.",
            )
        if f"uses: {vendored.ACTION}" in text and "actions/checkout" not in text:
            raise EnforcerError(
                f"{path} has changes of your own, and checks nothing out, so it would not find {action}.",
                "Nothing was changed. Add actions/checkout to it, or delete it to have it written afresh.",
            )
        if path == VERDICT_WORKFLOW and "Enforcer review" not in text:
            yield (
                f"{path} has changes of your own and was kept, so a review does not renew its status. Add "
                "`Enforcer review` to its `workflows` and `actions: write` to its permissions, and delete "
                f"{_RERUN_WORKFLOW}."
            )


def plan_workflows_removal(plan: SetupPlan, toolchains: Sequence[Toolchain]) -> None:
    present = {path: plan.read(path).text for path in _PATHS}
    toolchains = _with_python_of(present[CHECK_WORKFLOW], toolchains)
    edited = _edited(present, _action_in_use(present) or vendored.ACTION, _branch(plan), toolchains)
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
        for steps in ((), as_before_0_3(toolchains), toolchains)
    ]
    known = {*_SUPERSEDED, *(_digest(text, action) for files in versions for text in files.values())}
    return [path for path, text in present.items() if text and _digest(text, action) not in known]


def _digest(text: str, action: str) -> str:
    """The same for any source, and with or without the lines that 0.3.0 added to every check workflow."""
    gist = _gist(text, action).replace(f"uses: {action.partition('@')[0]}\n", "uses: ACTION\n")
    gist = re.sub(r"(?m)^ +(id: enforcer|(outputs:\n +)?replay-errors: .*)\n", "", gist)
    return hashlib.sha256(gist.encode(errors="replace")).hexdigest()[:16]


def _action_in_use(workflows: Mapping[str, str]) -> str | None:
    steps = re.findall(r"uses: (\S+)(?: #.*)?(\s+id: enforcer)?", "\n".join(workflows.values()))
    ours = (name for name, marked in steps if marked or _is_named_enforcer(name))
    return next((name for name in ours if is_action(name)), None)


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
    text = _marked(text, action).replace("\r\n", "\n")
    return re.sub(r"\b(uses: [^@\s]+).*", r"\1", text)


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


def _action(plan: SetupPlan, in_use: str | None, offered: str | None, is_chosen: bool) -> str:
    """The `uses:` value to write."""
    if in_use and not (is_chosen or in_use.startswith(UNKNOWN_OWNER)):
        if offered and in_use not in (offered, vendored.ACTION):
            plan.notes.append(
                f"The workflows still run {in_use}. To change that:\nenforcer init --source {offered}"
            )
        return in_use
    if offered and offered != in_use:
        plan.notes.append(
            f"The workflows run {offered}. Check that you trust that repository. If it is private, let this "
            "one use its Action, or run `enforcer init --vendor`: see docs/ci.md."
        )
    return offered or vendored.ACTION


def _is_named_enforcer(action: str) -> bool:
    return action == vendored.ACTION or action.partition("@")[0].lower().endswith("/enforcer")


def _marked(text: str, action: str) -> str:
    """Gives the step the id by which `policy-loosened` knows a renamed fork of the Action."""
    step = regex(rf"^( *)- uses: {re.escape(action)}(?: #.*?)?(\r?\n)(?! *id:)", re.MULTILINE)
    return text if _is_named_enforcer(action) else step.sub(r"\g<0>\1  id: enforcer\2", text)


def plan_code_owners(plan: SetupPlan, owner: str | None, on_gitlab: bool, is_required: bool) -> None:
    """With no `owner`, whoever owns the policy comes to own a new vendored copy too."""
    places = GITLAB_CODEOWNERS if on_gitlab else CODEOWNERS_PATHS
    path = next((path for path in places if plan.inside(path).is_file()), places[0])
    present = [line.split() for line in plan.read(path).text.splitlines()]
    if owner is None:
        owners = {words[0]: words[1:] for words in present if words}
        if is_required and f"/{CONFIG_PATH}" not in owners:
            raise EnforcerError(
                "--hardened needs someone to review changes to the policy.",
                "Add --owner @NAME or --owner @ORG/TEAM.",
            )
        is_unowned = (
            f"/{VENDOR_FOLDER}" not in owners and plan.inside(f"{VENDOR_FOLDER}action.yml") in plan.writes
        )
        if is_unowned and (names := owners.get(f"/{CONFIG_PATH}")):
            plan.append(path, [" ".join([f"/{VENDOR_FOLDER}", *names])])
        return
    ci_paths = (GITLAB_CI, ".gitlab/") if on_gitlab else (".github/",)
    lines = [line for line in codeowners_lines(owner, ci_paths) if line.split() not in present]
    plan.append(path, lines)
