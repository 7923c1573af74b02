"""`[agents]`: what the hooks for coding agents demand."""

from dataclasses import dataclass

from enforcer.core.config.section import Section


@dataclass(frozen=True)
class AgentSettings(Section):
    # Deny every other edit until an ISC file lists the criteria of the work in hand.
    require_list: bool = False
