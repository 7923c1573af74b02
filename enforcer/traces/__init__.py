"""A trace is the record of one run: what was asked, what was planned, what was done and what came of it."""

from enforcer.traces.writer import TraceWriter, new_trace_path

__all__ = ["TraceWriter", "new_trace_path"]
