"""Proving a criterion: running its check or attaching files, then writing the receipt and the status."""
