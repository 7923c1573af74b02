name: Enforcer
description: No criterion is dropped or softened, and none passes without evidence, unless a person agrees.
branding:
  icon: check-square
  color: gray-dark

inputs:
  task:
    description: "`check`; `replay` to run only the replay, in a job with no write token; `rerun` to start the check again after a review."
    default: check
  base:
    description: A branch, tag or commit whose merge base with the head is compared. By default the event decides.
    default: ""
  replay:
    description: "Which passes to run again: `none`, `new` or `all`; `elsewhere` if another job does it."
    default: none
  replay-result:
    description: The `result` of the job that replays. Anything but `success` fails this check.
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
  token:
    description: The token for fetching, reading reviews and commenting.
    default: ${{ github.token }}

outputs:
  verdict:
    description: "`pass`, `fail`, `error` (could not check) or `skipped` (a deleted branch)."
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
  comment-url:
    description: The address of the pull request comment, if there is one.
    value: ${{ steps.run.outputs.comment-url }}

runs:
  using: composite
  steps:
    # Outside the workspace and isolated (-I), so that no module of the checked repository is imported.
    - name: Install Enforcer
      id: install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        CHOSEN_PYTHON: ${{ inputs.python }}
        EXTRAS: ${{ (inputs.task == 'replay' || inputs.replay == 'new' || inputs.replay == 'all') && '[browser]' || '' }}
      run: |
        # pip starts Pythons of its own, which -I does not reach.
        unset PYTHONPATH PYTHONHOME
        candidates=(python3 python python3.14 python3.13 python3.12 python3.11)
        [ -z "$CHOSEN_PYTHON" ] || candidates=("$CHOSEN_PYTHON")
        for python in "${candidates[@]}" ""; do
          if [ -z "$python" ]; then
            echo "::error title=Enforcer could not check::Found no Python 3.11 or newer. Run actions/setup-python first."
            exit 2
          fi
          "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        home="$RUNNER_TEMP/enforcer-venv"
        "$python" -I -m venv "$home"
        python="$home/bin/python"
        [ -e "$python" ] || python="$home/Scripts/python.exe"
        cd "$GITHUB_ACTION_PATH"
        "$python" -I -m pip install --quiet --disable-pip-version-check --no-compile ".$EXTRAS"
        echo "python=$python" >> "$GITHUB_OUTPUT"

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
          --shard="$ENFORCER_SHARD" \
          --comment="$ENFORCER_COMMENT" \
          --suggestions="$ENFORCER_SUGGESTIONS" \
          --fail-on="$ENFORCER_FAIL_ON" \
          --require-done="$ENFORCER_REQUIRE_DONE"
