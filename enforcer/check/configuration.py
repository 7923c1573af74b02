"""Which configuration governs a change, and which may name a service. Every command asks here."""

from contextlib import suppress
from dataclasses import replace

from enforcer.amendments.ledger import Ledger
from enforcer.core.config import Config, load_config, parse_config, readable_config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository, Snapshot, bases
from enforcer.core.git.bases import working_sides
from enforcer.core.git.snapshot import Sides
from enforcer.core.paths import CONFIG_PATH, SIGNERS_PATH


def governing_config(sides: Sides, ledger: Ledger, is_base_trusted: bool = False) -> Config:
    """The base's, so that a change cannot loosen its own check.

    The judge and the webhook get secrets, so they come from where the branch began, whatever the base is.
    """
    config = readable_config(sides.base)
    if config is None:
        # A broken file in the base must not block the change that mends it, only those that leave it broken.
        load_config(sides.head)
    if CONFIG_PATH in sides.changed and (proposed := readable_config(sides.head)):
        config = _with_what_counts_at_once(config or Config(), proposed, config is None, sides, ledger)
    config = config or Config()
    if (config.judge or config.webhook) and not is_base_trusted:
        trusted = _where_the_branch_began(sides.base.repository)
        return replace(config, judge=trusted.judge, webhook=trusted.webhook)
    return config


def recent_base(sides: Sides) -> Snapshot:
    """Where the base is older than the branch and the policy has changed since: the branch's own base."""
    repository, base = sides.base.repository, sides.base.commit
    if sides.changed.isdisjoint((CONFIG_PATH, SIGNERS_PATH)):
        return sides.base
    recent = working_sides(repository).base
    is_later = (
        base
        and recent.commit not in (None, base)
        and repository.merge_base(base, recent.commit or "") == base
    )
    return recent if is_later else sides.base


def since_approved_policy(sides: Sides, recent: Snapshot, ledger: Ledger) -> Sides:
    """The sides to take the policy from. A later policy counts if a person approved all that it loosened."""
    if recent is sides.base:
        return sides
    from enforcer.rules.policy.settings import config_loosenings

    with suppress(EnforcerError):
        loosened = [one.change for one in config_loosenings(sides.base, recent)]
        if not loosened or ledger.covers(loosened):
            return Sides(recent, sides.head, sides.changed | {CONFIG_PATH})
    return sides


def _with_what_counts_at_once(
    config: Config, proposed: Config, is_first: bool, sides: Sides, ledger: Ledger
) -> Config:
    """More files to guard; and how checks are run, in a first policy or once a person has approved it."""
    added = (pattern for pattern in proposed.contracts.include if not pattern.startswith("!"))
    include = (*config.contracts.include, *(name for name in added if name not in config.contracts.include))
    spec_tools = proposed.contracts.spec_tools or config.contracts.spec_tools
    config = replace(config, contracts=replace(config.contracts, include=include, spec_tools=spec_tools))
    if proposed.verify != config.verify and (is_first or _is_verify_approved(sides, ledger)):
        return replace(config, verify=proposed.verify)
    return config


def _is_verify_approved(sides: Sides, ledger: Ledger) -> bool:
    from enforcer.rules.policy.settings import config_loosenings

    changes = (one.change for one in config_loosenings(sides.base, sides.head))
    return ledger.covers([change for change in changes if change.subject.startswith("verify.")])


def _where_the_branch_began(repository: Repository) -> Config:
    head, default = repository.resolve("HEAD"), bases.default_branch(repository)
    with suppress(EnforcerError):
        if default is None:
            # CI often clones one branch alone, and then nothing shows what the base had.
            commit = None if repository.ask("remote") else head
        else:
            is_default = default == f"refs/heads/{repository.branch}"
            commit = head if head is None or is_default else bases.branch_point(repository, head)
        if commit and (found := repository.find_object(f"{commit}:{CONFIG_PATH}")):
            return parse_config(found[1])
    return Config()


def open_working_tree(repository: Repository) -> tuple[Snapshot, Config]:
    """For the commands that give no verdict on a change.

    They take `[verify]` as it is on disk, so that a new setting can be tried before a person approves it.
    `check` refuses the setting until then, and any receipt that a setting left behind.
    """
    sides = working_sides(repository)
    config = governing_config(sides, Ledger(sides.base, sides.head))
    return sides.head, replace(config, verify=load_config(sides.head).verify)
