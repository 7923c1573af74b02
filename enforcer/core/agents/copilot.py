"""GitHub Copilot CLI. Its events are named as Claude Code's, since only then does a payload name its event."""

from pathlib import Path

from enforcer.core.agents.model import (
    GO_ON,
    SAY_SO,
    Agent,
    Environment,
    HookTrust,
    Json,
    Preset,
    Reply,
    aside,
    home,
    lookup,
    read_settings,
)


def answer(event: str, reply: Reply) -> Json:
    if reply.kind == "refuse" and event == "PreToolUse":
        return {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
    if reply.kind == "refuse":
        return {"decision": "block", "reason": reply.text}
    return {"additionalContext": reply.text} if reply.kind == "inform" else aside(event, reply)


def _home(environment: Environment) -> Path:
    return home(environment, "COPILOT_HOME", ".copilot")


def _is_trusted(root: Path, environment: Environment) -> bool:
    folders = lookup(read_settings(_home(environment) / "config.json"), "trustedFolders")
    listed = isinstance(folders, list) and any(root.is_relative_to(str(folder)) for folder in folders)
    return listed or environment.get("COPILOT_ALLOW_ALL") == "true"


AGENT = Agent(
    name="copilot",
    title="Copilot CLI",
    settings=(
        ".github/hooks/enforcer.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ),
    events={
        "SessionStart": "start",
        "PreToolUse": "before",
        "PostToolUse": "after",
        "PostToolUseFailure": "after",
        "Stop": "stop",
    },
    shell_tools=("Bash",),
    edit_tools=("Edit", "Write"),
    answer=answer,
    signs=(".github/copilot-instructions.md", ".github/copilot", ".github/hooks", ".github/instructions"),
    instructions="AGENTS.md",
    shell_variable="COPILOT_CLI",
    session_variable="COPILOT_AGENT_SESSION_ID",
    message_field=None,
    # Claude Code inherits the variable when Copilot starts it, but its payloads name a transcript and no time.
    recognises=lambda payload, environment: (
        "COPILOT_CLI" in environment and ("timestamp" in payload or "transcript_path" not in payload)
    ),
    denies_on_error=True,
    new_settings='{\n  "version": 1\n}\n',
    nests_handlers=False,
    fallback=GO_ON,
    first_fallback=SAY_SO,
    timeout_field="timeoutSec",
    user_settings=lambda environment: _home(environment) / "settings.json",
    trust=HookTrust(
        _is_trusted, "Copilot CLI runs a project's hooks only in a folder that you told it to trust."
    ),
    # It cannot allow one subcommand of a program that it does not know.
    preset=Preset(
        ("--silent", "--no-ask-user", "--deny-tool=write", "--deny-tool=shell"),
        ("--silent", "--no-ask-user", "--allow-tool=write", "--allow-tool=shell(enforcer:*)"),
    ),
)
