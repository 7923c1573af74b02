"""`[agents]`: what the hooks for coding agents demand."""

from dataclasses import dataclass

from enforcer.config.section import Section


@dataclass(frozen=True)
class AgentSettings(Section):
    require_list: bool = False
