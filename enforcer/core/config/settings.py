"""The tables of `enforcer.toml`."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from enforcer.core.catalogue import RULES
from enforcer.core.catalogue.model import Severity
from enforcer.core.findings import Finding

RequiredLevel = Literal["attached", "recorded", "replayed", "discriminating", "sensitive"]
SEVERITY_ORDER = ("off", "note", "warning", "error")


class Section:
    # Ignoring a mistyped setting would silently leave a guard off.
    __pydantic_config__: ClassVar = {"extra": "forbid"}


@dataclass(frozen=True)
class ContractSettings(Section):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    checklists: tuple[str, ...] = ()
    # Whether the features of spec tools are contracts.
    spec_tools: bool = True
    free_fields: tuple[str, ...] = ()
    # Pattern of contract paths -> path of the JSON Schema that they must satisfy.
    schemas: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class EvidenceSettings(Section):
    level: RequiredLevel = "attached"
    checks: Literal["any", "trusted"] = "any"


def _require_seconds(timeout: float) -> None:
    if not 0 < timeout < float("inf"):
        raise ValueError("timeout must be a number of seconds above 0")


@dataclass(frozen=True)
class ServerSettings(Section):
    """The app server that checks talk to. `{port}` in `run` and `url` stands for a free port."""

    run: str
    url: str
    timeout: float = 60

    def __post_init__(self) -> None:
        _require_seconds(self.timeout)
        if not self.url.startswith(("http://", "https://")):
            raise ValueError("url must start with http:// or https://")


@dataclass(frozen=True)
class SuiteCommand(Section):
    """`report` is a path or a glob, for a runner that cannot be told where to write with `{report}`."""

    run: str
    report: str | None = None


@dataclass(frozen=True)
class VerifySettings(Section):
    """`run` serves criteria with no check of their own. `setup` prepares a clean copy for replay."""

    run: str | None = None
    setup: str | None = None
    timeout: float = 600
    browser: str | None = None
    server: ServerSettings | None = None
    suite: str | tuple[str | SuiteCommand, ...] | SuiteCommand | None = None
    # Whether `done` runs the checks again.
    rerun: bool = False

    def __post_init__(self) -> None:
        _require_seconds(self.timeout)
        if not all(command.run.strip() for command in self.suites):
            raise ValueError("suite must not be empty")

    @property
    def suites(self) -> tuple[SuiteCommand, ...]:
        given = self.suite if isinstance(self.suite, tuple) else () if self.suite is None else (self.suite,)
        return tuple(SuiteCommand(command) if isinstance(command, str) else command for command in given)


@dataclass(frozen=True)
class AgentSettings(Section):
    # Deny every other edit until an ISC file lists the criteria of the work in hand.
    require_list: bool = False


@dataclass(frozen=True)
class JudgeSettings(Section):
    url: str
    model: str
    timeout: float = 30


@dataclass(frozen=True)
class WebhookSettings(Section):
    url: str
    timeout: float = 10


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
        rule = RULES[finding.rule]
        is_demanded = rule.error_under in (self.evidence.level, self.evidence.checks)
        level = "error" if is_demanded else self.rules.get(finding.rule, rule.severity)
        if level == "off":
            return None
        severity: Severity = level
        if finding.severity != "error":
            severity = min(level, finding.severity, key=SEVERITY_ORDER.index)
        return finding if severity == finding.severity else replace(finding, severity=severity)
