"""What GitHub and GitLab have in common: what to compare in a shallow clone, and the one comment."""
