"""The console script."""

import sys

_RUN_BY_AGENTS = ("next", "status", "done", "verify", "attach", "ask", "check", "git-hook")


def main() -> None:
    # An agent calls its hook on every tool use, so that path must answer before click is imported.
    if len(sys.argv) == 3 and sys.argv[1] == "hook" and not sys.argv[2].startswith("-"):
        from enforcer.cli.agent_hook import answer

        sys.exit(answer(sys.argv[2]))

    from enforcer.cli.main import run

    if len(sys.argv) > 1 and sys.argv[1] in _RUN_BY_AGENTS:
        _say_if_unguarded()
    run()


def _say_if_unguarded() -> None:
    import os
    from contextlib import suppress
    from pathlib import Path

    from enforcer.core.text import printable
    from enforcer.integrations.agents.absence import report_absent_hooks

    # The command itself reports a folder that cannot be read.
    with suppress(OSError):
        if notice := report_absent_hooks(Path.cwd(), os.environ):
            sys.stderr.write(printable(f"notice: {notice} Tell the person.\n"))
