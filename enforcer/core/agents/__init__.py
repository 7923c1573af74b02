"""Every coding agent, one record each. The hooks, `init`, `run` and the policy rule all read this table."""

from enforcer.core.agents import claude, codex, copilot, cursor, gemini, opencode

_RECORDS = (claude.AGENT, codex.AGENT, copilot.AGENT, cursor.AGENT, gemini.AGENT, opencode.AGENT)
AGENTS = {agent.name: agent for agent in _RECORDS}
