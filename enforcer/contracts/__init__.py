"""The contract model, and one reader a dialect."""
