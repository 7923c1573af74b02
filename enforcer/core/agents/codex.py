"""Codex, which understands Claude Code's answers."""

from enforcer.core.agents import claude
from enforcer.core.agents.model import Agent, Preset

AGENT = Agent(
    settings=(".codex/hooks.json", ".codex/config.toml"),
    events={"SessionStart": "start", "PreToolUse": "before", "PostToolUse": "after", "Stop": "stop"},
    shell_tools=("Bash",),
    edit_tools=("apply_patch",),
    answer=claude.answer,
    needs_strict_json=True,
    after_init="Codex skips a new hook until you trust it: run /hooks there.",
    preset=Preset(("exec", "--sandbox", "read-only"), ("exec", "--sandbox", "workspace-write"), ("-",)),
)
