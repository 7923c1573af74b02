"""The work queue: where one contract stands, what to do next, and whether it is done."""
