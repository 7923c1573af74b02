"""The agents' own files, outside the repository. Whatever is missing or malformed reads as empty."""

import json
from pathlib import Path
from typing import Any

from enforcer.core.agents.model import Environment


def home(environment: Environment, variable: str, folder: str = "") -> Path:
    """The folder that `variable` names, or else `folder` in the user's home."""
    return Path(environment.get(variable) or Path(environment.get("HOME") or Path.home()) / folder)


def read_settings(file: Path) -> Any:
    import tomllib

    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix == ".toml":
            return tomllib.loads(text)
        return json.loads("\n".join(line for line in text.split("\n") if not line.lstrip().startswith("//")))
    except (OSError, ValueError, RecursionError):
        return None


def lookup(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data
