"""What every layer builds on: git, documents, configuration, the rule catalogue, paths and processes."""
