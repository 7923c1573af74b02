"""What the runners of JavaScript share: whose file a file is, and narrowing a run to files and titles."""

import os
from collections.abc import Callable

from enforcer.core.calls import Edit
from enforcer.core.patterns import regex
from enforcer.runners.suites.model import Job
from enforcer.runners.suites.results import SCRIPTS, fixed_pieces
from enforcer.runners.suites.tree import ProjectTree

_IMPORT = regex(
    r"""(?:from|require\(|import) *["'](vitest|@jest/globals|node:test|bun:test|@playwright/test)["']"""
)
_SUBTEST = regex(r"""\w\.test\(\s*["'`]""")
_SPECIAL = regex(r"[\\^$.*+?()\[\]{}|/]")
_LITERAL_START = regex(r"(?:\./)?([^*?\[{(\\^$|]*)")
# A longer filter might not fit on a command line, and the run is then left wider.
_LONGEST_FILTER = 3000 if os.name == "nt" else 40_000


def imported_runners(path: str, tree: ProjectTree) -> set[str]:
    return set(_IMPORT.findall(tree.text(path)))


def importing(module: str) -> Callable[[str, ProjectTree], bool]:
    """A file is another runner's if it imports that one alone."""
    return lambda path, tree: path.endswith(SCRIPTS) and module in (imported_runners(path, tree) or {module})


def escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def title_filter(job: Job, option: str, *synonyms: str, ending: str = "$") -> list[str]:
    """The option that selects the wanted titles, unless the command has chosen some itself."""
    # A subtest runs only if the test around it does.
    nesting = {path for path in {test.path for test in job.only} if _SUBTEST.search(job.tree.text(path))}
    wanted = (title for test in job.only for title in test.name[0 if test.path in nesting else -1 :])
    titles = dict.fromkeys("[^]*".join(map(escaped, fixed_pieces(title))) for title in wanted)
    pattern = f"(?:{'|'.join(titles)}){ending}"
    is_usable = titles and len(pattern) <= _LONGEST_FILTER and not job.call.has(option, *synonyms)
    return [f"{option}={pattern}"] if is_usable else []


def file_filter(job: Job, flags: tuple[str, ...], spell: Callable[[str], str] = str) -> list[Edit]:
    """Names the wanted files in place of the command's own, where those take them in.

    `flags` are the runner's subcommands and options that take no value.
    """
    call = job.call
    paths = (os.path.relpath(job.tree.root / test.path, call.folder) for test in job.only)
    files = sorted({path.replace(os.sep, "/") for path in paths})
    operands = call.operands(*flags)
    starts = [found[1] for index in operands if (found := _LITERAL_START.match(call.arguments[index]))]
    is_covered = call.is_direct and all(any(start in file for start in starts) for file in files)
    if any(job.tree.builds.may_run_elsewhere(test.path) for test in job.only):
        return []
    if not files or len(" ".join(files)) > _LONGEST_FILTER or (operands and not is_covered):
        return []
    return [*map(call.swap, operands), call.append(*map(spell, files))]
