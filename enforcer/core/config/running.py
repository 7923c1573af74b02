"""`[verify]`: how checks are run."""

from dataclasses import dataclass

from enforcer.core.config.section import Section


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
class VerifySettings(Section):
    """`run` serves criteria with no check of their own. `setup` prepares a clean copy for replay."""

    run: str | None = None
    setup: str | None = None
    timeout: float = 600
    browser: str | None = None
    server: ServerSettings | None = None

    def __post_init__(self) -> None:
        _require_seconds(self.timeout)
