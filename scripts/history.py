"""Reads the commits of a clone, for the scripts that measure on real history."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from enforcer.source.languages import may_hold_tests
from enforcer.source.model import SourceTest
from enforcer.source.tests import find_tests


class Commit(NamedTuple):
    id: str
    subject: str
    # The files that it changes, on each side.
    base: dict[str, bytes]
    head: dict[str, bytes]


def git(clone: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout


def commits_to_tests(clone: Path) -> Iterator[Commit]:
    """The commits with one parent that change a file of tests, newest first."""
    log = git(
        clone,
        "log",
        "--no-merges",
        "--min-parents=1",
        "--no-renames",
        "--raw",
        "--no-abbrev",
        "--format=%x00%H %s",
    )
    command = ["git", "-C", str(clone), "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as objects:

        def read(blob: str) -> bytes:
            assert objects.stdin and objects.stdout
            objects.stdin.write(f"{blob}\n".encode())
            objects.stdin.flush()
            size = objects.stdout.readline().split()[-1]
            return objects.stdout.read(int(size) + 1)[:-1] if size.isdigit() else b""

        for entry in log.decode(errors="replace").split("\0")[1:]:
            title, *lines = entry.splitlines()
            blobs = {line.partition("\t")[2]: line.split()[2:4] for line in lines if line.startswith(":")}
            if any(map(may_hold_tests, blobs)):
                base, head = (
                    {path: read(ids[side]) for path, ids in blobs.items() if ids[side].strip("0")}
                    for side in (0, 1)
                )
                yield Commit(title[:40], title[41:], base, head)


def tests_in(files: dict[str, bytes]) -> list[SourceTest]:
    return [
        test for path, content in files.items() if may_hold_tests(path) for test in find_tests(path, content)
    ]
