"""Gemini CLI."""

from enforcer.core.agents.model import Agent, Json, Preset, Reply, aside


def answer(event: str, reply: Reply) -> Json:
    return {"decision": "deny", "reason": reply.text} if reply.kind == "refuse" else aside(event, reply)


AGENT = Agent(
    settings=(".gemini/settings.json",),
    events={"SessionStart": "start", "BeforeTool": "before", "AfterTool": "after", "AfterAgent": "stop"},
    shell_tools=("run_shell_command",),
    edit_tools=("write_file", "replace"),
    answer=answer,
    message_field="prompt_response",
    timeout_units_per_second=1000,
    after_init="Gemini CLI runs a project's hooks only in a trusted folder.",
    # Its plan mode goes on to carry the plan out when nobody is there; its default mode denies every write.
    preset=Preset(("--approval-mode", "default"), ("--approval-mode", "auto_edit")),
)
