"""The three gates on a run, and the phases and laws of the discipline."""
