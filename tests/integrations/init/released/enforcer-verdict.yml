# GitHub takes this file from the default branch, so a pull request cannot edit it. It checks the pull request
# again, and sets the status "enforcer-verdict" on its head commit. That is safe only while the pull request
# is read as data: never check out or run its code here.
name: Enforcer verdict

on: # zizmor: ignore[dangerous-triggers] Takes no code or artifact from the run that triggered it
  workflow_run:
    workflows: ["Enforcer"]
    types: [completed]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.workflow_run.head_sha }}-${{ github.event.workflow_run.event }}

jobs:
  verdict:
    name: enforcer-report
    if: github.event.workflow_run.event != 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # the comment and suggestions
      statuses: write # the verdict
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: _OWNER_/enforcer@v0.2.0
        with:
          task: verdict
          replay: elsewhere
          replay-result: ${{ github.event.workflow_run.conclusion }}
