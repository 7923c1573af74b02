"""Proving a criterion: running its check or attaching files, then writing the receipt and the status."""

from enforcer.commands.verify.single import verify_criterion

__all__ = ["verify_criterion"]
