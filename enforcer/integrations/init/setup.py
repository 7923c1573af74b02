"""`enforcer init`: the parts of the set-up, in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from enforcer.check import CheckOptions, run_check
from enforcer.check.report import Report
from enforcer.check.starting_point import adoption
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.paths import PRE_COMMIT_CONFIG, SIGNERS_PATH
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
    install_framework_hooks,
    is_lefthooks,
    lefthook_file,
    plan_framework,
    plan_lefthook,
)
from enforcer.integrations.init.plan import SetupPlan
from enforcer.integrations.init.policy import plan_policy
from enforcer.integrations.init.source import Source, installed_source, parse_source
from enforcer.integrations.init.workflows import plan_code_owners, plan_workflows
from enforcer.integrations.toolchains import Toolchain, setup_command, toolchains_of

_PUBLIC_KEY = regex(rb"((?:ssh|ecdsa|sk)-\S{1,80})\s+(AAAA[A-Za-z0-9+/=]+)")


@dataclass(frozen=True)
class InitOptions:
    gentle: bool = False
    suites: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    instructions: bool | None = None  # None: only bring a paragraph that is there up to date
    git_hooks: bool = True
    pre_commit: bool | None = None  # None: where the repository has its configuration
    workflow: bool = True
    ci: Literal["github", "gitlab"] | None = None  # None: by the remote
    hardened: bool = False
    owner: str | None = None
    source: str | None = None
    signing_key: Path | None = None


class InitResult(NamedTuple):
    report: Report  # of the uncommitted work, from before anything was written
    done: list[str]
    notes: list[str]


def initialise(repository: Repository, options: InitOptions) -> InitResult:
    source = parse_source(options.source) if options.source else installed_source()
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
    if options.instructions is not False:
        new = files_to_instruct(repository.root, options.agents) if options.instructions else []
        plan_instructions(plan, [*files_with_paragraph(repository.root), *new])
    done = plan.apply()
    if framework:
        install_framework_hooks(plan, framework)
        done.append("ran      pre-commit install")
    return InitResult(report, done, [*plan.notes, *_before_committing(repository, report, options.gentle)])


def _plan_hooks(plan: SetupPlan, options: InitOptions, source: Source | None) -> list[str] | None:
    """Returns the command with which pre-commit is to install its hooks."""
    lefthook = lefthook_file(plan)
    wants_framework = options.pre_commit
    if wants_framework is None:
        is_taken = lefthook and is_lefthooks(hooks_folder(plan) / "pre-commit")
        wants_framework = plan.inside(PRE_COMMIT_CONFIG).exists() and not is_taken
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
    if options.workflow and on_gitlab:
        plan_gitlab_job(plan, source, toolchains)
    elif options.workflow:
        plan_workflows(plan, source, options.hardened, toolchains)
    if options.hardened or options.owner:
        plan_code_owners(plan, options.owner, on_gitlab)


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
