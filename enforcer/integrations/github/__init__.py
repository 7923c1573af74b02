"""The GitHub Action: what an event compares, who approved it, and what is written back."""
