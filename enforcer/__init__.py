"""Enforcer makes a coding agent's list of what "done" means a contract."""

__version__ = "0.3.0"
# The name to install. On PyPI, `enforcer` is another project.
DISTRIBUTION = "done-enforcer"
