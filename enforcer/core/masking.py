"""Keeps secrets out of everything that Enforcer stores, posts or sends.

A secret is found in one of three ways: it is the value of a secret-named variable, it has the form of a
well-known token, or it stands beside a secret name in the text itself.
"""

import base64
import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from enforcer.core.patterns import regex

MASK = "***"
ENV_FILES = (".env*", "*.env", ".dev.vars", ".flaskenv")
GITHUB_TOKEN = r"(?:ghs_[A-Za-z0-9._-]{36,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"
_START = r"(?:(?<![\w-])|(?<=\\[nt]))"
_TOKEN = regex(
    # The first letters spare every other place in the text the alternatives.
    r"(?=[Aegnhprswx-])(?:"
    rf"{GITHUB_TOKEN}|{_START}(?:AKIA|ASIA)[A-Z0-9]{{16}}\b"
    rf"|{_START}(?:sk-|[sr]k_(?:live|test)_|whsec_|glpat-|xox[abeprs]-|npm_|hf_|pypi-|AIza)"
    r"(?=[\w-]{0,60}\d)[\w-]{24,}"
    rf"|{_START}eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]{{8,}}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\\++[nr]|[A-Za-z0-9+/=\s|]++)*+(?:-----END [A-Z ]*-----)?)"
)

# Names are compared in lower case, with an underscore between their words.
_SECRET_NAME = regex(
    r"(?:token|secret|passw(?:or)?d|passphrase|credential|cookie|authorization)s?(?:_|$)"
    r"|(?:api|access|private|signing|encryption|master|license|subscription|account|app|client)_?keys?(?:_|$)"
    r"|(?:^|_)(?:jwt|csrf|xsrf|bearer|session_?(?:id|key)|session$|sid$|pwd$|x_auth|x_\w*(?:key|signature)$)"
)
# In a log or a JSON object, `key` and `pass` are everyday words.
_SECRET_VARIABLE = regex(r"(?:^|_)(?:keys?|pass|pw|pat|auth|dsn|webhook|salt)(?:_|$)")
_ABOUT_A_SECRET = regex(
    r"_(?:file|path|dir|sock|mode|type|name|user|username|email|enabled|provider|host|port|domain|region|endpoint"
    r"|ttl|timeout|expiry|expires|lifetime|age|at|in|seconds|minutes|days|length|count|limit|algorithm|issuer"
    r"|audience|header|method|required|valid|policy|error)$|^(?!\w*webhook)\w*_ur[il]$"
    r"|^(?:git_config_key|xdg_|desktop_session|access_control_)"
)
# What stands in for a secret in tests and samples. Masking `password` or `postgres` would hide half a log.
_ORDINARY = regex(
    r"(?i)(?:(?:true|false|null|none|nil|undefined|yes|no|on|off|ok|pass(?:ed)?|fail(?:ed)?|error|skipped|missing"
    r"|required|invalid|expired|wrong|enabled|disabled|bearer|basic|str(?:ing)?|include|omit|same-origin|test(?:ing)?"
    r"|dev(?:elopment)?|production|local(?:host)?|default|example|dummy|fake|changeme|secret|password|token|key"
    r"|admin|user|root|postgres|mysql|redis)(?:[ _-]|$))++|\d{1,5}(?:\.\d+|m?s|[mhd])?|\W*"
    r"|(?:\w++[ :=])?(?:\$(?:env:)?(?-i:[A-Z_][A-Z\d_]*+|[a-z_]++)"
    r"|%\w++%|\$?\{\w++(?::.*)?\}|\$\(.*|\$?\{\{.*|<[\w -]++>)"
)

_NAME = r"(?<![\w-])(?P<name>-{0,2}[A-Za-z_][\w-]{1,60}+)"
_QUOTED = r"""b?(?P<quote>\\*+["'])(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n])){1,8000}+)(?P=quote)"""
_BARE = r"""(?P<value>[^\s"'`\\&;,<>()\[\]{}=][^\s"'`\\&;,<>()\[\]{}]*+)(?![(\[])"""
_BESIDE_A_NAME = tuple(
    map(
        regex,
        (
            rf"""{_NAME}(?:\\*+["'])?(?:[ \t]*+(?::|=>)[ \t]*+|=){_QUOTED}""",  # JSON, a dict, a variable
            rf"""{_NAME}["']:[ \t]*+(?P<value>\d++)(?![.e])""",  # a number in JSON
            rf"""{_NAME}["']\]?,\s*+(?:["']value["']:\s*+|(?=b?["'][^"'\n]{{1,8000}}+["']\))){_QUOTED}""",  # a pair
            rf"""{_NAME}["'][^<>]{{0,80}}?\s(?:value|content)={_QUOTED}""",  # a form's field
            rf"{_NAME}={_BARE}",  # a query, a variable, an option
            rf"""(?=--){_NAME}[ \t]++["']?(?!-){_BARE}""",  # an option
            rf"{_NAME}>(?P<value>[^<>\s]++)</",  # XML
            # A header or YAML. A word that more words follow is a sentence, as in "token: it has expired".
            rf"{_NAME}:[ \t]++(?![A-Za-z]++[ \t.]++[A-Za-z]){_BARE}",
        ),
    )
)
_ALWAYS_SECRET = tuple(
    map(
        regex,
        (
            r"""://[^\s/:@"]{0,200}:(?P<value>[^\s/@"]{1,500})(?=@)""",
            r"\b(?:[Bb]earer|Basic) (?=[\w.~+/-]{0,60}[\d=])(?P<value>[\w.~+/-]{12,}+=*)",
            r"""(?i)\bauthorization:[ \t]*+(?:\w++ (?=[^\s"']))?(?P<value>[^\s"'][^\r\n"']*+)""",
            r"""(?i)(?<![\w.])(?:set-)?cookie:[ \t]*+(?P<value>[^\s="']++=(?:"[^\s";]*+"|[^\r\n"'])*+)""",
            r"""\bcurl\b[^\n]{0,500}? (?:-u|--user)[ =]["']?[^\s:"']*+:(?P<value>[^\s"']++)""",
            r"""\bcurl\b[^\n]{0,500}? (?:-b|--cookie)[ =]["']?[^\s="']++=(?P<value>[^\s"']++)""",
            r"""\b(?:Added|Replaced) cookie [^\s=]++="(?P<value>[^"\n]++)""",  # curl -v
        ),
    )
)

# A shorter value occurs by chance all over a log.
_SHORTEST_VALUE = 6
# A runner wraps and shortens long values. This much of one is masked anywhere, and less beside an ellipsis.
_LONG_PIECE, _SHORT_PIECE = 12, 4
_ELLIPSES = ("...", "…")
_Span = tuple[int, int]
_env_files: list[Callable[[], list[Path]]] = [list]


def mask(text: str, also: Iterable[str] = (), by_name: bool = True) -> str:
    """The text with `***` for each secret. `also` are values that the caller knows to be secret.

    `by_name=False` is for the project's own words and for finished reports, where `password: 8 letters` is no
    secret and the syntax must survive.
    """
    spans = [*_known().spans(text), *(match.span() for match in _TOKEN.finditer(text))]
    values = {*also}
    if by_name:
        named = list(_named_spans(text))
        spans += named
        values.update((text[start:end] for start, end in named), _in_json_lines(text))
    if values:
        spans += _Values(filter(_is_distinctive, values), in_pieces=False).spans(text)
    pieces, position = list[str](), 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            is_json_number = text[start:end].isdecimal() and text.endswith(('":', '": '), 0, start)
            pieces += [text[position:start], f'"{MASK}"' if is_json_number else MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def secrets_in(text: str) -> set[str]:
    """The values that stand beside a secret name, to be masked in other texts of the same run."""
    return {*(text[start:end] for start, end in _named_spans(text)), *_in_json_lines(text)}


def use_env_files(find: Callable[[], list[Path]]) -> None:
    """Says how to list the project's `.env` files. They are read when something is first masked."""
    _env_files[0] = find
    reread_variables()


def reread_variables() -> None:
    """Called after the project's code has run, since it may have written a `.env` file."""
    _known.cache_clear()


@lru_cache(maxsize=4096)
def is_secret_name(name: str, is_variable: bool = False) -> bool:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])|[-.]+", "_", name).lower().strip("_")
    is_secret = _SECRET_NAME.search(words) or (is_variable and _SECRET_VARIABLE.search(words))
    return bool(is_secret) and name != "PWD" and not _ABOUT_A_SECRET.search(words)


def _is_distinctive(value: str) -> bool:
    """Whether a value that was secret in one place can be masked in every other without hiding ordinary text."""
    is_word = value.isalpha() and len(value) < _LONG_PIECE
    is_common = is_word or value.isdecimal() or "://" in value or _ORDINARY.fullmatch(value)
    return len(value) >= _SHORTEST_VALUE and not is_common


def _named_spans(text: str) -> Iterator[_Span]:
    for pattern in _BESIDE_A_NAME:
        position = 0
        while match := pattern.search(text, position):
            name = match["name"]
            # The value of an ordinary name may hold a secret one.
            position = match.end("name")
            is_variable = name.isupper() and "_" in name
            if is_secret_name(name, is_variable) and not _ORDINARY.fullmatch(match["value"]):
                position = match.end()
                yield match.span("value")
    for pattern in _ALWAYS_SECRET:
        matches = pattern.finditer(text)
        yield from (match.span("value") for match in matches if not _ORDINARY.fullmatch(match["value"]))


def _in_json_lines(text: str) -> Iterator[str]:
    """The secrets that only the structure shows, in a JSON document or in each line that is one."""
    for document in {text, *text.splitlines()}:
        if document.lstrip("| \t\r\n").startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                yield from _in_json(json.loads(document.lstrip("| \t\r\n")), False)


def _in_json(data: Any, is_secret: bool) -> Iterator[str]:
    if isinstance(data, str):
        yield from [data] if is_secret else secrets_in(data)
    elif isinstance(data, list):
        for item in data:
            yield from _in_json(item, is_secret)
    elif isinstance(data, dict) and "name" in data and "value" in data:  # a header, a cookie or a field
        yield from _in_json(data["value"], is_secret or is_secret_name(str(data["name"])))
    elif isinstance(data, dict):
        for key, value in data.items():
            is_inherited = is_secret and not _ABOUT_A_SECRET.search(f"_{key.lower()}")
            yield from _in_json(value, is_inherited or is_secret_name(key))
        if data.get("encoding") == "base64" and isinstance(body := data.get("text"), str):  # in a HAR file
            with suppress(ValueError):
                plain = base64.b64decode(body).decode()
                yield from [body, *secrets_in(plain)] if mask(plain) != plain else []


def _variables() -> Iterator[tuple[str, str]]:
    yield from os.environ.items()
    for file in _env_files[0]():
        from dotenv.parser import parse_stream

        with suppress(OSError):
            content = file.read_bytes()
            text = content.decode(json.detect_encoding(content), errors="replace")
            bindings = parse_stream(io.StringIO(text, newline=None))
            yield from ((each.key, each.value) for each in bindings if each.key and each.value)


@cache
def _known() -> "_Values":
    values: list[str] = []
    for name, value in _variables():
        passwords = [match["value"] for match in _ALWAYS_SECRET[0].finditer(value)] if "@" in value else []
        values += passwords or (map(str.strip, value.splitlines()) if is_secret_name(name, True) else ())
    secret = (value for value in values if len(value) >= _SHORTEST_VALUE and not _ORDINARY.fullmatch(value))
    return _Values(secret, in_pieces=True)


def _spellings(value: str) -> set[str]:
    """As it stands in JSON, a URL, a page, Markdown, Python's `repr` and Base64."""
    import html
    from urllib.parse import quote, quote_plus, unquote

    content, in_json = value.encode(errors="replace"), json.dumps(value)[1:-1]
    return {
        *(value, in_json, json.dumps(in_json)[1:-1], in_json.replace("/", "\\/"), repr(value)[1:-1]),
        *(
            json.dumps(value, ensure_ascii=False)[1:-1],
            unquote(value),
            quote(content, ""),
            quote_plus(content),
        ),
        *(html.escape(value), html.escape(value).replace("&quot;", "&#34;").replace("&#x27;", "&#39;")),
        *(re.sub(r"[\\`*\[\]<>&~|#!]", r"\\\g<0>", value), base64.b64encode(content).decode().rstrip("=")),
    }


class _Values:
    """Finds secret values in a text: whole, cut short by an ellipsis and, with `in_pieces`, in any long piece."""

    def __init__(self, values: Iterable[str], in_pieces: bool) -> None:
        self._in_pieces = in_pieces
        # By a few of its characters: each value that has them, and where.
        self._anchors: dict[str, set[tuple[str, int]]] = defaultdict(set)
        for value in {spelling for given in values for spelling in _spellings(given)}:
            last = len(value) - _SHORT_PIECE
            inner = range(0, last, _SHORT_PIECE) if in_pieces else ()
            for offset in (0, max(last, 0), *inner):
                self._anchors[value[offset : offset + _SHORT_PIECE]].add((value, offset))

    def spans(self, text: str) -> Iterator[_Span]:
        for anchor, places in self._anchors.items():
            position = text.find(anchor)
            while position >= 0:
                yield from filter(None, (self._around(text, position, *place) for place in places))
                position = text.find(anchor, position + 1)

    def _around(self, text: str, position: int, value: str, offset: int) -> _Span | None:
        shift, start, end = offset - position, position, position + _SHORT_PIECE
        while start > 0 and start + shift > 0 and text[start - 1] == value[start - 1 + shift]:
            start -= 1
        while end < len(text) and end + shift < len(value) and text[end] == value[end + shift]:
            end += 1
        has_start, has_end = start + shift == 0, end + shift == len(value)
        if has_start and has_end:
            is_in_a_word = text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()
            return None if is_in_a_word and value.isalpha() and len(value) < _LONG_PIECE else (start, end)
        is_cut = (has_start and text.startswith(_ELLIPSES, end)) or (
            has_end and text.endswith(_ELLIPSES, 0, start)
        )
        # Most of an address is no secret.
        is_long = self._in_pieces and end - start >= _LONG_PIECE and (has_end or ":" not in value[:8])
        return (start, end) if is_cut or is_long else None
