"""How git is started, so that no variable or setting of the user's changes what it answers."""

import os

from enforcer.core.patterns import regex

# Where the repository is, who the user is, and how to reach a remote. Any other could bend an answer:
# GIT_LITERAL_PATHSPECS makes every pattern match nothing, and GIT_SHALLOW_FILE cuts history short.
# GIT_INDEX_FILE is kept on purpose: under `git commit -a` it names the index being committed.
_KEPT = regex(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH"
    r"|CEILING_DIRECTORIES|DISCOVERY_ACROSS_FILESYSTEM|EXEC_PATH|ALLOW_PROTOCOL|NO_LAZY_FETCH|TERMINAL_PROMPT"
    r"|ASKPASS|(CONFIG|AUTHOR|COMMITTER|HTTP|PROXY|LFS|SSL)_\w+|SSH\w*)"
)
_FIXED = {
    # With replacements or grafts, a branch could swap its own base. No file can have this name.
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": f"{os.devnull}/none",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
_SETTINGS = {
    "color.diff": "never",
    # A monitor is a program that tells git which files not to look at.
    "core.fsmonitor": "false",
    "diff.algorithm": "myers",
    "diff.orderFile": os.devnull,
    "diff.relative": "false",
    "diff.renames": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "log.follow": "false",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "merge.renames": "true",
}

GIT = ("git", *(word for name, value in _SETTINGS.items() for word in ("-c", f"{name}={value}")))


def git_environment() -> dict[str, str]:
    inherited = os.environ.items()
    return {name: value for name, value in inherited if name[:4] != "GIT_" or _KEPT.fullmatch(name)} | _FIXED
