"""`[verify]`: how checks are run."""

from dataclasses import dataclass

from enforcer.config.section import Section


@dataclass(frozen=True)
class ServerSettings(Section):
    run: str
    url: str
    timeout: float = 60


@dataclass(frozen=True)
class VerifySettings(Section):
    run: str | None = None
    setup: str | None = None
    timeout: float = 600
    browser: str | None = None
    server: ServerSettings | None = None
