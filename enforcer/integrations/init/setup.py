"""`enforcer init`: the parts of the set-up, in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from enforcer import __version__
from enforcer.check import CheckOptions, run_check
from enforcer.check.report import Report
from enforcer.check.starting_point import adoption
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.paths import PRE_COMMIT_CONFIG, PREK_CONFIG, SIGNERS_PATH
from enforcer.core.patterns import regex
from enforcer.core.text import counted
from enforcer.integrations.git_hooks.verdict import commit_policy_alone, has_policy
from enforcer.integrations.init.agents import (
    files_to_instruct,
    files_with_paragraph,
    plan_agent,
    plan_instructions,
)
from enforcer.integrations.init.git_hooks import hooks_folder, plan_git_hooks
from enforcer.integrations.init.gitlab_job import is_on_gitlab, plan_gitlab_job
from enforcer.integrations.init.hook_managers import (
    has_framework_config,
    install_framework_hooks,
    is_lefthooks,
    lefthook_file,
    plan_framework,
    plan_lefthook,
)
from enforcer.integrations.init.plan import SetupPlan
from enforcer.integrations.init.policy import plan_policy
from enforcer.integrations.init.source import Source, installed_source, parse_source
from enforcer.integrations.init.vendor import (
    is_vendored_copy_used,
    plan_vendored_copy,
    plan_vendored_copy_removal,
)
from enforcer.integrations.init.workflows import plan_code_owners, plan_workflows
from enforcer.integrations.toolchains import Toolchain, setup_command, toolchains_of

_PUBLIC_KEY = regex(rb"((?:ssh|ecdsa|sk)-\S{1,80})\s+(AAAA[A-Za-z0-9+/=]+)")


@dataclass(frozen=True)
class InitOptions:
    gentle: bool = False
    suites: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    instructions: bool = True
    git_hooks: bool = True
    pre_commit: bool | None = None  # None: where the repository has its configuration
    workflow: bool = True
    ci: Literal["github", "gitlab"] | None = None  # None: by the remote
    hardened: bool = False
    owner: str | None = None
    source: str | None = None
    vendor: bool = False
    signing_key: Path | None = None


class InitResult(NamedTuple):
    report: Report  # of the uncommitted work, from before anything was written
    done: list[str]
    notes: list[str]


def initialise(repository: Repository, options: InitOptions) -> InitResult:
    if options.source is not None:
        source: Source | None = parse_source(options.source, repository.root)
    else:
        source = None if options.vendor else installed_source()
    report = run_check(
        repository,
        CheckOptions(exact_base=repository.resolve("HEAD") or "", replay_elsewhere=True),
    )
    plan = SetupPlan(repository)
    toolchains = toolchains_of(working_snapshot(repository))
    plan_policy(plan, report, options.gentle, options.suites, setup_command(toolchains))
    framework = _plan_hooks(plan, options, source) if options.git_hooks else None
    _plan_ci(plan, options, source, toolchains)
    if options.signing_key:
        _plan_signer(plan, options.signing_key)
    for agent in dict.fromkeys(options.agents):
        plan_agent(plan, agent)
    if options.instructions:
        new = files_to_instruct(repository.root, options.agents)
        plan_instructions(plan, [*files_with_paragraph(repository.root), *new])
    done = plan.apply()
    if framework:
        done.append(f"ran      {install_framework_hooks(plan, framework)}")
    if plan.needs_approval():
        plan.notes.append(
            "This changes guards that are committed, so a person must approve it. Run this, and commit its "
            "amendment with the rest:\n"
            f'enforcer amend --reason "Set up Enforcer {__version__}"'
        )
    return InitResult(report, done, [*plan.notes, *_before_committing(repository, report, options.gentle)])


def _plan_hooks(plan: SetupPlan, options: InitOptions, source: Source | None) -> list[str] | None:
    """Returns the command with which pre-commit is to install its hooks."""
    lefthook = lefthook_file(plan)
    wants_framework = options.pre_commit
    if wants_framework is None:
        is_taken = lefthook and is_lefthooks(hooks_folder(plan) / "pre-commit")
        wants_framework = has_framework_config(plan) and not is_taken
    if wants_framework:
        return plan_framework(plan, source)
    if lefthook:
        plan_lefthook(plan, lefthook)
    else:
        plan_git_hooks(plan)
    return None


def _plan_ci(
    plan: SetupPlan, options: InitOptions, source: Source | None, toolchains: Sequence[Toolchain]
) -> None:
    on_gitlab = options.ci == "gitlab" if options.ci else is_on_gitlab(plan.repository)
    if on_gitlab and options.hardened:
        raise EnforcerError(
            "--hardened is for GitHub, and this project is on GitLab.",
            "Leave it out, and see docs/ci.md for a job that a branch cannot edit. Or add --ci github.",
        )
    # What CI already runs is kept, unless a flag chose otherwise.
    is_chosen = options.vendor or bool(options.source)
    if options.workflow and on_gitlab:
        # The job has no SSH key, unless the user knows better.
        is_reachable = source and (is_chosen or source.public_url.startswith("http"))
        plan_gitlab_job(plan, source if is_reachable else None, is_chosen, toolchains)
    elif options.workflow:
        action = source.action if source else None
        is_chosen = options.vendor or bool(options.source and action)
        plan_workflows(plan, action, is_chosen, options.hardened, toolchains)
    if source and options.source:
        _require_a_use(plan, source, options.workflow, by_ci=options.workflow and is_chosen)
    if options.vendor or (options.workflow and is_vendored_copy_used(plan)):
        plan_vendored_copy(plan)
    elif options.workflow and options.source:
        plan_vendored_copy_removal(plan)
    if options.workflow or options.vendor or options.hardened or options.owner:
        plan_code_owners(plan, options.owner, on_gitlab, is_required=options.hardened)


def _require_a_use(plan: SetupPlan, source: Source, has_ci: bool, by_ci: bool) -> None:
    """CI takes an Action only from GitHub, and an entry for pre-commit that is there is never changed."""
    entries = {
        path: text for path in (PRE_COMMIT_CONFIG, PREK_CONFIG) if "enforcer" in (text := plan.planned(path))
    }
    if any(source.url in text and source.revision in text for text in entries.values()):
        if has_ci and not by_ci:
            plan.notes.append(
                f"Only the commit hook runs {source.url}: a workflow can take no Action from there."
            )
    elif has_ci and not by_ci:
        raise EnforcerError(
            f"A workflow can take an Action only from GitHub, and --source names {source.url}.",
            "Give OWNER/enforcer@REVISION, or use --vendor to put the Action into this repository.",
        )
    elif entries:
        kept = f"Enforcer's entry in {min(entries)} was kept, so the commit hook does not use --source."
        if not by_ci:
            raise EnforcerError(kept, "Edit that entry's `repo` and `rev`.")
        plan.notes.append(kept)


def _before_committing(repository: Repository, report: Report, gentle: bool) -> Iterator[str]:
    """What stands between the user and their next commit. A second line is a command."""
    errors = [finding.rule for finding in report.findings if finding.severity == "error"]
    unproven = 0 if has_policy(repository, "HEAD") else errors.count("evidence-missing")
    if len(errors) > unproven:
        yield (
            f"The uncommitted work has {counted(len(errors) - unproven, 'error')}, so its commit would be "
            "refused: see `enforcer check`."
        )
    head = repository.resolve("HEAD")
    if head and not has_policy(repository, head) and (start := adoption(repository, head)):
        yield (
            "Enforcer was set up here before, and the commit that removed it holds no amendment. So `enforcer "
            f"done` still judges everything since {start[:7]}. Once this is committed, a person can accept what "
            'changed meanwhile:\nenforcer amend --reason "Use Enforcer again"'
        )
    if gentle and not has_policy(repository, "HEAD"):
        yield (
            "The gentle policy governs only later changes. Before any pass that has no evidence, commit it on "
            f"its own, and push it to the default branch:\n{commit_policy_alone(repository.root)}"
        )
    elif unproven:
        yield (
            f"{counted(unproven, 'uncommitted pass has', 'uncommitted passes have')} no evidence, so the "
            "commit would be refused. To keep the list as it is, start gently:\nenforcer init --gentle"
        )


def usual_key() -> Path | None:
    """The key to offer. One on a hardware token comes first: an agent cannot touch it."""
    names = ("id_ed25519_sk", "id_ecdsa_sk", "id_ed25519", "id_ecdsa", "id_rsa")
    keys = (Path.home() / ".ssh" / f"{name}.pub" for name in names)
    return next((key for key in keys if key.is_file()), None)


def _plan_signer(plan: SetupPlan, key: Path) -> None:
    """`key` is either half of the pair. Only the public half is read."""
    key = key.expanduser().absolute()
    public = key if key.suffix == ".pub" else key.with_name(f"{key.name}.pub")
    match = _PUBLIC_KEY.search(public.read_bytes()) if public.is_file() else None
    if match is None:
        raise EnforcerError(
            f"{public} is not an SSH public key.",
            "Name a key with its .pub file beside it. `ssh-keygen` makes one; give it a passphrase.",
        )
    kind, material = match[1].decode(), match[2].decode()
    name = re.sub(r"[^\w.@+-]", "-", plan.repository.ask("config", "user.email") or "owner")
    if not any(material in line.partition("#")[0] for line in plan.read(SIGNERS_PATH).text.splitlines()):
        plan.append(SIGNERS_PATH, [f'{name} namespaces="enforcer" {kind} {material}'])
    # Given the public half, ssh-keygen signs through ssh-agent.
    private = public.with_suffix("")
    plan.git_settings["enforcer.signingKey"] = str(private if private.is_file() else public)
