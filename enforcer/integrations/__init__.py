"""Other tools: GitHub, coding agents, git hooks and the webhook, and setting them up."""
