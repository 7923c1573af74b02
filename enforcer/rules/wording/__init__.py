"""The rules on a contract's own text: what was deleted, softened, skipped or left invalid."""
