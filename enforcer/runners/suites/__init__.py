"""Running a test suite, and reading a result for each of its tests."""
