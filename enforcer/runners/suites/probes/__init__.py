"""Small programs that run inside a project's test runner, where its own reports say too little.

Each is copied beside its job's report. It reads the tests that are wanted from `STEM.plan`, and at the
end of the run writes `STEM.report`. They import nothing of Enforcer's, and run on old interpreters.
"""
