"""The settings that decide a verdict."""

from dataclasses import dataclass, field, replace
from typing import Literal

from enforcer.core.catalogue import RULES
from enforcer.core.catalogue.model import Severity
from enforcer.core.config.agents import AgentSettings
from enforcer.core.config.running import VerifySettings
from enforcer.core.config.section import Section
from enforcer.core.config.services import JudgeSettings, WebhookSettings
from enforcer.core.findings import Finding

RequiredLevel = Literal["attached", "recorded", "replayed", "discriminating"]
SEVERITY_ORDER = ("off", "note", "warning", "error")


@dataclass(frozen=True)
class ContractSettings(Section):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    checklists: tuple[str, ...] = ()
    free_fields: tuple[str, ...] = ()
    # Pattern of contract paths -> path of the JSON Schema that they must satisfy.
    schemas: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class EvidenceSettings(Section):
    level: RequiredLevel = "attached"
    checks: Literal["any", "trusted"] = "any"


@dataclass(frozen=True)
class Config(Section):
    version: Literal[1] = 1
    rules: dict[str, Literal["error", "warning", "note", "off"]] = field(default_factory=dict)
    contracts: ContractSettings = field(default_factory=ContractSettings)
    evidence: EvidenceSettings = field(default_factory=EvidenceSettings)
    verify: VerifySettings = field(default_factory=VerifySettings)
    agents: AgentSettings = field(default_factory=AgentSettings)
    judge: JudgeSettings | None = None
    webhook: WebhookSettings | None = None

    def grade(self, finding: Finding) -> Finding | None:
        """Give a finding its final severity, or None where its rule is off."""
        default = RULES[finding.rule].severity
        level = self.rules.get(finding.rule, default)
        if level == "off":
            return None
        severity: Severity = level
        if finding.severity != "error":
            severity = min(level, finding.severity, key=SEVERITY_ORDER.index)
        return finding if severity == finding.severity else replace(finding, severity=severity)
