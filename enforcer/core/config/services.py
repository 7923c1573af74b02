"""`[judge]` and `[webhook]`: the only places that `check` may contact."""

from dataclasses import dataclass

from enforcer.core.config.section import Section


@dataclass(frozen=True)
class JudgeSettings(Section):
    url: str
    model: str
    timeout: float = 30


@dataclass(frozen=True)
class WebhookSettings(Section):
    url: str
    timeout: float = 10
