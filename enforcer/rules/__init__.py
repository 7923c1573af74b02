"""Findings from a comparison, one package for each family of rules."""
