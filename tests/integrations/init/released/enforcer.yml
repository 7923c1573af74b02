# Make the check "enforcer" and the status "enforcer-verdict" required in the branch rules.
# The end of this workflow starts enforcer-verdict.yml, which knows it by its name.
name: Enforcer

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
  push:
    branches: ["main"]
  merge_group:

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}

jobs:
  # Runs the code of the pull request, so this job has no write token.
  replay:
    name: enforcer-replay
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read # approvals
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Install here the programs that your checks need. They run in a clean copy of the repository, so the
      # project's own dependencies go in `[verify] setup`, in enforcer.toml.
      - uses: _OWNER_/enforcer@v0.2.0
        with:
          task: replay

  enforcer:
    name: enforcer
    needs: replay
    # A skipped job counts as a success, so this one must run whatever became of the replay.
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read # approvals
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: _OWNER_/enforcer@v0.2.0
        with:
          replay: elsewhere
          replay-result: ${{ needs.replay.result }}
          comment: false # the verdict's workflow comments, also on forks
