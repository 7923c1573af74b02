"""`enforcer.toml`. The sections are dataclasses, so that pydantic loads only where the file exists."""

from enforcer.core.config.loading import CONFIG_PATH, load_config, parse_config
from enforcer.core.config.settings import Config

__all__ = ["CONFIG_PATH", "Config", "load_config", "parse_config"]
