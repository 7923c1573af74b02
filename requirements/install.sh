#!/usr/bin/env bash
# Installs this copy of Enforcer for a CI job, with exactly the dependencies that are locked beside this file.
#
#   install.sh FOLDER [browser]   into FOLDER/venv. Wheels are kept in FOLDER/wheels, which may be cached.
#   install.sh --key [browser]    prints a key for that cache.
#
# CHOSEN_PYTHON names the interpreter. By default it is the first on PATH that is new enough.
set -euo pipefail
# Python runs isolated (-I), so that no module of the checked repository is imported. But pip starts
# Pythons of its own, which -I does not reach.
unset PYTHONPATH PYTHONHOME

candidates=(python3 python python3.15 python3.14 python3.13 python3.12 python3.11)
[ -z "${CHOSEN_PYTHON:-}" ] || candidates=("$CHOSEN_PYTHON")
first_up_to() {
  for python in "${candidates[@]}"; do
    "$python" -I -c "import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, $1))" 2>/dev/null && return
  done
}
# The project may have put a Python on PATH that is newer than any of the locked wheels.
if ! first_up_to 15 && ! first_up_to 99; then
  [ -z "${GITHUB_ACTIONS:-}" ] || printf '::error title=Enforcer could not check::' >&2
  echo "Found no Python 3.11 or newer. Install one first, as actions/setup-python does." >&2
  exit 2
fi

source=$(cd "$(dirname "$0")/.." && pwd)
locks=(core ${2:+"$2"})
# The copy that `enforcer init --vendor` makes is a wheel. A clone must be built.
package=("$source"/*.whl)
if [ -e "$source/pyproject.toml" ]; then
  package=(.)
  locks+=(build)
fi

if [ "$1" = --key ]; then
  for lock in "${locks[@]}"; do cat "$source/requirements/$lock.txt"; done | "$python" -I -c '
import hashlib, sys, sysconfig
locks = hashlib.sha256(sys.stdin.buffer.read()).hexdigest()
print("enforcer", sysconfig.get_platform(), sys.implementation.cache_tag, locks, sep="-")'
  exit
fi

mkdir -p "$1/wheels"
"$python" -I -m venv "$1/venv"
home=$(cd "$1" && pwd)
python="$home/venv/bin/python"
[ -e "$python" ] || python="$home/venv/Scripts/python.exe"
cd "$source"

pip() { "$python" -I -m pip --quiet --disable-pip-version-check "$@"; }
# A source archive would fetch build tools that no hash covers.
locked=(--require-hashes --only-binary :all:)
for lock in "${locks[@]}"; do locked+=(--requirement "requirements/$lock.txt"); done
from_wheels() { pip install --no-compile --no-index --find-links "$home/wheels" "${locked[@]}"; }

# Cached wheels are held to the same hashes, and fetched again if any is missing or wrong.
if [ -z "$(ls -A "$home/wheels")" ] || ! from_wheels 2>/dev/null; then
  rm -rf "$home/wheels"
  pip download --dest "$home/wheels" "${locked[@]}"
  from_wheels
fi
pip install --no-compile --no-index --no-deps --no-build-isolation "${package[@]}"
