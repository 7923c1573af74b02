"""Claude Code."""

from enforcer.core.agents.model import Agent, Json, Preset, Reply, aside


def answer(event: str, reply: Reply) -> Json:
    if event == "PreToolUse":
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
        return {"hookSpecificOutput": {"hookEventName": event, **decision}}
    return {"decision": "block", "reason": reply.text} if reply.kind == "refuse" else aside(event, reply)


AGENT = Agent(
    settings=(".claude/settings.json", ".claude/settings.local.json"),
    events={
        "SessionStart": "start",
        "PreToolUse": "before",
        "PostToolUse": "after",
        "Stop": "stop",
        # A command can damage the list and then fail.
        "PostToolUseFailure": "after",
    },
    shell_tools=("Bash", "PowerShell", "Monitor"),
    edit_tools=("Edit", "MultiEdit", "Write"),
    answer=answer,
    needs_strict_json=True,
    preset=Preset(
        ("-p", "--tools", "Read,Grep,Glob,Skill"),
        ("-p", "--permission-mode", "acceptEdits", "--allowedTools", "Bash(enforcer ask *)"),
    ),
)
