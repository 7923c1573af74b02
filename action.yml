name: Enforcer
description: No criterion is dropped or softened, and none passes without evidence, unless a person agrees.
branding:
  icon: check-square
  color: gray-dark

inputs:
  task:
    description: "`check`; `replay` to run only the replay, in a job with no write token; `rerun` to start the check again after a review; `verdict`, on `workflow_run`, to check what that run was for and set a status on its commit, after a review too."
    default: check
  base:
    description: A branch, tag or commit whose merge base with the head is compared. By default the event decides.
    default: ""
  replay:
    description: "Which passes to run again: `none`, `new` or `all`; `elsewhere` if another job does it. With `none`, a pass that only a replay could verify is an error."
    default: none
  replay-result:
    description: The `result` of the job that replays. Anything but `success` fails this check.
    default: ""
  replay-errors:
    description: That job's output of this name, so that the comment can say what failed.
    default: ""
  held-out:
    description: A folder of held-out tests, outside the checkout. Needs a replay.
    default: ""
  shard:
    description: "`I/N`: replay only this share, for a matrix."
    default: ""
  comment:
    description: Keep one comment on the pull request up to date.
    default: "true"
  suggestions:
    description: Add one-click suggestions beside the comment.
    default: "true"
  fail-on:
    description: "The least severity that fails the step: `error`, `warning`, `note` or `never`."
    default: error
  require-done:
    description: "`true` fails while any criterion is open. `auto` asks that only of a new ISC file in a ready pull request."
    default: auto
  path:
    description: Where the repository is checked out.
    default: "."
  python:
    description: Python 3.11 or newer. By default the first one on PATH.
    default: ""
  cache:
    description: Keep the wheels of Enforcer's dependencies in the Actions cache.
    default: "true"
  token:
    description: The token for fetching, reading reviews and commenting.
    default: ${{ github.token }}

outputs:
  verdict:
    description: "`pass`, `fail`, `error` (could not check) or `skipped` (a deleted branch, or a run for no open pull request)."
    value: ${{ steps.run.outputs.verdict }}
  errors:
    description: The number of errors.
    value: ${{ steps.run.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.run.outputs.warnings }}
  total:
    description: The number of criteria.
    value: ${{ steps.run.outputs.total }}
  passing:
    description: How many are marked as passing.
    value: ${{ steps.run.outputs.passing }}
  proven:
    description: How many of those are proven.
    value: ${{ steps.run.outputs.proven }}
  verified:
    description: How many of those this step verified, by its own replay or on a person's word.
    value: ${{ steps.run.outputs.verified }}
  json-report:
    description: The path of the JSON report.
    value: ${{ steps.run.outputs.json-report }}
  markdown-report:
    description: The path of the Markdown report.
    value: ${{ steps.run.outputs.markdown-report }}
  sarif-report:
    description: The path of the SARIF report.
    value: ${{ steps.run.outputs.sarif-report }}
  html-report:
    description: The path of the HTML report.
    value: ${{ steps.run.outputs.html-report }}
  replay-errors:
    description: "With `task: replay`, its errors, for the input of this name."
    value: ${{ steps.run.outputs.replay-errors }}
  comment-url:
    description: The address of the pull request comment, if there is one.
    value: ${{ steps.run.outputs.comment-url }}

runs:
  using: composite
  steps:
    - name: Choose the wheels
      id: wheels
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        CHOSEN_PYTHON: ${{ inputs.python }}
        EXTRA: ${{ (inputs.task == 'replay' || inputs.replay == 'new' || inputs.replay == 'all') && 'browser' || '' }}
        # A cache is unpacked with the job's rights, so a job that has the default branch's takes none.
        CACHE: ${{ inputs.cache == 'true' && github.event_name != 'workflow_run' && github.event_name != 'pull_request_target' }}
      run: |
        key=$(bash "$GITHUB_ACTION_PATH/requirements/install.sh" --key "$EXTRA")
        printf '%s\n' "key=$key" "extra=$EXTRA" "cache=$CACHE" >> "$GITHUB_OUTPUT"

    - name: Restore the wheels
      id: restore
      if: steps.wheels.outputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/enforcer/wheels
        key: ${{ steps.wheels.outputs.key }}

    - name: Install Enforcer
      id: install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        CHOSEN_PYTHON: ${{ inputs.python }}
        EXTRA: ${{ steps.wheels.outputs.extra }}
      run: |
        home="$RUNNER_TEMP/enforcer"
        bash "$GITHUB_ACTION_PATH/requirements/install.sh" "$home" "$EXTRA"
        python="$home/venv/bin/python"
        [ -e "$python" ] || python="$home/venv/Scripts/python.exe"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    # Now, before any of the project's code has run.
    - name: Save the wheels
      if: steps.wheels.outputs.cache == 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/enforcer/wheels
        key: ${{ steps.wheels.outputs.key }}

    - name: Run Enforcer
      id: run
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        ENFORCER_GITHUB_TOKEN: ${{ inputs.token }}
        ENFORCER_PYTHON: ${{ steps.install.outputs.python }}
        ENFORCER_TASK: ${{ inputs.task }}
        ENFORCER_BASE: ${{ inputs.base }}
        ENFORCER_REPLAY: ${{ inputs.replay }}
        ENFORCER_REPLAY_RESULT: ${{ inputs.replay-result }}
        ENFORCER_REPLAY_ERRORS: ${{ inputs.replay-errors }}
        ENFORCER_HELD_OUT: ${{ inputs.held-out }}
        ENFORCER_SHARD: ${{ inputs.shard }}
        ENFORCER_COMMENT: ${{ inputs.comment }}
        ENFORCER_SUGGESTIONS: ${{ inputs.suggestions }}
        ENFORCER_FAIL_ON: ${{ inputs.fail-on }}
        ENFORCER_REQUIRE_DONE: ${{ inputs.require-done }}
      run: |
        exec "$ENFORCER_PYTHON" -I -m enforcer action \
          --task="$ENFORCER_TASK" \
          --base="$ENFORCER_BASE" \
          --replay="$ENFORCER_REPLAY" \
          --replay-result="$ENFORCER_REPLAY_RESULT" \
          --replay-errors="$ENFORCER_REPLAY_ERRORS" \
          --held-out="$ENFORCER_HELD_OUT" \
          --shard="$ENFORCER_SHARD" \
          --comment="$ENFORCER_COMMENT" \
          --suggestions="$ENFORCER_SUGGESTIONS" \
          --fail-on="$ENFORCER_FAIL_ON" \
          --require-done="$ENFORCER_REQUIRE_DONE"
