"""Which language a file is in, and whether it holds tests, by its name alone."""

import re
from typing import NamedTuple

from enforcer.core.patterns import regex


class Language(NamedTuple):
    suffixes: tuple[str, ...]
    grammar: str  # "module:NAME" under `grammars`, loaded on first use
    test_files: str  # a pattern for the paths that may hold tests


_SCRIPT_TESTS = (
    r"(?:^|/)(?:__tests__|tests?|specs?|e2e)/|(?:^|[/._-])(?:tests?|spec|e2e|cy)\.\w+$|(?:^|/)test[-_.]"
)
LANGUAGES = {
    "python": Language((".py",), "python:PYTHON", r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$|(?:^|/)tests?/"),
    "javascript": Language((".js", ".jsx", ".mjs", ".cjs"), "javascript:JAVASCRIPT", _SCRIPT_TESTS),
    "typescript": Language((".ts", ".mts", ".cts"), "typescript:TYPESCRIPT", _SCRIPT_TESTS),
    "tsx": Language((".tsx",), "typescript:TSX", _SCRIPT_TESTS),
    "go": Language((".go",), "go:GO", r"_test\.go$"),
    "rust": Language((".rs",), "rust:RUST", ""),
}

_TEST_FOLDERS = regex(
    r"(?:^|/)(?:tests?|e2e|cypress|testdata|test[-_](?:data|utils?|helpers?|support)|fixtures?"
    r"|__(?:tests|mocks|fixtures|snapshots)__|[^/]*\.(?:Unit|Integration)?Tests?)/",
    re.IGNORECASE,
)
_TEST_FILES = regex(
    r"(?:(?:tests?|conftest|noxfile|setupTests)\.\w+|test[-_.].*|.*[._-](?:tests?|spec|e2e|cy)\.\w+"
    r"|.*[a-z0-9](?:Tests?|Spec|IT)\.(?:java|kt|scala|groovy|cs|fs|swift|php)|.*\.snap"
    r"|(?:jest|vitest|playwright|cypress|karma|ava)\.(?:config|conf|setup|workspace)\..*"
    r"|\.mocharc.*|\.rspec|\.?pytest\.(?:ini|toml)|tox\.ini|phpunit\.xml.*)"
)
_MAY_HOLD_TESTS = {name: regex(language.test_files) for name, language in LANGUAGES.items()}


def language_of(path: str) -> str | None:
    return next((name for name, language in LANGUAGES.items() if path.endswith(language.suffixes)), None)


def may_hold_tests(path: str) -> bool:
    language = language_of(path)
    return language is not None and _MAY_HOLD_TESTS[language].search(path) is not None


def is_test_code(path: str) -> bool:
    """Whether the file is a test, a fixture or a test runner's configuration, in any language, and so not the work."""
    # Elsewhere, a folder of that name is likelier to hold specifications.
    if language_of(path) not in ("python", "go", "rust") and not {"spec", "specs"}.isdisjoint(
        path.split("/")[:-1]
    ):
        return not path.endswith((".md", ".json", ".yaml", ".yml"))
    return bool(_TEST_FOLDERS.search(path) or _TEST_FILES.fullmatch(path.rpartition("/")[2]))
