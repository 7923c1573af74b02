"""Preparing and recording amendments, and recording requests for them."""
