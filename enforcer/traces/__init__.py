"""A trace is the record of one run: what was asked, what was planned, what was done and what came of it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from enforcer.traces.writer import TraceWriter, new_trace_path

__all__ = ["TraceWriter", "new_trace_path"]


def __getattr__(name: str) -> object:
    # Every `check` imports this package, and none of them writes a trace.
    if name not in __all__:
        raise AttributeError(name)
    from enforcer.traces import writer

    return getattr(writer, name)
