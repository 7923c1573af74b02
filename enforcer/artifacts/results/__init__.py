"""Test reports, read into a result for each test."""
