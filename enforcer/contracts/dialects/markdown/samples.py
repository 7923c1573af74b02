"""Telling a guide that shows ISC lines from a page that lists them."""

from collections.abc import Iterator

from enforcer.contracts.dialects.markdown.blocks import Block, Page
from enforcer.core.patterns import regex

_SAMPLE_HEADING = regex(
    r"^[\W\d]*+(?:\w+ ){0,2}examples?\b(?:$|[:( \d]{2}| \d| of | isc| criteri| list| line)"
    r"|^\W*(?:samples?(?:$|:| isc| criteri| list| line)|(?:isc |criteri\w+ )?(?:format|syntax|template)$)"
)
_LEAD_IN = regex(
    r"(?i)\b(?:for (?:example|instance)|e\.g|like (?:this|these|so)|looks? like|(?:an?|some) (?:example|sample)s?)\b"
    r"|^\W*(?:\w+ ){0,2}(?:example|sample|format)s?\W*$|^\W*(?:good|bad|wrong|right)\W*$"
)
_GUIDE = regex(
    r"(?i)(?<![a-z])(?:guides?|guidelines|tutorials?|how[ _-]?to|manual|handbook|cheat[ _-]?sheet|skill|contributing)"
    r"(?![a-z])"
)
_LIST_HEADING = regex(
    r"^[\W\d]*(?:(?:ideal state|acceptance|success|anti)[ -])?(?:criteria|claims|iscs?)\W*$"
)


def _introduced_as_samples(page: Page) -> Iterator[int]:
    """The id of each block that a heading, or the paragraph before it, calls an example."""
    lead_in: Block | None = None
    for block in page.blocks:
        if not (block.is_item or block.cells or block.parent):
            lead_in = block if _LEAD_IN.search(block.text[-300:]) else None
        elif block.is_under(_SAMPLE_HEADING) or (lead_in and lead_in.headings == block.headings):
            yield id(block)


def only_shows(path: str, page: Page, lines: list[Block]) -> bool:
    """Whether every one of these lines is a sample. A page that reports its own progress is a list."""
    if not lines or not page.fields.keys().isdisjoint(("phase", "progress")):
        return False
    samples = set(_introduced_as_samples(page))
    is_guide = _GUIDE.search(" ".join((path.rpartition("/")[2], *lines[0].headings[:1])))
    return all(id(line) in samples or (is_guide and not line.is_under(_LIST_HEADING)) for line in lines)
