"""A log must be a program's output, and any test run in it must have succeeded."""

import re

from enforcer.artifacts.flaws import Flaw, NotEvidence
from enforcer.artifacts.lookalikes import is_prose, is_source_code
from enforcer.artifacts.plain import text_of
from enforcer.artifacts.summaries import read_summaries


def examine(extension: str, content: bytes) -> None:
    text = text_of(content)
    if not text.strip():
        raise Flaw("is empty")
    start = text[:8000]
    if len(re.findall("[\x00-\x06\x0e-\x1a]", start)) * 50 > len(start):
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
