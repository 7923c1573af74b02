"""One reader for each dialect, and the parts that they share."""
