"""Running locked checks again in clean copies: on head, and then on the base, where they must fail."""
