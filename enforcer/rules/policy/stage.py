"""The `policy-loosened` stage of `check`."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from enforcer.core import paths as names
from enforcer.core.errors import EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Snapshot
from enforcer.core.paths import CONFIG_PATH

if TYPE_CHECKING:
    from enforcer.contracts.history.comparison import Comparison
    from enforcer.rules.policy.guards import Loosening

RULE = "policy-loosened"
# Each kind of file that runs Enforcer: which paths it covers, and the late-loaded reader of its guards.
_WIRING: tuple[tuple[Callable[[str], bool], str, str], ...] = (
    (lambda path: path == names.PRE_COMMIT_CONFIG, "framework", "framework_guards"),
    (names.is_hook_script, "scripts", "hook_script_guards"),
    (names.is_workflow, "workflows", "workflow_guards"),
    (lambda path: path in names.CODEOWNERS_PATHS, "codeowners", "codeowner_guards"),
    (
        lambda path: path in names.AGENT_SETTINGS,
        "agent_settings",
        "agent_guards",
    ),
)


def judge(comparison: "Comparison") -> Iterable[Finding]:
    # A schema can refer to any other data file.
    schemas = (".json", ".yaml", ".yml") if comparison.config.contracts.schemas else ()
    changed = {
        path for path in comparison.changed if names.may_be_policy(path) or path.lower().endswith(schemas)
    }
    if not changed:
        return
    base, head = comparison.base, comparison.head
    found = list(dict.fromkeys(_loosenings(base, head, changed)))
    if found and head.commit is None and not comparison.commits:
        found = _without_restorations(comparison, changed, found)
    for path in dict.fromkeys(one.change.contract for one in found):
        yield _finding(path, [one for one in found if one.change.contract == path], base, head)
    yield from _first_policy(base, head, changed)


def _loosenings(before: Snapshot, after: Snapshot, changed: set[str]) -> Iterator["Loosening"]:
    from enforcer.rules.policy.guards import compare_guards

    # Only what may be a team's schema comes here under another name.
    if CONFIG_PATH in changed or not all(map(names.may_be_policy, changed)):
        from enforcer.rules.policy.settings import config_loosenings

        yield from config_loosenings(before, after)
    if names.SIGNERS_PATH in changed and not _is_unconfigured(before):
        from enforcer.rules.policy.signers import signer_loosenings

        yield from signer_loosenings(before, after)
    for covers, module, reader in _WIRING:
        if any(map(covers, changed)):
            read = getattr(import_module(f"enforcer.rules.policy.{module}"), reader)
            if guards := list(read(before)):
                yield from compare_guards(guards, read(after))


def _is_unconfigured(snapshot: Snapshot) -> bool:
    return CONFIG_PATH not in snapshot and names.SIGNERS_PATH not in snapshot


def _first_policy(base: Snapshot, head: Snapshot, changed: set[str]) -> Iterator[Finding]:
    if changed.isdisjoint((CONFIG_PATH, names.SIGNERS_PATH)):
        return
    from enforcer.rules.policy.settings import has_policy

    news = (
        (CONFIG_PATH, not has_policy(base), "This first policy governs only later changes."),
        (names.SIGNERS_PATH, _is_unconfigured(base), "These first signers may approve only later changes."),
    )
    for path, is_first, message in news:
        if is_first and path in changed and path in head:
            yield Finding(
                RULE, path, message, "A person should read it before it is merged.", severity="warning"
            )


def _without_restorations(
    comparison: "Comparison", changed: set[str], found: list["Loosening"]
) -> list["Loosening"]:
    """Many settings have no order, so undoing a loosening would otherwise look like another one."""
    earlier = _before_the_last_change(comparison, changed)
    if earlier is None:
        return found
    try:
        was_loose, still_loose = (
            {place for one in _loosenings(earlier, side, changed) for place in _places(one)}
            for side in (comparison.base, comparison.head)
        )
    except EnforcerError:
        return found
    return [one for one in found if (was_loose - still_loose).isdisjoint(_places(one))]


def _places(one: "Loosening") -> tuple[tuple[str, ...], ...]:
    return (one.change.contract,), (one.change.contract, one.change.subject)


def _before_the_last_change(comparison: "Comparison", changed: set[str]) -> Snapshot | None:
    """The branch point. Without one, the commit before these files last changed, unless that was approved."""
    from enforcer.core.git.bases import branch_point
    from enforcer.core.git.history import literal
    from enforcer.core.git.sides import commit_snapshot

    repository = comparison.repository
    if repository.is_shallow or not repository.resolve("HEAD"):
        return None
    if start := branch_point(repository, "HEAD"):
        return commit_snapshot(repository, start)
    last = repository.ask("rev-list", "-1", "HEAD", "--", *map(literal, changed))
    parent = repository.resolve(f"{last}^") if last else None
    if not parent or repository.ask("rev-list", "-1", f"{parent}..HEAD", "--", ".enforcer/amendments"):
        return None
    return commit_snapshot(repository, parent)


def _finding(path: str, found: list["Loosening"], base: Snapshot, head: Snapshot) -> Finding:
    from enforcer.rules.policy.documents import read_text, syntax_problem

    messages = list(dict.fromkeys(one.message for one in found))
    if len(messages) > 3:
        messages[3:] = [f"and {len(messages) - 3} more"]
    what = "; ".join(messages) if path in head else "the file was removed"
    lines = read_text(head, path).splitlines()
    marked = (number for number, line in enumerate(lines, 1) if found[0].marker in line.partition("#")[0])
    line = next(marked, None)
    if path in head and (error := syntax_problem(head, path)):
        what, line = f"the file cannot be read, so it guards nothing: {error}", error.line
    return Finding(
        RULE,
        path,
        f"The policy was loosened: {what}.",
        "Restore it. If the change is needed, stop and ask a person: only they can approve it.",
        line=line,
        changes=tuple(dict.fromkeys(one.change for one in found)),
        # An edited file may hold honest changes too, and a script would come back without its mode.
        original=None if path in head or names.is_hook_script(path) else base.blob_id(path),
    )
