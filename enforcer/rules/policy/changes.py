"""What a change did to the policy: every loosening, as one finding for each file."""

import re
from collections.abc import Callable, Iterator, Sequence

from enforcer.core import paths
from enforcer.core.config import Config, readable_config
from enforcer.core.findings import Finding
from enforcer.core.git import Snapshot
from enforcer.core.git.history import Commit
from enforcer.core.globs import matcher
from enforcer.core.paths import CONFIG_PATH, SIGNERS_PATH
from enforcer.core.patterns import regex
from enforcer.core.text import shell_word
from enforcer.rules.policy.agent_settings import agent_guards
from enforcer.rules.policy.gitlab import ci_file_problem, gitlab_guards
from enforcer.rules.policy.guards import (
    Duty,
    Guard,
    Loosening,
    compare_guards,
    loosening,
    read_text,
    syntax_problem,
)
from enforcer.rules.policy.hook_managers import framework_guards, lefthook_guards
from enforcer.rules.policy.scripts import hook_script_guards
from enforcer.rules.policy.settings import config_loosenings, setting_loosenings
from enforcer.rules.policy.vendored import FOLDER, locked_copy, vendored_findings, vendored_loosenings
from enforcer.rules.policy.workflows import workflow_guards

# Principals, options, key type and key. What follows is a comment.
_SIGNER = regex(r"""((?:"[^"]*"|[^\s"])+\s+){1,2}?(ssh|ecdsa|sk|rsa|webauthn)-\S+\s+AAAA\S+""")

RULE = "policy-loosened"


def _codeowner_guards(snapshot: Snapshot) -> Iterator[Guard]:
    path = next((path for path in paths.CODEOWNERS_PATHS if path in snapshot), None)
    if path is None:
        return
    rows = [words for line in read_text(snapshot, path).splitlines() if (words := line.split("#")[0].split())]
    # The owners of a repository that never singled Enforcer out are none of its business.
    deliberate = any("enforcer" in pattern.lower() for pattern, *_ in rows)
    in_ci = (f"{paths.WORKFLOW_FOLDER}enforcer.yml", paths.GITLAB_CI, f"{paths.VENDOR_FOLDER}action.yml")
    guarded = (*paths.POLICY_FILES, *in_ci, path)
    for file in guarded:
        for pattern, *owners in reversed(rows):
            # GitHub skips a line with syntax that it does not support.
            if set(pattern).isdisjoint("![]\\") and matcher([pattern])(file):
                if owners:
                    duty = Duty("review", "CODEOWNERS" if file == path else file)
                    escapes = frozenset(f"{owner.lower()} may approve changes to it" for owner in owners)
                    yield Guard(path, duty, escapes, binding=deliberate and pattern != "*")
                break


# Each kind of file that runs Enforcer: which paths it covers, and the reader of its guards.
_WIRING: tuple[tuple[Callable[[str], bool], Callable[[Snapshot], Iterator[Guard]]], ...] = (
    ((paths.PRE_COMMIT_CONFIG, paths.PREK_CONFIG).__contains__, framework_guards),
    (paths.is_hook_script, hook_script_guards),
    (paths.is_lefthook, lefthook_guards),
    (paths.is_workflow, workflow_guards),
    (paths.is_gitlab_ci, gitlab_guards),
    (paths.CODEOWNERS_PATHS.__contains__, _codeowner_guards),
    (paths.AGENT_SETTINGS.__contains__, agent_guards),
)


def policy_findings(
    base: Snapshot, head: Snapshot, changed: set[str], commits: Sequence[Commit]
) -> Iterator[Finding]:
    found = [one for one in dict.fromkeys(loosenings(base, head, changed)) if one.change.contract != FOLDER]
    for path in dict.fromkeys(one.change.contract for one in found):
        yield _finding(path, [one for one in found if one.change.contract == path], base, head)
    if any(map(paths.is_vendored, changed)):
        yield from vendored_findings(RULE, locked_copy(base, commits), head)
    # Whoever has just run `init` knows what it wrote. The reader of a pull request does not.
    if commits or not _is_as_init_leaves_it(base, head):
        yield from _first_policy(base, head, changed)


def loosenings(before: Snapshot, after: Snapshot, changed: set[str]) -> Iterator[Loosening]:
    # A changed file that is not a policy file may be one of the team's schemas.
    if CONFIG_PATH in changed or not all(map(paths.may_be_policy, changed)):
        yield from config_loosenings(before, after)
    if paths.SIGNERS_PATH in changed and not _is_unconfigured(before):
        yield from _signer_loosenings(before, after)
    if any(map(paths.is_vendored, changed)):
        yield from vendored_loosenings(before, after)
    for covers, read in _WIRING:
        if any(map(covers, changed)) and (guards := list(read(before))):
            yield from compare_guards(guards, read(after))


def _is_unconfigured(snapshot: Snapshot) -> bool:
    return CONFIG_PATH not in snapshot and paths.SIGNERS_PATH not in snapshot


def _is_as_init_leaves_it(base: Snapshot, head: Snapshot) -> bool:
    """Whether a first policy loosens no default, but for a gentle start and how checks are run."""
    config = readable_config(head)
    if config is None or not _is_unconfigured(base):
        return False
    changes = (one.change for one in setting_loosenings(Config(), config))
    gentle = {("rules.evidence-missing", '"warning"'), ("evidence.level", '"attached"')}
    return all(
        change.subject.startswith("verify.") or (change.subject, change.after) in gentle for change in changes
    )


def _first_policy(base: Snapshot, head: Snapshot, changed: set[str]) -> Iterator[Finding]:
    news = (
        (CONFIG_PATH, readable_config(base) is None, "This first policy governs only later changes."),
        (paths.SIGNERS_PATH, _is_unconfigured(base), "These first signers may approve only later changes."),
    )
    for path, is_first, message in news:
        if is_first and path in changed and path in head:
            yield Finding(
                RULE, path, message, "A person should read it before it is merged.", severity="warning"
            )


def _finding(path: str, found: list[Loosening], base: Snapshot, head: Snapshot) -> Finding:
    messages = list(dict.fromkeys(one.message for one in found))
    if len(messages) > 3:
        messages[3:] = [f"and {len(messages) - 3} more"]
    what = "; ".join(messages) if path in head else "the file was removed"
    lines = read_text(head, path).splitlines()
    marked = (number for number, line in enumerate(lines, 1) if found[0].marker in line.partition("#")[0])
    line = next(marked, None)
    problem_in = ci_file_problem if paths.is_gitlab_ci(path) else syntax_problem
    if path in head and (error := problem_in(head, path)):
        what, line = f"the file cannot be read, so it guards nothing: {error}", error.line
    return Finding(
        RULE,
        path,
        f"The policy was loosened: {what}.",
        f'Restore it. If the change is needed, first ask a person: `enforcer ask {shell_word(path)} --reason "..."`.'
        if path in head and path != paths.SIGNERS_PATH
        else "Restore it. If the change is needed, stop and ask a person: only they can approve it.",
        line=line,
        changes=tuple(dict.fromkeys(one.change for one in found)),
        # An edited file may hold honest changes too, and a script would come back without its mode.
        original=None if path in head or paths.is_hook_script(path) else base.blob_id(path),
    )


def _signers(snapshot: Snapshot) -> list[str]:
    lines = (line.strip() for line in re.split(r"\r?\n", read_text(snapshot, SIGNERS_PATH)))
    entries = (line for line in lines if line and not line.startswith("#"))
    return [" ".join((match[0] if (match := _SIGNER.match(line)) else line).split()) for line in entries]


def _signer_loosenings(before: Snapshot, after: Snapshot) -> Iterator[Loosening]:
    old, new = _signers(before), _signers(after)
    for signer in new:
        if signer not in old:
            name = signer.split()[0]
            message = f"a new key, for {name}, may approve amendments"
            yield loosening(SIGNERS_PATH, signer, None, "may approve", message, signer.split()[-1])
    if old and not new:
        message = "no key is left that may approve amendments"
        yield loosening(SIGNERS_PATH, "file", "\n".join(sorted(old)), None, message, "")
