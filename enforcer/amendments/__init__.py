"""Requests, amendments, signatures and their ledger."""
