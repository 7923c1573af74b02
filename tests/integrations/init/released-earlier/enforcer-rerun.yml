# A review can approve an amendment, or withdraw that approval, so this starts the checks again.
name: Enforcer rerun

on: # zizmor: ignore[dangerous-triggers] Takes no code or artifact from the run that triggered it
  workflow_run:
    workflows: [Enforcer review]
    types: [completed]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.workflow_run.head_sha }}-${{ github.event.workflow_run.conclusion }}

jobs:
  rerun:
    name: enforcer-rerun
    if: github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    permissions:
      actions: write # to start the check again
      contents: read
      pull-requests: read # whether the pull request brings an amendment
    steps:
      - uses: _OWNER_/enforcer@v0.2.0
        with:
          task: rerun
