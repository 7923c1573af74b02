"""Logs and test reports. A log must be a program's output, and any test run in either must have succeeded."""

from enforcer.artifacts.flaws import Flaw, NotEvidence, Tally
from enforcer.artifacts.lookalikes import is_prose, is_source_code
from enforcer.artifacts.plain import json_of, text_of
from enforcer.artifacts.reports import json_tally
from enforcer.artifacts.summaries import read_summaries
from enforcer.artifacts.xml_reports import xml_tally
from enforcer.core.patterns import regex

_CONTROL = regex("[\x00-\x06\x0e-\x1a]")


def examine(extension: str, content: bytes) -> None:
    text = text_of(content)
    if not text.strip():
        raise Flaw("is empty")
    start = text[:8000]
    if len(_CONTROL.findall(start)) * 50 > len(start):
        raise Flaw("is binary data, not a log")
    tally = read_summaries(text)
    if tally is not None:
        tally.require_success()
    elif text.startswith("$ "):
        return  # a transcript: its command may print anything, code and prose included
    elif is_source_code(start):
        raise NotEvidence("is source code, not a log")
    elif is_prose(start):
        raise NotEvidence("is prose, not a program's output")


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
