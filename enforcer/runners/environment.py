"""The environment that a check inherits."""

import os
import re

from enforcer.core.masking import GITHUB_TOKEN
from enforcer.core.patterns import regex

# Git tells its hooks which repository and index to use. A test that runs git would then write to them.
_HARMLESS_GIT = regex(
    r"GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|(AUTHOR|COMMITTER)_(NAME|EMAIL)|SS[HL].*|LFS_.*"
    r"|CEILING_DIRECTORIES|TERMINAL_PROMPT)"
)
_GITHUB_CREDENTIAL = regex(r"(?i).*(GH|GITHUB)[_-](\w+_)?(TOKEN|PAT)|ACTIONS_\w*TOKEN|INPUT_.*TOKEN")
# The Action's inputs, Enforcer's own secrets, and the files through which a step steers later steps.
_JOB_CONTROL = regex(r"INPUT_.*|ACTIONS_.*|ENFORCER_.*|GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)")


def check_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "GITHEAD_")) or _HARMLESS_GIT.fullmatch(name)
    }


def untrusted_environment() -> dict[str, str]:
    """For a branch's code in CI. The GitHub token goes under whatever name it has."""
    tokens = [
        value for name, value in os.environ.items() if _GITHUB_CREDENTIAL.fullmatch(name) and len(value) >= 8
    ]
    return {
        name: value
        for name, value in check_environment().items()
        if not _GITHUB_CREDENTIAL.fullmatch(name)
        and not _JOB_CONTROL.fullmatch(name)
        and not re.search(GITHUB_TOKEN, value)
        and not any(token in value for token in tokens)
    }
