"""Claude Code."""

from enforcer.core.agents.model import GO_ON, SAY_SO, Agent, Json, Preset, Reply, aside, home


def answer(event: str, reply: Reply) -> Json:
    if event == "PreToolUse" and reply.kind == "refuse":
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
        return {"hookSpecificOutput": {"hookEventName": event, **decision}}
    return {"decision": "block", "reason": reply.text} if reply.kind == "refuse" else aside(event, reply)


AGENT = Agent(
    name="claude",
    title="Claude Code",
    settings=(".claude/settings.json", ".claude/settings.local.json"),
    events={
        "SessionStart": "start",
        "PreToolUse": "before",
        "PostToolUse": "after",
        "Stop": "stop",
        # A command can damage the list and then fail.
        "PostToolUseFailure": "after",
        # It reloads its settings while it runs, so one command could switch the hooks off.
        "ConfigChange": "settings",
    },
    shell_tools=("Bash", "PowerShell", "Monitor"),
    edit_tools=("Edit", "MultiEdit", "Write"),
    answer=answer,
    signs=(".claude", "CLAUDE.md"),
    instructions="CLAUDE.md",
    shell_variable="CLAUDECODE",
    session_variable="CLAUDE_CODE_SESSION_ID",
    # Copilot runs these hooks too.
    fallback=GO_ON,
    first_fallback=SAY_SO,
    needs_strict_json=True,
    user_settings=lambda environment: home(environment, "CLAUDE_CONFIG_DIR", ".claude") / "settings.json",
    searches_upward=False,
    preset=Preset(
        ("-p", "--tools", "Read,Grep,Glob,Skill"),
        ("-p", "--permission-mode", "acceptEdits", "--allowedTools", "Bash(enforcer ask *)"),
    ),
)
