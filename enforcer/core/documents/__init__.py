"""Text files as people save them: encodings, JSON and YAML, with the place of every value."""
