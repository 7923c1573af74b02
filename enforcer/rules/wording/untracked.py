"""`contract-untracked`: a list on disk that git ignores, so that nothing guards it."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from enforcer.contracts import names
from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.readers import ContractReader
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Finding
from enforcer.core.git.repository import read_file

# Agents keep their lists near the top, and a hook cannot afford to walk a huge tree.
_NAMES_LOOKED_AT = {True: 2_000, False: 50_000}


def _named_files(root: str, budget: int) -> Iterator[str]:
    folders = deque([""])
    while folders and budget > 0:
        folder = folders.popleft()
        with suppress(OSError), os.scandir(f"{root}/{folder}") as listing:
            entries = list(listing)
            budget -= len(entries)
            if folder and any(entry.name == ".git" for entry in entries):
                continue
            for entry in entries:
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    if entry.name != ".git" and not names.is_left_out(path + "/"):
                        folders.append(path + "/")
                elif names.spec_tool(path) or (
                    any(needle in path.lower() for needle in names.NEEDLES) and names.dialect_by_name(path)
                ):
                    yield path


def check_untracked(comparison: Comparison, reader: ContractReader) -> Iterator[Finding]:
    repository = comparison.repository
    found = _named_files(str(repository.root), _NAMES_LOOKED_AT[comparison.staged])
    strays = [
        path
        for path in found
        if path not in comparison.head and path not in comparison.base and reader.dialect(path)
    ]
    # One feature says it for all, and not at every commit: some teams keep their plans out of git on purpose.
    features = [] if comparison.staged else sorted(filter(names.spec_tool, strays))[:1]
    strays = [path for path in strays if not names.spec_tool(path)] + features
    for path, rule in repository.ignore_rules(strays).items() if strays else ():
        with suppress(DocumentError, OSError):
            if reader.read(path, read_file(repository.root / path)):
                yield Finding(
                    "contract-untracked",
                    path,
                    f"Git ignores this contract, by {rule}, so nothing guards it.",
                    "Remove that ignore line and commit the file.",
                    line=1,
                )
