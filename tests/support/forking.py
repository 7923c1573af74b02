"""Runs `enforcer` in a process of its own, forked from one that has already imported it.

Importing is most of what a short command costs. Run as a script, this file is that parent.
"""

import atexit
import gc
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import threading
from functools import cache
from importlib import import_module
from pathlib import Path

import enforcer
from enforcer.cli.entry import main

_busy = threading.Lock()
_START = dict(os.environ)


@cache
def _parent():
    process = subprocess.Popen(
        [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd="/", env=_START
    )
    atexit.register(process.communicate)
    return process


def run_forked(arguments, cwd, env, stdin):
    """None where only a fresh interpreter will do: beside another call, or with settings that it reads at its start."""
    is_usual = not any(
        name.startswith(("PYTHON", "LC_", "LANG")) and _START.get(name) != value
        for name, value in env.items()
    )
    if not (hasattr(os, "fork") and is_usual and _busy.acquire(blocking=False)):
        return None
    try:
        with tempfile.TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in ("in", "out", "err")]
            streams[0].write_text(stdin, encoding="utf-8")
            parent = _parent()
            parent.stdin.write(
                json.dumps([arguments, str(cwd), env, list(map(str, streams))]).encode() + b"\n"
            )
            parent.stdin.flush()
            code = int(parent.stdout.readline())
            return subprocess.CompletedProcess(
                arguments, code, *(file.read_text(encoding="utf-8") for file in streams[1:])
            )
    finally:
        _busy.release()


def import_everything():
    names = (found.name for found in pkgutil.walk_packages(enforcer.__path__, "enforcer."))
    # Probes run inside a test runner, and start work when they are imported.
    return [import_module(name) for name in names if "__main__" not in name and ".probes." not in name]


def _serve():
    import_everything()
    gc.freeze()
    for line in sys.stdin.buffer:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            continue
        sys.argv, cwd, env, streams = json.loads(line)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        for number, path in enumerate(streams):
            os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
        signal.alarm(600)
        main()


if __name__ == "__main__":
    _serve()
