"""Logs and attached test reports, and telling a log from source code or prose that has a log's name."""

import re

from enforcer.artifacts.reports import json_tally, xml_tally
from enforcer.artifacts.results import Flaw, NotEvidence, Tally
from enforcer.artifacts.summaries import as_printed, read_summaries
from enforcer.artifacts.text import json_of, text_of
from enforcer.core.patterns import regex
from enforcer.core.text import quoted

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

# The last line of a crash, other than a Python traceback's.
_CRASH = regex(
    r"""(?x)
    \s++(?:at\ .*(?:[a-z>\]]:\d++(?::\d++)?\)?|:line\ \d++|\((?:<anonymous>|native|Native\ Method|Unknown\ Source)\))
          (?:\ \{|\ ~?\[\S*\])?                               # a frame: JavaScript, Java, .NET
        | \.\.\.\ \d++\ (?:more|common\ frames\ omitted)
        | \S+\.(?:go|s):\d++(?:\ \+0x.*)?
        | from\ \S+:\d++:in\ .* | thrown\ in\ .*\ on\ line\ \d++)  # Ruby, PHP
  | (?:panic:|fatal\ error:|FATAL\ ERROR:|Fatal\ Python\ error:|(?:PHP\ )?Fatal\ error:|Extension\ modules:
        | Exception\ in\ thread\ "|Unhandled\ exception\.|(?:error:\ )?Uncaught\ |thread\ '.*\ panicked\ at
        | note:\ .*RUST_BACKTRACE=|npm\ (?:ERR!|error)|\s*+ELIFECYCLE|error\ Command\ failed\ with
        | Node\.js\ v[\d.]++$|==\d++==ABORTING|signal:\ (?:segmentation|abort|killed)).*
  | (?:.*:\ (?:line\ \d++:\ ++)?\d++\ |zsh:\ |\[\d++\]\ ++\d++\ )?
    (?:[Ss]egmentation\ fault|Bus\ error|Illegal\ instruction|Floating\ point\ exception|Aborted(?=\ )|Killed)
    (?::\ \d++|\ *\(core\ dumped\).*|\ \ .*)?
"""
)
# What a shell, a runtime or a long message adds after a crash.
_AFTERMATH = regex(
    r"(?i)\s*+[\]}]?,?|(?:[\w.-]++@\S*)?[$%>#]|npm notice.*|\[(?:SQL|parameters): .*|\(Background on this .*"
    r"|(?:\$ echo \$\?|[1-9]\d{0,2})|\W*+(?:\w++:? ){0,4}exit(?:ed with)?(?:[ _]code| status)?[ :=]++\d++\W*+"
    r"|info Visit .*|\s++(?:code|errno|syscall|path|address|port|requireStack|url): .*"
)
_TRACEBACK = regex(
    r"[ +|]*+(?:Exception Group )?Traceback \(most recent call last\):|  File \".*\", line \d++.*"
)
_EXCEPTION = regex(r"[\w.]++(?::.*)?")
_LAST_LINES = 200

_CONTROL = regex("[\x00-\x06\x0e-\x1a]")


def examine_log(content: bytes) -> None:
    """A log must be a program's output, with no failed test run and no final crash. In doubt, it is a log."""
    text = text_of(content)
    if not text.strip():
        raise Flaw("is empty")
    start = text[:8000]
    if len(_CONTROL.findall(start)) * 50 > len(start):
        raise Flaw("is binary data, not a log")
    tally = read_summaries(text)
    if tally is not None:
        tally.require_success()
    if crash := _final_crash(text):
        raise Flaw(f"ends in a crash: {quoted(crash.strip())}")
    # A transcript's command may print anything, code and prose included.
    if tally is not None or text.startswith("$ "):
        return
    if _is_source_code(start):
        raise NotEvidence("is source code, not a log")
    if is_prose(start):
        raise NotEvidence("is prose, not a program's output")


def _final_crash(text: str) -> str | None:
    """The line that shows it. A program that went on to print something else has survived its error."""
    last = as_printed(
        "\n".join(line[:300] for line in text.rstrip().rsplit("\n", _LAST_LINES)[-_LAST_LINES:])
    )
    lines = [line for line in last.split("\n") if not _AFTERMATH.fullmatch(line)]
    if not lines:
        return None
    if _CRASH.fullmatch(lines[-1]):
        return lines[-1]
    # Python's frames are indented, and its exception is not.
    start = next((at for at in reversed(range(len(lines))) if _TRACEBACK.fullmatch(lines[at])), None)
    if start is None:
        return None
    said = [line for line in lines[start + 1 :] if not line.startswith(" ")]
    if not said:
        return lines[-1]
    # A message of several lines, such as pydantic's, ends in an indented one.
    is_one_message = len(said) == 1 or (
        lines[-1].startswith(" ") and not any(" " in line for line in said[1:])
    )
    return said[0] if is_one_message and _EXCEPTION.fullmatch(said[0]) else None


def examine_report(extension: str, content: bytes) -> None:
    tally = _report_tally(extension, content)
    if tally is None:
        raise NotEvidence("is not a test report in a known format")
    tally.require_success()


def _report_tally(extension: str, content: bytes) -> Tally | None:
    if extension == "tap":
        return read_summaries(text_of(content))
    if extension != "json":
        return xml_tally(content)
    try:
        return json_tally(json_of(content))
    except Flaw:
        # `go test -json` writes one object a line.
        if '"Action":' in (text := text_of(content)):
            return read_summaries(text)
        raise


def _lines(text: str) -> list[str]:
    return [line.strip()[:300] for line in text.splitlines() if line.strip()]


def _is_source_code(text: str) -> bool:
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
