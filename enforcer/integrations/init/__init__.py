"""Setting Enforcer up in a repository, and what its git hooks check."""
