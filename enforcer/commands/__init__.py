"""What the commands other than `check` do."""
