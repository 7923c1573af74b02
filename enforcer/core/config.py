"""`enforcer.toml`: its tables, and reading it with errors that name the setting."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, Literal, get_args

from enforcer.core.catalogue import RULES, Severity
from enforcer.core.documents.encoding import decode, with_plain_spaces
from enforcer.core.documents.stored import build_exactly
from enforcer.core.documents.validation import InvalidValue, first_invalid
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Snapshot
from enforcer.core.paths import CONFIG_PATH

RequiredLevel = Literal["attached", "recorded", "replayed", "discriminating", "sensitive"]
SEVERITY_ORDER = ("off", "note", "warning", "error")

_REMEDY = "Correct it; docs/configuration.md lists every setting."


class Section:
    """Each table is a dataclass, so that pydantic loads only for a file that has a fault."""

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
    # None demands that a pass be verified before it is merged or done, and lets it be committed before that.
    level: RequiredLevel | None = None
    checks: Literal["any", "trusted"] = "any"

    @property
    def always_replays(self) -> bool:
        """Whether no pass is taken on its files, so that a team need not commit what its receipts list."""
        return self.level not in (None, "attached", "recorded")


def _require_seconds(timeout: float) -> None:
    if not 0 < timeout < float("inf"):
        raise ValueError("timeout must be a number of seconds above 0")


@dataclass(frozen=True)
class Backend(Section):
    """A server: the command that starts it, and where it answers."""

    run: str
    url: str
    timeout: float = 60

    def __post_init__(self) -> None:
        _require_seconds(self.timeout)
        if not self.url.startswith(("http://", "https://")):
            raise ValueError("url must start with http:// or https://")


@dataclass(frozen=True)
class ServerSettings(Backend):
    """The app server that checks talk to. `{port}` in `run` and `url` stands for a free port."""

    # A second server, which the app calls. It is started first.
    backend: Backend | None = None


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
    # Stored policies have it. `done` always replays.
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
        is_demanded = rule.error_under in (self.evidence.level or "sensitive", self.evidence.checks)
        level = "error" if is_demanded else self.rules.get(finding.rule, rule.adjustable_severity)
        if level == "off":
            return None
        severity: Severity = level
        if finding.severity != "error":
            severity = min(level, finding.severity, key=SEVERITY_ORDER.index)
        return finding if severity == finding.severity else replace(finding, severity=severity)


def load_config(snapshot: Snapshot) -> Config:
    content = snapshot.read(CONFIG_PATH)
    return Config() if content is None else parse_config(content)


def readable_config(snapshot: Snapshot) -> Config | None:
    """None where the file is absent or cannot be read."""
    with suppress(EnforcerError):
        return load_config(snapshot) if CONFIG_PATH in snapshot else None
    return None


@lru_cache(maxsize=4)
def parse_config(content: bytes) -> Config:
    import tomllib

    try:
        data = _as_meant(tomllib.loads(with_plain_spaces(decode(content).text)))
    except (ValueError, DocumentError, RecursionError) as error:
        raise EnforcerError(f"{CONFIG_PATH} is not valid TOML: {error}.", "Correct that line.") from error
    config = build_exactly(Config, data) or _validate(data)
    for name in config.rules.keys() - RULES.keys():
        raise EnforcerError(f"{CONFIG_PATH}: [rules] names an unknown rule, {name}.", _suggest(name, RULES))
    return config


def _validate(data: dict[str, Any]) -> Config:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Config).validate_python(data)
    except ValidationError as error:
        raise _explain(first_invalid(error)) from error


def _as_meant(data: dict[str, Any]) -> dict[str, Any]:
    """A version in quotes, and a severity or a level in capitals, can mean only one thing."""
    if isinstance(version := data.get("version"), str) and version.strip().isdecimal():
        data["version"] = int(version)
    for table in (data[name] for name in ("rules", "evidence") if isinstance(data.get(name), dict)):
        for name, word in table.items():
            if isinstance(word, str):
                table[name] = "warning" if word.strip().lower() == "warn" else word.strip().lower()
    return data


def _explain(invalid: InvalidValue) -> EnforcerError:
    if invalid.is_unknown_key:
        # Where a setting has several forms, pydantic puts the name of a type among the keys.
        tables = [key for key in map(str, invalid.keys[:-1]) if key.isidentifier() and key.islower()]
        name = str(invalid.keys[-1])
        return EnforcerError(
            f"{CONFIG_PATH}: unknown setting {'.'.join([*tables, name])}.",
            _suggest(name, _settings_in(tables)),
        )
    if invalid.name == "version":
        is_later = isinstance(invalid.given, int) and invalid.given > 1
        return EnforcerError(
            f"{CONFIG_PATH} has version {invalid.given!r}, and this Enforcer reads version 1.",
            "Upgrade Enforcer, or set `version = 1`."
            if is_later
            else "Set `version = 1`: it is the version of this file's format, not Enforcer's release.",
        )
    words = invalid.words.replace("an object", "a table")
    return EnforcerError(f"{CONFIG_PATH}: {invalid.name}: {words}.", _REMEDY)


def _settings_in(tables: list[str]) -> list[str]:
    section: Any = Config
    for table in tables:
        kind = next(field.type for field in fields(section) if field.name == table)
        section = next(option for option in (kind, *get_args(kind)) if is_dataclass(option))
    return [field.name for field in fields(section)]


def _suggest(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, list(known), n=1)
    return f"Did you mean {close[0]}?" if close else _REMEDY
