"""What the lock on a test says to real history, and to real formatters.

python -m scripts.measure_locks CLONE... [--commits 300] [--formatter '.py=black -q -l 50'] [--verbose]
"""

import argparse
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from enforcer.source.changes import compare_test, follow
from enforcer.source.languages import may_hold_tests
from enforcer.source.model import SourceTest
from scripts.history import Commit, commits_to_tests, git, tests_in

VERDICTS = ("same", "edited", "weakened", "deleted")


def verdicts(before: list[SourceTest], after: list[SourceTest]) -> Iterator[tuple[SourceTest, str, str]]:
    for old in before:
        new = follow(old, after)
        yield (old, *compare_test(old, new)) if new else (old, "deleted", "")


def upkeep(commit: Commit, before: list[SourceTest], after: list[SourceTest]) -> str | None:
    """Whether a commit only adds, formats or moves tests. It goes by their text, so as not to mark its own work."""
    base, head = ({path: text for path, text in side.items() if may_hold_tests(path)} for side in commit[2:])

    def squeezed(files: dict[str, bytes]) -> dict[str, bytes]:
        return {path: re.sub(rb"[\s,;'\"()]", b"", text) for path, text in files.items()}

    def lines(files: dict[str, bytes]) -> Counter[bytes]:
        return Counter(line.strip() for text in files.values() for line in text.splitlines() if line.strip())

    if squeezed(base) == squeezed(head):
        return "formats"
    texts = [Counter(" ".join(test.text.split()) for test in side) for side in (before, after)]
    # Imports may be rewritten; no other line may go.
    gone = [line for line in lines(base) - lines(head) if not re.search(rb"\b(import|require|use)\b", line)]
    if gone or texts[0] - texts[1]:
        return None
    if {test.id for test in before} - {test.id for test in after}:
        return "moves"
    return "adds" if texts[1] - texts[0] else None


def measure_history(clone: Path, limit: int, verbose: bool) -> None:
    shares: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for commit in islice(commits_to_tests(clone), limit):
        if not (before := tests_in(commit.base)):
            continue
        after = tests_in(commit.head)
        judged = list(verdicts(before, after))
        kinds["commits"] += 1
        for _, verdict, _ in judged:
            shares[verdict] += 1 / len(judged)  # type: ignore[assignment]
        refused = [each for each in judged if each[1] in ("weakened", "deleted")]
        if kind := upkeep(commit, before, after):
            kinds[kind] += 1
            kinds["refused"] += bool(refused)
        if refused and (kind or verbose):
            test, verdict, reason = refused[0]
            print(
                f"  {commit.id[:9]} {kind or '-'} ({len(refused)}) {test.id} {reason or verdict}: {commit.subject[:50]}"
            )
    split = ", ".join(f"{verdict} {shares[verdict] / max(kinds['commits'], 1):.1%}" for verdict in VERDICTS)
    print(
        f"{clone.name}: {kinds['commits']} commits; {split}; only adds {kinds['adds']}, formats {kinds['formats']}, "
        f"moves {kinds['moves']}, of which refused {kinds['refused']}"
    )


def measure_formatter(clone: Path, formatter: str) -> None:
    suffixes, _, command = formatter.partition("=")
    paths = git(clone, "ls-tree", "-r", "--name-only", "HEAD").decode().splitlines()
    paths = [path for path in paths if path.endswith(tuple(suffixes.split(","))) and may_hold_tests(path)]
    files = {path: git(clone, "show", f"HEAD:{path}") for path in paths}
    if not (before := tests_in(files)):
        return
    with tempfile.TemporaryDirectory() as folder:
        for path, content in files.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(content)
        subprocess.run([*shlex.split(command), *paths], cwd=folder, capture_output=True)
        after = tests_in({path: Path(folder, path).read_bytes() for path in paths})
    changed = [each for each in verdicts(before, after) if each[1] != "same"]
    for test, verdict, reason in changed[:5]:
        print(f"  {test.id} {reason or verdict}")
    rewritten = len({test.text for test in before} - {test.text for test in after})
    print(f"{clone.name}, {command}: {len(before)} tests, {rewritten} rewritten, {len(changed)} not the same")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument(
        "--commits", type=int, default=300, help="how many of the newest commits to tests to read"
    )
    parser.add_argument(
        "--formatter", action="append", default=[], help="SUFFIXES=COMMAND, run on the newest tests"
    )
    parser.add_argument("--verbose", action="store_true", help="list every refused commit")
    options = parser.parse_args()
    for clone in options.clones:
        if options.commits:
            measure_history(clone, options.commits, options.verbose)
        for formatter in options.formatter:
            measure_formatter(clone, formatter)


if __name__ == "__main__":
    main()
