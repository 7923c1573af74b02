"""Running one criterion's check: `run`, `http`, `file`, `unchanged` or `browser`."""
