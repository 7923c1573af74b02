"""What a log says of the test runs in it.

Only a runner's own lines count, so a test named "reports an error" or a logged "3 failed logins" changes nothing.
"""

from enforcer.artifacts.flaws import Flaw, Tally
from enforcer.artifacts.printed import compiled, endings, lines, node, python
from enforcer.artifacts.printed.embedded import take_reports
from enforcer.core.patterns import regex
from enforcer.core.text import quoted

# What CI services and workspace tools (turbo, pnpm, docker compose) put before each line.
_PREFIX = regex(
    r"(?m)^(?:(?:[^\t\n]{1,80}\t){0,2}\d{4}-\d\d-\d\dT[\d:.]++Z(?: |$)|\[\d\d:\d\d:\d\d\] "
    r"|[@\w./-]{1,80}[: ]test(?::\w++)?:(?: |$)|[\w.-]{1,80}-\d{1,9} ++\| )"
)
_READERS = (
    *(lines.tallies, python.pytest_progress, python.unittest, node.tap, node.dots),
    *(compiled.go, compiled.gradle, compiled.swift, compiled.dotnet),
)


def read_summaries(text: str) -> Tally | None:
    """Every run in the text, added up; None if there is none. Raises where one failed or never ended."""
    text = _PREFIX.sub("", text.replace("\xa0", " "))
    tallies, text = take_reports("\n".join(line.rstrip() for line in text.split("\n")))
    tallies += (tally for read in _READERS for tally in read(text))
    if failed := sum(tally.failed for tally in tallies):
        return Tally(sum(tally.passed for tally in tallies), failed)
    if line := lines.first_failure(text):
        raise Flaw(f"reports a failure: {quoted(line)}")
    if endings.is_cut_off(text, has_summary=bool(tallies)):
        raise Flaw("is cut off before its test run ends")
    return Tally(sum(tally.passed for tally in tallies)) if tallies else None
