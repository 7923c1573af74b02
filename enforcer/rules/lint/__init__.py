"""Requests and criteria: what was asked, and whether the list can show that it was done."""
