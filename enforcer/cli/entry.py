"""The console script."""

import sys


def main() -> None:
    # An agent calls its hook on every tool use, so that path must answer before click is imported.
    if len(sys.argv) == 3 and sys.argv[1] == "hook" and not sys.argv[2].startswith("-"):
        from enforcer.cli.agent_hook import answer

        sys.exit(answer(sys.argv[2]))

    from enforcer.cli.main import run

    run()
