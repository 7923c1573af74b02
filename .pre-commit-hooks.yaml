# `always_run` matters: pre-commit skips a hook with a file filter when the only change is a deletion.
- id: enforcer
  name: Enforcer
  description: Refuses a commit that drops, softens or falsely passes a criterion.
  entry: enforcer git-hook pre-commit
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: enforcer-push
  name: Enforcer (whole branch)
  description: Checks every commit of a push, including those that skipped the hooks.
  entry: enforcer git-hook pre-push
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-push]
  minimum_pre_commit_version: 3.2.0
