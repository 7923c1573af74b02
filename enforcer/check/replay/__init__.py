"""Running locked checks again in clean copies: on head, and then without the work, where they must fail."""
