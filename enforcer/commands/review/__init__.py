"""The owner's inbox: what was done, what needs a decision, and recording those decisions together."""
