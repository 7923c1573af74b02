"""Approved changes to a contract, and requests for them."""
