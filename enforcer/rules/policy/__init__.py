"""`policy-loosened`: the configuration, the signers, and the hooks and workflows that run Enforcer."""

from collections.abc import Iterable

from enforcer.contracts.history.comparison import Comparison
from enforcer.core.findings import Finding
from enforcer.core.paths import may_be_policy


def changed_policy_files(comparison: Comparison) -> set[str]:
    # A schema can refer to any other data file.
    schemas = (".json", ".yaml", ".yml") if comparison.config.contracts.schemas else ()
    return {path for path in comparison.changed if may_be_policy(path) or path.lower().endswith(schemas)}


def check_policy(comparison: Comparison) -> Iterable[Finding]:
    if not (changed := changed_policy_files(comparison)):
        return ()
    # Few changes touch the policy, and its readers are many.
    from enforcer.rules.policy.changes import policy_findings

    return policy_findings(comparison.base, comparison.head, changed, comparison.commits)
