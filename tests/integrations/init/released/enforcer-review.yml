# A review of a fork's pull request gets no write token. Finishing this workflow starts enforcer-rerun.yml,
# which has one.
name: Enforcer review

on:
  pull_request_review:
    types: [submitted, dismissed]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}-${{ github.event.review.state }}

jobs:
  signal:
    name: enforcer-review
    if: github.event.review.state != 'commented'
    runs-on: ubuntu-latest
    steps:
      - run: echo "A review arrived."
