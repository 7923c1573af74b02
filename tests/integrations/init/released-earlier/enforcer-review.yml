# A review can approve an amendment, or withdraw that approval. A second check would leave the first one's
# result standing, so this starts the first one again.
name: Enforcer review

on:
  pull_request_review:
    types: [submitted, dismissed]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}-${{ github.event.review.state }}

jobs:
  rerun:
    name: enforcer-rerun
    if: github.event.review.state != 'commented'
    runs-on: ubuntu-latest
    permissions:
      actions: write # to start the check again
      contents: read
      pull-requests: read # whether the pull request brings an amendment
    steps:
      - uses: _OWNER_/enforcer@v0.2.0
        with:
          task: rerun
