"""Piecing a trace together from a coding agent's own log."""
