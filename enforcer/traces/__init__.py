"""A trace is the record of one run: what was asked, what was planned, what was done and what came of it."""

from enforcer.traces.model import TRACE_FOLDER, Phase
from enforcer.traces.writer import TraceWriter, new_trace_path

__all__ = ["TRACE_FOLDER", "Phase", "TraceWriter", "new_trace_path"]
