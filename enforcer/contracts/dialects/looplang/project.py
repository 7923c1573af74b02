"""The project's defaults: the nearest `loop.config` or `.looprc` at or above a loop file."""

from collections.abc import Callable
from pathlib import PurePath

from enforcer.contracts.dialects.looplang.model import Settings
from enforcer.contracts.dialects.looplang.parser import parse
from enforcer.contracts.names import companion_paths
from enforcer.core.documents.encoding import decode


def find_defaults(loop_path: PurePath, exists: Callable[[str], bool]) -> str | None:
    return next(filter(exists, companion_paths(str(loop_path), "loop")), None)


def parse_defaults(path: str, content: bytes) -> Settings:
    """Raises DocumentError."""
    settings = parse(decode(content).text).settings
    cycle = settings.cycle._replace(level="project") if settings.cycle.line else settings.cycle
    return Settings(cycle, settings.values, path, frozenset(settings.values))
