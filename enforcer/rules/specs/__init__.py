"""What is special to the spec tools' features: planning, deltas, archives, tasks and the gates on a plan."""
