"""Keeping secrets out of logs that will be committed."""

import os
import re

from enforcer.artifacts.plain import on_screen
from enforcer.core.text import printable

MASK = "***"
GITHUB_TOKEN = r"\b(?:ghs_[A-Za-z0-9._-]{36,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"
# Shorter values, such as "true" and "1234", occur by chance all over a log.
_SHORTEST_SECRET = 6
_SECRET_NAME = r"(?i)(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY|CREDENTIAL)S?(?:[_-]|$)" + (
    r"|(?:^|[_-])(?:KEY|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK)(?:[_-]|$)|_PWD$"
)
_ABOUT_A_SECRET = r"(?i)_(?:FILE|PATH|DIR|SOCK|MODE|TYPE|NAME|USER|ENABLED|PROVIDER)$|^GIT_CONFIG_KEY_"
_TOKENS = (
    GITHUB_TOKEN,
    r"\b(?:sk-|[sr]k_(?:live|test)_|glpat-|xox[abeprs]-|npm_|hf_|pypi-|AIza)(?=[\w-]{0,60}\d)[\w-]{24,}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
)
# The first group stays, to show what was hidden.
_IN_CONTEXT = (
    r"(://[^\s/:@\"]{0,200}:)[^\s/@\"]{1,500}(?=@)",
    r"(\b[Bb]earer )(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{16,}=*",
    r"(?i)(\bauthorization: (?:basic|token) )[\w+/-]{8,}=*",
)


def secret_values() -> dict[str, str]:
    return {
        name: value.strip()
        for name, value in os.environ.items()
        if len(value.strip()) >= _SHORTEST_SECRET
        and re.search(_SECRET_NAME, name)
        and not re.search(_ABOUT_A_SECRET, name)
    }


def mask(text: str) -> str:
    """Hide well-known kinds of token, and the values of secret-looking environment variables."""
    for pattern in _TOKENS:
        text = re.sub(pattern, MASK, text)
    pieces = {line.strip() for value in secret_values().values() for line in value.splitlines()}
    for piece in sorted(pieces, key=len, reverse=True):
        if len(piece) >= _SHORTEST_SECRET:
            text = text.replace(piece, MASK)
    for pattern in _IN_CONTEXT:
        text = re.sub(pattern, rf"\g<1>{MASK}", text)
    return text


def cleaned(text: str) -> str:
    """Fit to be committed and printed."""
    return printable(mask(on_screen(text)))


def holds_secret(command: str) -> bool:
    """Stricter than `mask`, since a plain word such as "postgres" is often a test password too."""
    values = (value for value in secret_values().values() if not value.isalpha() or not value.islower())
    return any(value in command for value in values) or any(re.search(token, command) for token in _TOKENS)
