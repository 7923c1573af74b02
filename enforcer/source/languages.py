"""The languages that Enforcer reads, and what a file's name and text suggest before anything is parsed."""

import re
from typing import Literal, NamedTuple

from enforcer.core.patterns import regex

# What a name says of a file. "sure": it is test code. "usual": it is, unless the product imports it.
# "script": it may be a program that checks something. "weak": only its content can tell.
Hint = Literal["sure", "usual", "script", "weak", ""]


class Language(NamedTuple):
    suffixes: tuple[str, ...]
    grammar: str  # "module:NAME" under `grammars`, loaded on first use
    # The paths in which its runners look for tests.
    test_files: re.Pattern[str]
    # Text that shows a test, and an import of a test library. None where the name alone decides.
    test: re.Pattern[bytes] | None = None
    test_library: re.Pattern[bytes] | None = None


_JAVASCRIPT = Language(
    (".js", ".jsx", ".mjs", ".cjs"),
    "javascript:JAVASCRIPT",
    regex(
        r"(?:^|/)(?:__tests__|tests?|specs?|e2e)/|(?:^|[/._-])(?:tests?|spec|e2e|cy)\.\w+$|(?:^|/)test[-_.]"
    ),
    regex(rb"""(?<![\w.$])(?:it|test|describe)(?:\.\w++)*+(?:\(\s*+["'`]|(?<=each)[(`])"""),
    regex(
        rb"""(?:from|import|require\() ?["']"""
        rb"(?:vitest|node:test|bun:test|@jest/|@playwright/test|@testing-library/|chai|ava)"
    ),
)
LANGUAGES = {
    "python": Language(
        (".py",),
        "python:PYTHON",
        regex(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$|(?:^|/)tests?/"),
        regex(rb"\bdef test(?:_|[A-Z]|\()"),
        regex(rb"(?m)^(?:import|from) (?:pytest|unittest|django\.test|hypothesis|factory)\b"),
    ),
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT._replace(suffixes=(".ts", ".mts", ".cts"), grammar="typescript:TYPESCRIPT"),
    "tsx": _JAVASCRIPT._replace(suffixes=(".tsx",), grammar="typescript:TSX"),
    "go": Language((".go",), "go:GO", regex(r"_test\.go$")),
    "rust": Language((".rs",), "rust:RUST", regex("")),
}

_SURE = regex(
    r"(?:^|/)(?:(?i:tests|cypress|testdata|__(?:tests|mocks|fixtures|snapshots)__)|[^/]*\.(?:Unit|Integration)?Tests?)/"
    r"|^(?i:test|e2e|fixtures?)/|(?:^|/)src/test/"
    r"|(?:^|/)(?:(?:conftest|noxfile|setupTests)\.\w+|[^/]*\.(?:test|spec|e2e|cy)\.[cm]?[jt]sx?|[^/]*_test\.go"
    r"|[^/]*[a-z0-9](?:Tests?|Spec|IT)\.(?:java|kt|scala|groovy|cs|fs|swift|php)|[^/]*\.snap"
    r"|(?:jest|vitest|playwright|cypress|karma|ava)\.(?:config|conf|setup|workspace)\.[^/]*"
    r"|\.mocharc[^/]*|\.rspec|\.?pytest\.(?:ini|toml)|tox\.ini|phpunit\.xml[^/]*)$"
)
_USUAL = regex(r"(?i)(?:^|/)(?:test|e2e|test[-_](?:data|utils?|helpers?|support))(?:/|\.\w+$)")
_NAMED_LIKE_A_TEST = regex(r"(?:^|/)(?:test[-_.][^/]*|tests\.\w+|[^/]*[._-](?:tests?|spec|e2e)\.\w+)$")
_SPEC_FOLDER = regex(r"(?:^|/)specs?/")
_FIXTURES = regex(r"(?i)(?:^|/)fixtures?/")
_SCRIPT = regex(r"(?i)(?:^|[/_.-])(?:tests?|specs?|e2e|checks?|verify|smoke|acceptance)(?:[/_.-]|$)")
_SCRIPT_ENDINGS = (".sh", ".bash", ".bats", ".ps1", ".bat", ".cmd", ".pl", ".hurl", ".http", ".feature")
_PROSE = (".md", ".rst", ".json", ".yaml", ".yml")


def language_of(path: str) -> str | None:
    return next((name for name, language in LANGUAGES.items() if path.endswith(language.suffixes)), None)


def may_hold_tests(path: str) -> bool:
    """Whether its language's runners would look for tests in this file."""
    language = language_of(path)
    return language is not None and LANGUAGES[language].test_files.search(path) is not None


def hint_of(path: str) -> Hint:
    if _SURE.search(path):
        return "sure"
    if _USUAL.search(path):
        return "usual"
    is_named = _NAMED_LIKE_A_TEST.search(path) or _SPEC_FOLDER.search(path)
    if language_of(path):
        return "script" if _SCRIPT.search(path) else "weak" if _FIXTURES.search(path) else ""
    # Elsewhere the content cannot be read, so the name has to do.
    is_script = path.endswith(_SCRIPT_ENDINGS) or "." not in path.rpartition("/")[2]
    if (is_named and not path.endswith(_PROSE)) or (is_script and _SCRIPT.search(path)):
        return "sure"
    return "usual" if _FIXTURES.search(path) else ""
