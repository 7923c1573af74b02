"""Spec tools. Each module has `read` for its requirements, and `plan` for the tasks beside them."""
