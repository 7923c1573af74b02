"""Telling a probe that is a shell command from one that is prose."""

import re

from enforcer.core.patterns import regex

# A probe that is a command becomes the criterion's check. Adding a program here would therefore replace
# the check of passes that are already recorded.
_PROGRAMS = regex(
    r"(\w+=\S+ +)*(\./\S+|pytest|python[\d.]*|uv|tox|npm|npx|pnpm|yarn|bun|bunx|deno|node|cargo"
    r"|go (?=test|vet|build|run)|make(?! (sure|a|an|the|it)\b)|just|bash|sh|curl|grep|rg|git|test (?=-)"
    r"|mvn|gradle|dotnet|swift|ruff|mypy|tsc|jest|vitest|rspec|bundle|phpunit|composer|mix|ctest|docker"
    r"|! \S+)(\s|$|(?<= ))"
)
# Anything else after the command, such as "returns 3 lines", is a condition that an exit code cannot show.
SUCCESS = regex(
    r"(?i)[\s→:.,)>-]*+((it |must |should )?(pass(es)?|succeeds?|(is )?green|all (pass|green)|clean"
    r"|exits?( with)?( code| status)? (0|zero)|0 fail\w+( \w+)?))?[\s.)]*"
)
_QUOTED = regex(r"""'[^']*'|"[^"]*\"""")
_LABEL = regex(r"(?i)(probe|verify): *((cli|test|bash|shell|command|static): *)?(run +)?|run +(?=`)")
_PROSE = regex(
    r"(?i)\s(and|then|the|should|returns|shows|prints|finds|outputs|passes|succeeds|exits|is|are|has|→|=|\+)(\s|$)"
)


def as_command(probe: str) -> str | None:
    if "echo $?" in probe:
        return None  # It prints its verdict and always exits with 0.
    label = _LABEL.match(probe)
    text = probe[label.end() :] if label else probe
    if quoted := re.fullmatch(r"`([^`]+)`(.*)", text):
        return quoted[1] if _PROGRAMS.match(quoted[1]) and SUCCESS.fullmatch(quoted[2]) else None
    is_one_command = " " in text and "`" not in text and not _PROSE.search(_QUOTED.sub("", text))
    return text if is_one_command and _PROGRAMS.match(text) else None


def is_prose(text: str) -> bool:
    """Whether a field that should hold a command reads as a sentence instead."""
    return as_command(text) is None and bool(
        re.match(r"[A-Z][a-z]+ |[^\x00-\x7f]", text) or re.search(r" (the|should) ", _QUOTED.sub("", text))
    )
