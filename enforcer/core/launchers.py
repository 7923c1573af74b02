"""How launchers and interpreters read their own options. `calls` uses this to find what they start."""

from typing import NamedTuple


class Launcher(NamedTuple):
    """A program that starts the rest of its line. Lists of options and words are separated by spaces."""

    # Options whose value is the next word.
    valued: str = ""
    # Subcommands, one of which must come before the program: `uv run` starts one, and `uv add` does not.
    verbs: str = ""
    # The subcommand may be left out: `yarn jest` is `yarn run jest`.
    implies_verb: bool = False
    # Options whose value is the folder that the program starts in.
    folder: str = ""
    # Options whose value is shell text to run.
    text: str = ""
    # Options with which it starts nothing.
    idle: str = ""
    # Options after which the program is a Python module.
    module: str = ""
    # How many words of its own stand before the program, such as the duration of `timeout`.
    operands: int = 0
    # It joins its words and gives them to a shell, so one quoted word may be a whole script.
    uses_shell: bool = False
    # It starts the program once, and passes on the environment and any added arguments.
    is_transparent: bool = True


class Interpreter(NamedTuple):
    """A program that runs the file named after its options."""

    valued: str = ""
    # Options with which it runs no file: the code is inline, or it acts as a test runner.
    inline: str = ""
    # The subcommand that runs a file, where it has subcommands.
    verb: str = ""


_UV = (
    "--with -w --with-editable --with-requirements --from --package --python -p --project --group --only-group"
    " --no-group --extra --no-extra --env-file --index --default-index --index-url -i --extra-index-url"
    " --find-links -f --config-file --cache-dir --color --resolution --prerelease --exclude-newer --link-mode"
    " --constraints -c --python-preference --refresh-package --reinstall-package --upgrade-package -P"
)
_NPX = Launcher("-p --package -w --workspace --registry --cache", folder="--prefix", text="-c --call")
_CONDA = Launcher("-n --name -p --prefix -r --root-prefix", "run", folder="--cwd")
_NYC = Launcher(
    "-r --reporter -n --include -x --exclude -e --extension -i --require -o --report-dir --reports-dir"
    " --temp-dir --temp-directory -c --config --lines --branches --functions --statements --src"
)
_CROSS_ENV = Launcher(uses_shell=True)
_TIMEOUT = Launcher("-k --kill-after -s --signal", operands=1)
_VERSION_MANAGER = Launcher(verbs="exec")

LAUNCHERS = {
    # The shell's and the system's.
    "builtin": Launcher(),
    "caffeinate": Launcher("-t -w"),
    "chronic": Launcher(),
    "command": Launcher(idle="-v -V"),
    "dbus-run-session": Launcher("--config-file"),
    "doas": Launcher("-u -C", is_transparent=False),
    "env": Launcher("-u --unset", folder="-C --chdir", text="-S --split-string"),
    "exec": Launcher("-a"),
    "faketime": Launcher(operands=1),
    "flock": Launcher("-w --wait --timeout -E --conflict-exit-code", text="-c --command", operands=1),
    "gtimeout": _TIMEOUT,
    "ionice": Launcher("-c --class -n --classdata"),
    "nice": Launcher("-n --adjustment"),
    "nohup": Launcher(),
    "setsid": Launcher(is_transparent=False),
    "stdbuf": Launcher("-i -o -e --input --output --error"),
    "sudo": Launcher("-u --user -g --group -p --prompt -C -T", folder="-D --chdir", is_transparent=False),
    "taskset": Launcher(operands=1),
    "time": Launcher("-f --format -o --output"),
    "timeout": _TIMEOUT,
    "unbuffer": Launcher(),
    "watch": Launcher("-n --interval", uses_shell=True, is_transparent=False),
    "winpty": Launcher(),
    "xargs": Launcher(
        "-a --arg-file -d --delimiter -E -I -L -n --max-args -P --max-procs -s", is_transparent=False
    ),
    "xvfb-run": Launcher("-s --server-args -n --server-num -e --error-file -f --auth-file -p -w --wait"),
    # Environments and secrets.
    "asdf": _VERSION_MANAGER,
    "devbox": Launcher("-c --config -e --env --env-file", "run", uses_shell=True),
    "direnv": Launcher(verbs="exec", operands=1),
    "doppler": Launcher("-p --project -c --config", "run", text="--command"),
    "dotenv": Launcher("-e -f --file -v", "run", implies_verb=True),
    "dotenvx": Launcher("-f --env-file -e --env", "run"),
    "env-cmd": Launcher("-f --file -e --environments -r --rc-file"),
    "fnm": Launcher("--using", "exec"),
    "mise": Launcher("-E --env -j --jobs", "exec x", folder="-C --cd", text="-c --command"),
    "op": Launcher("--env-file --account", "run"),
    "pyenv": _VERSION_MANAGER,
    "rbenv": _VERSION_MANAGER,
    "rustup": Launcher(verbs="run", operands=1),
    "volta": Launcher("--node --npm --yarn --pnpm --env", "run"),
    # Python's.
    "conda": _CONDA,
    "coverage": Launcher(
        "--source --rcfile --include --omit --data-file --context --concurrency --debug",
        "run",
        module="-m --module",
    ),
    "hatch": Launcher("-e --env -p --project --config", "run", uses_shell=True),
    "mamba": _CONDA,
    "micromamba": _CONDA,
    "pdm": Launcher("-p --project --venv -c --config -k --skip", "run"),
    "pipenv": Launcher("--python", "run"),
    "pipx": Launcher("--spec --python --index-url -i --pip-args", "run"),
    "pixi": Launcher(
        "-e --environment -m --manifest-path -s --spec -w --with -c --channel --color",
        "run r exec x",
        uses_shell=True,
    ),
    "poetry": Launcher("-P --project", "run", folder="-C --directory"),
    "rye": Launcher("--pyproject", "run"),
    "uv": Launcher(_UV, "run", folder="--directory", module="-m --module"),
    "uvx": Launcher(_UV, folder="--directory"),
    # JavaScript's.
    "bun": Launcher("-F --filter -p --package -r --preload --env-file", "x run", folder="--cwd"),
    "bunx": _NPX,
    "c8": _NYC,
    "corepack": Launcher(),
    "cross-env": _CROSS_ENV,
    "cross-env-shell": _CROSS_ENV,
    "npm": _NPX._replace(
        valued="--package -w --workspace --registry --cache --loglevel", verbs="run run-script exec x"
    ),
    "npx": _NPX,
    "nyc": _NYC,
    "pnpm": Launcher(
        "-F --filter --package --reporter",
        "run run-script exec dlx",
        implies_verb=True,
        folder="-C --dir --prefix",
        uses_shell=True,
    ),
    "pnpx": _NPX,
    "yarn": Launcher("-p --package", "run exec dlx", implies_verb=True, folder="--cwd", uses_shell=True),
    # Ruby's and PHP's.
    "bundle": Launcher("--gemfile", "exec"),
    "composer": Launcher(verbs="exec", folder="-d --working-dir"),
}

_NODE = Interpreter(
    "-r --require --import --loader --experimental-loader --env-file -C --conditions --tsconfig -P --project",
    "-e --eval -p --print -c --check --test",
)
_SHELL = Interpreter("-o +o -O +O --rcfile --init-file", "-c -s -n")
_POWERSHELL = Interpreter("-ExecutionPolicy -WorkingDirectory", "-c -Command -command")
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "pwsh", "powershell")

INTERPRETERS = {
    **dict.fromkeys(SHELLS, _SHELL),
    "pwsh": _POWERSHELL,
    "powershell": _POWERSHELL,
    "source": Interpreter(),
    ".": Interpreter(),
    "python": Interpreter("-W -X --check-hash-based-pycs", "-c -m"),
    **dict.fromkeys(("node", "nodejs", "tsx", "ts-node", "vite-node", "babel-node", "zx", "bun"), _NODE),
    "deno": Interpreter("-c --config --import-map", verb="run"),
    "go": Interpreter("-C -tags -ldflags -mod", verb="run"),
    "ruby": Interpreter("-I -r -C -E", "-e -c -S"),
    "perl": Interpreter("-I", "-e -E -c"),
    "php": Interpreter("-d -c", "-r -l -S"),
    "lua": Interpreter("-l", "-e"),
    "rscript": Interpreter(inline="-e"),
}
