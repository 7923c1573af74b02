"""What the JSON and YAML dialects share."""
