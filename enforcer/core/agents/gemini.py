"""Gemini CLI."""

from pathlib import Path

from enforcer.core.agents.model import (
    GO_ON,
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
    return {"decision": "deny", "reason": reply.text} if reply.kind == "refuse" else aside(event, reply)


def _settings(environment: Environment) -> Path:
    return home(environment, "GEMINI_CLI_HOME") / ".gemini" / "settings.json"


def _is_trusted(root: Path, environment: Environment) -> bool:
    settings = _settings(environment)
    asks = lookup(read_settings(settings), "security", "folderTrust", "enabled") is not False
    if not asks or environment.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    file = environment.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or settings.with_name("trustedFolders.json")
    rules = read_settings(Path(file))
    # The longest path that covers the folder decides.
    for path in sorted(rules if isinstance(rules, dict) else (), key=len, reverse=True):
        if root.is_relative_to(Path(path).parent if rules[path] == "TRUST_PARENT" else path):
            return rules[path] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


AGENT = Agent(
    name="gemini",
    title="Gemini CLI",
    settings=(".gemini/settings.json",),
    events={"SessionStart": "start", "BeforeTool": "before", "AfterTool": "after", "AfterAgent": "stop"},
    shell_tools=("run_shell_command",),
    edit_tools=("write_file", "replace"),
    answer=answer,
    signs=(".gemini", "GEMINI.md"),
    instructions="GEMINI.md",
    shell_variable="GEMINI_CLI",
    message_field="prompt_response",
    repeats_messages=True,
    # Its shell sets `core.hooksPath` to nothing.
    runs_git_hooks=False,
    # It shows the shell's own complaint. On Windows its shell may be one that has no `||`.
    fallback=GO_ON,
    timeout_units_per_second=1000,
    user_settings=_settings,
    trust=HookTrust(
        _is_trusted, "Gemini CLI runs a project's hooks only in a trusted folder: see /permissions."
    ),
    searches_upward=False,
    # Its plan mode goes on to carry the plan out when nobody is there; its default mode denies every write.
    preset=Preset(
        ("--approval-mode", "default"),
        ("--approval-mode", "auto_edit", "--allowed-tools=run_shell_command(enforcer ask)"),
    ),
)
