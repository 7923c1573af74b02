"""Which files may be contracts, by name. Agent hooks load this on every edit, so it imports little."""

import re

from enforcer.core.patterns import regex

# Every name below contains one of these, which lets a large tree be searched without a loop in Python.
NEEDLES = ("feature", "prd", "isc", "isa.md", "tests.", "tasks.json", ".loop")

_DATA = r"\.(?:json|ya?ml)"
_NAMES = regex(
    rf"""(?:^|/)(?:
        (?P<task_master>\.taskmaster/tasks/tasks\.json)
      | (?P<isc>(?:[^/]*\.)?isc{_DATA}|isc/[^/]*{_DATA})
      | (?P<ralph>prd[^/]*\.json)
      | (?P<feature_list>(?:[^/]*feature[^/]*list[^/]*|features|tests){_DATA})
      | (?P<isc_markdown>(?:is[ac]|prd[^/]*|[^/]*\.isc)\.md)
      | (?P<loop>[^/]+\.loop)
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
# Other tools use these names too, so a file that never held criteria gets the benefit of the doubt.
_SHARED_NAMES = regex(rf"(?:^|/)(?:(?:features|tests|prd[^/]+){_DATA}|isc/[^/]*|[^/]*\.md)$", re.IGNORECASE)
_LEFT_OUT = regex(
    r"""(?:^|/)(?:
        [._]*(?:archives?|archived|backups?|templates?|vendor|vendored|third[_-]?party|fixtures?|snapshots)_*
      | [^/]*[_.-](?:archives?|templates?|fixtures?) | test[_-]?data | node_modules | site-packages | \.?venv
    )/""",
    re.IGNORECASE | re.VERBOSE,
)
_LEFT_OUT_FILE = regex(
    r"[._-](?:schema|template|example|sample|(?:archived?|backup|bak|old)(?:[._-]\d[\d_-]*)?)\.\w+$",
    re.IGNORECASE,
)


def dialect_by_name(path: str) -> str | None:
    match = _NAMES.search(path)
    return match.lastgroup.replace("_", "-") if match and match.lastgroup else None


def is_left_out(path: str) -> bool:
    """Archives, templates, vendored code and test fixtures hold lists that nobody is working from."""
    return bool(_LEFT_OUT.search(path) or _LEFT_OUT_FILE.search(path)) or path.startswith(".enforcer/")


def is_shared_name(path: str) -> bool:
    return bool(_SHARED_NAMES.search(path))


def may_be_contract(path: str) -> bool:
    return (path.lower().endswith(".md") or dialect_by_name(path) is not None) and not is_left_out(path)
