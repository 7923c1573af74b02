"""The console script."""

import gc
import sys

_RUN_BY_AGENTS = ("next", "status", "done", "verify", "attach", "ask", "check", "git-hook")


def main() -> None:
    # Long lists make millions of small objects and no cycles; the default threshold rescans them endlessly.
    gc.set_threshold(5_000_000)
    # An agent calls its hook on every tool use, so that path must answer before click is imported.
    if len(sys.argv) == 3 and sys.argv[1] == "hook" and not sys.argv[2].startswith("-"):
        from enforcer.cli.agent_hook import answer

        sys.exit(answer(sys.argv[2]))

    if len(sys.argv) > 1 and sys.argv[1] in _RUN_BY_AGENTS:
        _say_if_unguarded()
    if sys.argv[1:] == ["git-hook", "pre-commit"]:
        from enforcer.cli.boundary import exit_with

        exit_with(_before_a_commit)

    from enforcer.cli.main import run

    run()


def _before_a_commit() -> int:
    from enforcer.integrations.git_hooks.hook import run_hook

    return run_hook("pre-commit")


def _say_if_unguarded() -> None:
    import os
    from contextlib import suppress
    from pathlib import Path

    from enforcer.core.text import printable
    from enforcer.integrations.agents.attendance import report_absent_hooks

    # The command itself reports a folder that cannot be read.
    with suppress(OSError):
        if notice := report_absent_hooks(Path.cwd(), os.environ):
            sys.stderr.write(printable(f"notice: {notice} Tell the person.\n"))
