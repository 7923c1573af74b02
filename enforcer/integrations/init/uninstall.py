"""`enforcer init --uninstall`: taking out what `init` added, known by its form and by the history."""

import re
from itertools import product
from typing import NamedTuple

from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import Agent
from enforcer.core.documents.document import KeyPath
from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.paths import (
    CODEOWNERS_PATHS,
    CONFIG_PATH,
    GITLAB_CI,
    OWN_FOLDER,
    SIGNERS_PATH,
    VENDOR_FOLDER,
)
from enforcer.core.text import shell_word
from enforcer.integrations.agents.readiness import is_set_up
from enforcer.integrations.github.workflows import codeowners_lines
from enforcer.integrations.init.additions import take_out
from enforcer.integrations.init.agents import plan_instructions_removal
from enforcer.integrations.init.git_hooks import plan_git_hooks_removal
from enforcer.integrations.init.gitlab_job import plan_gitlab_job_removal
from enforcer.integrations.init.hook_managers import plan_framework_removal, plan_lefthook_removal
from enforcer.integrations.init.plan import SetupPlan, unreadable
from enforcer.integrations.init.policy import is_as_init_wrote_it
from enforcer.integrations.init.vendor import is_vendored_copy_used, plan_vendored_copy_removal
from enforcer.integrations.init.workflows import GITLAB_CODEOWNERS, plan_workflows_removal
from enforcer.integrations.toolchains import toolchains_of
from enforcer.rules.policy.agent_settings import is_own_plugin
from enforcer.rules.policy.guards import items, table

_SIGNER = r'[\w.@+-]+ namespaces="enforcer" \S+ \S+\s*'


class Removed(NamedTuple):
    done: list[str]
    notes: list[str]


def uninstall(repository: Repository) -> Removed:
    plan = SetupPlan(repository)
    toolchains = toolchains_of(working_snapshot(repository))
    key = repository.ask("config", "--local", "enforcer.signingKey")
    plan_git_hooks_removal(plan)
    plan_framework_removal(plan)
    plan_lefthook_removal(plan)
    plan_workflows_removal(plan, toolchains)
    plan_gitlab_job_removal(plan, toolchains)
    if not is_vendored_copy_used(plan):
        plan_vendored_copy_removal(plan)
    plan_instructions_removal(plan)
    for agent in AGENTS.values():
        if is_set_up(agent, repository.root):
            _plan_agent(plan, agent)
    _plan_code_owners(plan)
    _plan_policy(plan)
    plan.git_settings |= dict.fromkeys(("enforcer.path", "enforcer.signingKey"))
    done = plan.apply()
    if (repository.root / OWN_FOLDER).is_dir():
        plan.notes.append(f"{OWN_FOLDER} holds the evidence and approvals so far, and was kept.")
    if plan.needs_approval():
        signed = f" --sign {shell_word(key)}" if key else ""
        plan.notes.append(
            "Some of these guards are committed, so `enforcer check` refuses their removal until a person approves "
            "it. Commit the amendment together with the removal, so that a later `init` starts afresh. If the "
            "branch rules require Enforcer's check, take it off there too.\n"
            f'enforcer amend --reason "Stop using Enforcer"{signed}'
        )
    return Removed(done, plan.notes)


def _plan_policy(plan: SetupPlan) -> None:
    if is_as_init_wrote_it(plan.read(CONFIG_PATH).text):
        plan.removals.append(plan.inside(CONFIG_PATH))
    elif plan.inside(CONFIG_PATH).exists():
        plan.keep(CONFIG_PATH)
    lines = plan.read(SIGNERS_PATH).text.splitlines(keepends=True)
    if lines:
        others = "".join(line for line in lines if not re.fullmatch(_SIGNER, line))
        plan.write_or_remove(SIGNERS_PATH, others, is_empty=not others.strip())


def _plan_code_owners(plan: SetupPlan) -> None:
    for path in dict.fromkeys((*CODEOWNERS_PATHS, *GITLAB_CODEOWNERS)):
        lines = plan.read(path).text.splitlines(keepends=True)
        owners = [
            found[1] for line in lines if (found := re.fullmatch(rf"/{CONFIG_PATH} ([^\s@]*+@\S++)\s*", line))
        ]
        places = ((".github/",), (GITLAB_CI, ".gitlab/"))
        ours = {line for owner, ci in product(owners, places) for line in codeowners_lines(owner, ci)}
        if not is_vendored_copy_used(plan):
            ours |= {line.rstrip() for line in lines if line.startswith(f"/{VENDOR_FOLDER} ")}
        if ours:
            ours -= set((plan.before_enforcer(path, CONFIG_PATH) or "").splitlines())
            text = "".join(line for line in lines if line.rstrip() not in ours)
            plan.write_or_remove(path, text, is_empty=not text.strip())


def _plan_agent(plan: SetupPlan, agent: Agent) -> None:
    path = agent.settings[0]
    text = plan.read(path).text
    if agent.plugin:
        return plan.removals.append(plan.inside(path)) if is_own_plugin(agent, text) else plan.keep(path)
    if agent.command not in text:
        return None
    try:
        while keys := _first_hook(agent, parse(path, text).data):
            text = take_out(path, text, keys)
        is_empty = "".join(text.split()) == "".join(agent.new_settings.split())
    except DocumentError as error:
        raise unreadable(path, str(error)) from error
    return plan.write_or_remove(path, text, is_empty)


def _first_hook(agent: Agent, settings: object) -> KeyPath | None:
    """The place of an entry that runs only Enforcer, or of Enforcer's handler among the user's."""
    commands = (agent.command, *map(agent.command_at, agent.events))
    for event, entries in table(table(settings).get("hooks")).items():
        for position, entry in enumerate(entries if isinstance(entries, list) else ()):
            handlers = items(table(entry).get("hooks")) if agent.nests_handlers else [entry]
            for inner, handler in enumerate(handlers):
                if table(handler).get("command") in commands:
                    return ("hooks", event, position, *(("hooks", inner) if len(handlers) > 1 else ()))
    return None
