"""The catalogue of rules. `enforcer explain`, SARIF, the HTML report and docs/rules.md all read it."""

from typing import get_args

from enforcer.core.catalogue import contract, evidence, process, specs
from enforcer.core.catalogue.model import Gate, Rule

# In the order that reports use.
GATES: tuple[Gate, ...] = get_args(Gate)
RULES: dict[str, Rule] = {
    rule.name: rule for rule in (*contract.RULES, *evidence.RULES, *process.RULES, *specs.RULES)
}

__all__ = ["GATES", "RULES", "Gate", "Rule"]
