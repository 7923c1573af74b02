"""What the Markdown dialects share."""
