"""Hooks for coding agents. They run on every tool call, so the first modules import next to nothing."""
