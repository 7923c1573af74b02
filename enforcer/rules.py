"""The catalogue of rules."""

from typing import NamedTuple

from enforcer.findings import Severity


class Rule(NamedTuple):
    name: str
    severity: Severity


_SEVERITIES: dict[Severity, str] = {
    "error": """contract-deleted contract-unreadable contract-invalid criterion-deleted criterion-weakened
        criterion-edited criterion-extended criterion-skipped field-changed pass-with-caveat dependency-unmet
        evidence-missing evidence-invalid evidence-stale evidence-reused evidence-insufficient
        verification-changed verification-failed verification-vacuous policy-loosened amendment-unapproved
        done-too-early phase-skipped reflection-missing gate-decomposition gate-planning gate-outcome
        loop-invalid loop-blind""",
    "warning": """contract-untracked criterion-annotated criterion-regressed evidence-inherited
        progress-mismatch criterion-vague""",
    "note": "contract-retired criterion-added",
}

RULES = {name: Rule(name, severity) for severity, names in _SEVERITIES.items() for name in names.split()}
