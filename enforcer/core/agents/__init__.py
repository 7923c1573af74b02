"""Every coding agent, one record each. The hooks, `init`, `run` and the policy rule all read this table."""

from enforcer.core.agents import claude, codex, cursor, gemini

AGENTS = {"claude": claude.AGENT, "codex": codex.AGENT, "cursor": cursor.AGENT, "gemini": gemini.AGENT}
