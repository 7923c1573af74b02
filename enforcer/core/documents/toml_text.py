"""TOML as people paste it from a web page or a chat."""

from enforcer.core.documents.encoding import ODD_SPACES
from enforcer.core.patterns import regex

_STRING_OR_SPACE = regex(
    r'''("""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+)"""
    f"|[{ODD_SPACES}]",
)


def with_plain_spaces(text: str) -> str:
    """No-break spaces between the tokens become spaces. Strings and comments stay as they are."""
    return text if text.isascii() else _STRING_OR_SPACE.sub(lambda match: match[1] or " ", text)
