"""The files that Enforcer keeps or guards, by name. Agent hooks load this on every edit, so it stays light."""

from pathlib import Path

from enforcer.core.agents import AGENTS

CONFIG_PATH = "enforcer.toml"
OWN_FOLDER = ".enforcer/"
SIGNERS_PATH = f"{OWN_FOLDER}allowed_signers"
EVIDENCE_FOLDER = f"{OWN_FOLDER}evidence/"
AMENDMENTS_FOLDER = f"{OWN_FOLDER}amendments/"
REQUESTS_FOLDER = f"{OWN_FOLDER}requests/"
REJECTIONS_FOLDER = f"{OWN_FOLDER}rejections/"
TRACE_FOLDER = f"{OWN_FOLDER}traces/"
# The copy of Enforcer that CI runs, where `init` knew no source to fetch it from.
VENDOR_FOLDER = f"{OWN_FOLDER}action/"
RECEIPT_NAME = "receipt.json"
PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
PREK_CONFIG = "prek.toml"
# In the order that Lefthook looks for them.
LEFTHOOK_CONFIGS = tuple(
    f"{stem}.{extension}"
    for extension in ("yml", "yaml", "json", "toml")
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
)
LEFTHOOK_SCRIPT = "enforcer.sh"
WORKFLOW_FOLDER = ".github/workflows/"
GITLAB_CI = ".gitlab-ci.yml"
GIT_HOOKS = ("pre-commit", "pre-merge-commit", "pre-push")
# In the order that GitHub looks for them.
CODEOWNERS_PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
# What `init` wrote for the Action's owner before 0.3.0, where it knew no source. No account can have this name.
UNKNOWN_OWNER = "_OWNER_"

AGENT_SETTINGS = tuple(path for agent in AGENTS.values() for path in agent.settings)
POLICY_FILES = (CONFIG_PATH, SIGNERS_PATH, PRE_COMMIT_CONFIG, PREK_CONFIG)
FIXED_PATHS = (*POLICY_FILES, *CODEOWNERS_PATHS, *AGENT_SETTINGS)


def is_receipt(path: str) -> bool:
    return path.endswith(f"/{RECEIPT_NAME}")


def is_trace(path: str) -> bool:
    return path.startswith(TRACE_FOLDER) and path.lower().endswith((".trace", ".json"))


def is_workflow(path: str) -> bool:
    return path.rpartition("/")[0] + "/" == WORKFLOW_FOLDER and path.endswith((".yml", ".yaml"))


def is_gitlab_ci(path: str) -> bool:
    """The pipeline's file, and the usual places of those that it includes."""
    return path.endswith(GITLAB_CI) or (path.startswith(".gitlab/") and path.endswith((".yml", ".yaml")))


def is_vendored(path: str) -> bool:
    """In any letter case, since Windows and macOS check all of those out into one folder."""
    return path.lower().startswith(VENDOR_FOLDER)


def is_hook_script(path: str) -> bool:
    return path.rpartition("/")[2] in GIT_HOOKS


def is_lefthook(path: str) -> bool:
    return path in LEFTHOOK_CONFIGS or path.endswith(f"/{LEFTHOOK_SCRIPT}")


def may_be_policy(path: str) -> bool:
    runs_hooks = is_hook_script(path) or is_lefthook(path)
    runs_in_ci = is_workflow(path) or is_gitlab_ci(path) or is_vendored(path)
    return path in FIXED_PATHS or runs_in_ci or runs_hooks


def state_folder(git_dir: Path) -> Path:
    """Where Enforcer keeps what belongs to one clone. No commit can write there."""
    return git_dir / "enforcer"
