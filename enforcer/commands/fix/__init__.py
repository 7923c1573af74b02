"""`check --fix`: undo what was refused, and keep everything else."""
