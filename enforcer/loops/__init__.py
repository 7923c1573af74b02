"""`enforcer run` and `.loop` files: their engine and their commands."""
