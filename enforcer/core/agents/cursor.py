"""Cursor."""

from enforcer.core.agents.model import Agent, Json, Reply


def answer(event: str, reply: Reply) -> Json:
    if event == "stop":
        return {"followup_message": reply.text} if reply.kind == "refuse" else {}
    if reply.kind == "refuse":
        return {"permission": "deny", "user_message": reply.text, "agent_message": reply.text}
    return {"additional_context": reply.text} if reply.kind == "inform" else {}


AGENT = Agent(
    name="cursor",
    title="Cursor",
    settings=(".cursor/hooks.json",),
    events={
        "sessionStart": "start",
        "preToolUse": "before",
        "postToolUse": "after",
        "afterAgentResponse": "said",
        "stop": "stop",
    },
    shell_tools=("Shell",),
    edit_tools=("Write", "StrReplace", "Delete", "ApplyPatch"),
    answer=answer,
    signs=(".cursor", ".cursorrules"),
    instructions="AGENTS.md",
    shell_variable="CURSOR_AGENT",
    message_field="text",
    recognises=lambda payload, _: "cursor_version" in payload,
    new_settings='{\n  "version": 1\n}\n',
    nests_handlers=False,
)
