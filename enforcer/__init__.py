"""Enforcer makes a coding agent's list of what "done" means a contract."""

__version__ = "0.2.0"
