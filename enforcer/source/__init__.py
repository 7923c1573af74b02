"""The project's tests and functions, as syntax trees. `model` and `languages` do not load tree-sitter."""
