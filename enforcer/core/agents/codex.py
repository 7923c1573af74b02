"""Codex, which understands Claude Code's answers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from enforcer.core.agents import claude
from enforcer.core.agents.model import (
    Agent,
    Environment,
    HookTrust,
    Json,
    Preset,
    home,
    lookup,
    read_settings,
)
from enforcer.core.text import text_hash

_HOOKS = ".codex/hooks.json"


def _config(environment: Environment) -> Path:
    return home(environment, "CODEX_HOME", ".codex") / "config.toml"


def _is_trusted(root: Path, environment: Environment) -> bool:
    """The project is trusted, and so is each of Enforcer's hooks, exactly as it is written now."""
    config, root = read_settings(_config(environment)), _main_checkout(root)
    if lookup(config, "projects", str(root), "trust_level") != "trusted":
        return False
    for key, digest in _hook_hashes(root / _HOOKS):
        state = lookup(config, "hooks", "state", key)
        if lookup(state, "trusted_hash") != digest or lookup(state, "enabled") is False:
            return False
    return True


def _main_checkout(root: Path) -> Path:
    """A worktree runs the hooks of the checkout that it was added to, and shares its trust."""
    with suppress(OSError, ValueError):
        git_dir = (
            root / (root / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        ).resolve()
        if git_dir.parent.name == "worktrees":
            return git_dir.parents[2]
    return root


def _hook_hashes(file: Path) -> Iterator[tuple[str, str]]:
    settings = read_settings(file)
    for event in AGENT.events:
        label = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        for outer, group in _objects(lookup(settings, "hooks", event)):
            for inner, handler in _objects(group.get("hooks")):
                if AGENT.command in str(handler.get("command")):
                    filled = {"timeout": 600, "async": False, **handler}
                    identity = {**group, "event_name": label, "hooks": [filled]}
                    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
                    yield f"{file}:{label}:{outer}:{inner}", f"sha256:{text_hash(text)}"


def _objects(value: object) -> list[tuple[int, Json]]:
    numbered = enumerate(value if isinstance(value, list) else ())
    return [(index, item) for index, item in numbered if isinstance(item, dict)]


AGENT = Agent(
    name="codex",
    title="Codex",
    settings=(_HOOKS, ".codex/config.toml"),
    events={"SessionStart": "start", "PreToolUse": "before", "PostToolUse": "after", "Stop": "stop"},
    shell_tools=("Bash",),
    edit_tools=("apply_patch",),
    answer=claude.answer,
    signs=(".codex",),
    instructions="AGENTS.md",
    shell_variable="CODEX_THREAD_ID",
    session_variable="CODEX_SESSION_ID",
    needs_strict_json=True,
    user_settings=_config,
    trust=HookTrust(_is_trusted, "Codex skips a new hook until you trust it: run /hooks there."),
    preset=Preset(("exec", "--sandbox", "read-only"), ("exec", "--sandbox", "workspace-write"), ("-",)),
)
