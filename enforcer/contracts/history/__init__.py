"""Two versions of the contracts in, findings out."""
