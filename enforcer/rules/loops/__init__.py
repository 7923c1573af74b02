"""The rules on loop files."""
