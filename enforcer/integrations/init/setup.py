"""`enforcer init`: the parts of the set-up, in order."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from enforcer.check import CheckOptions, run_check
from enforcer.check.report import Report
from enforcer.core.config import parse_config
from enforcer.core.git import Repository
from enforcer.core.paths import CONFIG_PATH, PRE_COMMIT_CONFIG
from enforcer.core.text import counted
from enforcer.integrations.git_hooks.first_policy import commit_policy_alone, has_policy
from enforcer.integrations.init.agent_hooks import plan_agent
from enforcer.integrations.init.framework import install_framework_hooks, plan_framework
from enforcer.integrations.init.git_hooks import plan_git_hooks
from enforcer.integrations.init.plan import Plan
from enforcer.integrations.init.signing import plan_signer
from enforcer.integrations.init.source import installed_source, parse_source
from enforcer.integrations.init.workflows import plan_code_owners, plan_workflows

_OPENING = """\
# Enforcer's policy. Tighten it freely; loosening it takes a person's approval.
version = 1

[rules]
"""
_GENTLE = """\
# A gentle start: the wording is locked, and a pass without evidence only warns.
# Delete the next line to demand evidence.
evidence-missing = "warning"
"""
_INHERITED = """\
# Some passes have no evidence yet. Once they have, make this an error:
# evidence-inherited = "error"
"""
_CLEAN = """\
# Every pass has evidence, so one without can only have got round the check.
evidence-inherited = "error"
"""


@dataclass(frozen=True)
class InitOptions:
    gentle: bool = False
    agents: tuple[str, ...] = ()
    git_hooks: bool = True
    pre_commit: bool | None = None  # None: where the repository has its configuration
    workflow: bool = True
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
    plan = Plan(repository)
    _plan_policy(plan, report, options.gentle)
    framework = None
    wants_framework = (
        plan.inside(PRE_COMMIT_CONFIG).exists() if options.pre_commit is None else options.pre_commit
    )
    if options.git_hooks and wants_framework:
        framework = plan_framework(plan, source)
    elif options.git_hooks:
        plan_git_hooks(plan)
    if options.workflow:
        plan_workflows(plan, source, options.hardened)
    if options.hardened or options.owner:
        plan_code_owners(plan, options.owner)
    if options.signing_key:
        plan_signer(plan, options.signing_key)
    for agent in dict.fromkeys(options.agents):
        plan_agent(plan, agent)
    if not shutil.which("enforcer"):
        plan.notes.append(
            "`enforcer` is not on PATH, where agents and their hooks look for it. Add it there."
        )
    done = plan.apply()
    if framework:
        install_framework_hooks(plan, framework)
        done.append("ran      pre-commit install")
    return InitResult(report, done, [*plan.notes, *_before_committing(repository, report, options.gentle)])


def _plan_policy(plan: Plan, report: Report, gentle: bool) -> None:
    file = plan.inside(CONFIG_PATH)
    is_first = not has_policy(plan.repository, "HEAD")
    untouched = is_first and plan.read(CONFIG_PATH).text in (_OPENING + _INHERITED, _OPENING + _CLEAN)
    if not file.exists() or (gentle and untouched):
        unproven = any(entry.proven < entry.passing for entry in report.contracts)
        plan.write(CONFIG_PATH, _OPENING + (_GENTLE if gentle else _INHERITED if unproven else _CLEAN))
    elif parse_config(file.read_bytes()).rules.get("evidence-missing", "error") == "error" and gentle:
        plan.notes.append(f"{CONFIG_PATH} exists and was kept, so --gentle changed nothing.")


def _before_committing(repository: Repository, report: Report, gentle: bool) -> Iterator[str]:
    """What stands between the user and their next commit. A second line is a command."""
    errors = [finding.rule for finding in report.findings if finding.severity == "error"]
    unproven = 0 if has_policy(repository, "HEAD") else errors.count("evidence-missing")
    if len(errors) > unproven:
        yield (
            f"The uncommitted work has {counted(len(errors) - unproven, 'error')}, so its commit would be "
            "refused: see `enforcer check`."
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
