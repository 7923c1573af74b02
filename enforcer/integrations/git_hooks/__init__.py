"""What the git hooks check, and what they make of the result."""
