# Sourced by scripts/demo and scripts/test. `prepare EXTRAS` makes .venv, installs into it and puts it on PATH.

prepare() {
    command -v git >/dev/null || { echo "Enforcer needs git. Install it, then run this again." >&2; exit 2; }
    if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
        python=$(find_python) || { echo "Enforcer needs Python 3.11 or newer. Install it, or set PYTHON." >&2; exit 2; }
        "$python" -m venv --clear .venv ||
            { echo "Python cannot make .venv. On Debian and Ubuntu, install python3-venv." >&2; exit 2; }
    fi
    PATH="$PWD/.venv/bin:$PATH"
    stamp=".venv/installed$1"
    if ! cmp -s pyproject.toml "$stamp"; then
        echo "Installing Enforcer into .venv ..." >&2
        python -m pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}"
        cp pyproject.toml "$stamp"
    fi
}

find_python() {
    for name in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    return 1
}
