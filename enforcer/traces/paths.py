"""Where traces are kept. Every `check` loads this, so it imports nothing."""

TRACE_FOLDER = ".enforcer/traces/"


def is_trace_path(path: str) -> bool:
    return path.startswith(TRACE_FOLDER) and path.lower().endswith((".trace", ".json"))
