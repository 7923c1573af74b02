"""OpenCode, which has plugins in place of hooks. `opencode.js` passes their events on."""

from enforcer.core.agents.model import Agent, Preset

AGENT = Agent(
    name="opencode",
    title="OpenCode",
    settings=(".opencode/plugins/enforcer.js",),
    events={"start": "start", "before": "before", "after": "after", "saying": "saying", "stop": "stop"},
    shell_tools=("bash",),
    edit_tools=("edit", "write", "apply_patch"),
    answer=lambda _, reply: {reply.kind: reply.text},
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    instructions="AGENTS.md",
    shell_variable="OPENCODE",
    plugin="opencode.js",
    preset=Preset(
        ("run",),
        ("run",),
        reading_variables=(("OPENCODE_PERMISSION", '{"edit": "deny", "bash": "deny"}'),),
        writing_variables=(("OPENCODE_PERMISSION", '{"bash": {"*": "deny", "enforcer ask *": "allow"}}'),),
    ),
)
