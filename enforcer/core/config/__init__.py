"""`enforcer.toml`. The sections are dataclasses, so that pydantic loads only where the file exists."""

from enforcer.core.config.loading import load_config, parse_config, readable_config
from enforcer.core.config.settings import Config

__all__ = ["Config", "load_config", "parse_config", "readable_config"]
