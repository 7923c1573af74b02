"""Telling a log from source code or prose that was given a log's name. In doubt, it is a log."""

import re

_CODE = r"""(?x)
    (?:import|from|package|using|use|export|require|\#include|\#define|@\w++(?![/:-]))\b.*
  | (?:pub\s|async\s|static\s|public\s|private\s|protected\s)*
    (?:def|class|function|func|fn|const|let|var|struct|interface|impl|void|module)\s+[\w({\[*].*
  | (?:if|elif|else|for|while|try|except|with)\b.*[:{]
  | (?:return|assert|raise|await|yield)\b.* | pass | end | fi | done
  | [\w.\[\]]+\s[-+:]?=\s.+
  | [a-z_$][\w.$!]*\(.*[)({,];?
  | .*[\w)\]'"];
  | .*\)\s(?:=>\s)?\{
  | </?[a-zA-Z!?].*>
"""
# Comments and lone brackets are common in code, and in logs that print JSON.
_NEUTRAL = r"(?:#(?!include|define)|//|/\*|\*).*|[\[\](){};,]+"
_MACHINE_MARKS = (
    r"(?m)^(?:[$>] |PS .*> |HTTP/\d|\[\w+\]|(?:INFO|DEBUG|WARN|WARNING|ERROR|TRACE|PASS)\b)"
    r"|\d\d:\d\d:\d\d|\d ?ms\b"
)
_HEADING = r"(?m)^#{1,6} [^\s#]"
_INLINE_MARKDOWN = r"(?m)^```|^[-*] \[[ xX]\] |\w\]\([\w#./]|\*\*\w[^*\n]{0,80}\*\*"
_MARKDOWN = r"#{1,6} \S|[-*] \[[ xX]\] |(?:[-*] |\d+\. )?\*\*\S|```|\|[-: |]+\|$"
# A home-made test script also prints "login works", but not in the first person or as a full sentence.
_TESTIMONY = (
    r"(?m)\b(?:I|[Ww]e) [a-z]|\bI've\b|(?i:\bmanually\b|\blooks (?:good|fine|right)\b)"
    r"|^(?=[A-Z].*(?<!\.)\.$).*(?i:\b(?:verified|tested|confirmed|implemented|works|as expected|tests pass)\b)"
)


def _lines(text: str) -> list[str]:
    return [line.strip()[:300] for line in text.splitlines() if line.strip()]


def is_source_code(text: str) -> bool:
    if text.startswith(("#!/", "<?php")):
        return True
    text = re.sub(r'(?s)""".*?(?:"""|\Z)', "", text)
    lines = [line for line in _lines(text) if not re.fullmatch(_NEUTRAL, line)]
    code = [line for line in lines if re.fullmatch(_CODE, line)]
    # A dump of settings or measurements is all assignments, and is honest output.
    if all(re.fullmatch(r"[\w.]+ = [^(]+", line) for line in code):
        return False
    return len(code) * 2 > len(lines)


def _is_sentence(line: str) -> bool:
    words = line.split()
    plain = [word for word in words if word.strip(".,;:!'\"()").isalpha()]
    return len(plain) * 4 >= len(words) * 3


def is_prose(text: str) -> bool:
    """Markdown, or sentences that vouch for the work, with none of the marks that programs leave."""
    if re.search(_HEADING, text) and re.search(_INLINE_MARKDOWN, text):
        return True
    if re.search(_MACHINE_MARKS, text):
        return False
    lines = _lines(text)
    marked = sum(bool(re.match(_MARKDOWN, line)) for line in lines)
    written = sum(bool(re.match(rf"{_MARKDOWN}|[-*] |\d+\. ", line)) or _is_sentence(line) for line in lines)
    if written * 10 < len(lines) * 7:
        return False
    return marked > 0 or re.search(_TESTIMONY, "\n".join(lines)) is not None
