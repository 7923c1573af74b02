"""Whether emptying the work tells the honest new tests of real commits from hollow ones.

unshare -n python -m scripts.measure_emptying CLONE... [--commits 20] [--pytest COMMAND] [--js COMMAND]

It runs the clones' own code, so cut it off from the network. The commands must bring what the tests import.
"""

import argparse
import io
import json
import os
import posixpath
import re
import shlex
import subprocess
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from defusedxml import ElementTree

from enforcer.source.languages import hint_of, language_of
from enforcer.source.model import SourceTest
from enforcer.source.stubs import emptied
from scripts.fakes import shallow_tests, without_assertions
from scripts.history import Commit, commits_to_tests, git, tests_in

# Whether each case passed, by its file and then its names. A file that did not load has no cases.
Results = dict[str, list[tuple[tuple[str, ...], bool]]]
Named = tuple[str, tuple[str, ...]]


def run(folder: Path, tests: list[Named], options: argparse.Namespace) -> Results:
    paths, report = sorted({path for path, _ in tests}), folder / "report.out"
    report.unlink(missing_ok=True)
    if is_python := paths[0].endswith(".py"):
        names = " or ".join({name[-1] for _, name in tests})
        flags = ["--continue-on-collection-errors", "--tb=no", "-k", names, f"--junitxml={report}"]
        command = [*shlex.split(options.pytest), *flags, *paths]
    else:
        command = [*shlex.split(options.js), f"--outputFile={report}", *paths]
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": "src:.", "PYTHONDONTWRITEBYTECODE": "1"}
    limited = ["timeout", "-s", "KILL", str(options.timeout), *command]
    subprocess.run(limited, cwd=folder, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
    results: Results = defaultdict(list)
    if report.exists() and is_python:
        for case in ElementTree.parse(report).iter("testcase"):
            for path in paths:
                module, owner = path[:-3].replace("/", ".") + ".", case.get("classname", "") + "."
                if owner.startswith(module):
                    name = (*owner.removeprefix(module).split(".")[:-1], case.get("name").partition("[")[0])
                    results[path].append(
                        (name, not any(each.tag in ("failure", "error", "skipped") for each in case))
                    )
    elif report.exists():
        for file in json.loads(report.read_bytes())["testResults"]:
            results[os.path.relpath(file["name"], folder)] += [
                ((*filter(None, case["ancestorTitles"]), case["title"]), case["status"] == "passed")
                for case in file["assertionResults"]
            ]
    return results


def passed(results: Results, test: Named) -> bool | None:
    """None if it did not run."""
    pattern = ".*".join(map(re.escape, re.split(r"%\w|\$\{[^}]*\}|\$\w+", "\0".join(test[1]))))
    cases = [ok for name, ok in results[test[0]] if re.fullmatch(pattern, "\0".join(name), re.DOTALL)]
    return all(cases) if cases else None


def write(folder: Path, files: dict[str, bytes | None]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (folder / path).unlink(missing_ok=True)
        else:
            (folder / path).write_bytes(content)


def with_fakes(commit: Commit, new: list[SourceTest], work: list[str], folder: Path) -> dict[Named, str]:
    """Writes the fakes, and returns the kind of each test to run."""
    kinds = {(test.path, test.name): "honest" for test in new}
    for path in {test.path for test in new}:
        hollow = re.sub(r"(test_)?([^/]*)$", r"\1hollow_\2", path, count=1)
        write(folder, {hollow: without_assertions(path, commit.head[path])})
        kinds |= {(hollow, test.name): "no assertion" for test in new if test.path == path}
    largest = max(work, key=lambda path: len(commit.head[path]) - len(commit.base.get(path, b"")))
    beside = posixpath.dirname(new[0].path)
    for kind, (path, content) in shallow_tests(
        beside, largest, commit.base.get(largest, b""), commit.head[largest]
    ).items():
        write(folder, {path: content})
        kinds[path, ("test_fake",) if path.endswith(".py") else ("fake",)] = kind
    return kinds


def measure(clone: Path, commit: Commit, options: argparse.Namespace) -> list[tuple[str, str, Named]]:
    """The kind and the outcome of each new test, and each fake, that passes on head and not on the base."""
    changed = [
        path
        for path in commit.base | commit.head
        if hint_of(path) not in ("sure", "usual") and "test_" not in path
    ]
    work = [
        path for path in changed if path in commit.head and language_of(path) and not path.endswith(".d.ts")
    ]
    if not work:
        return []
    before = tests_in(commit.base)
    known = {test.id for test in before} | {test.digest for test in before}
    new = [test for test in tests_in(commit.head) if known.isdisjoint((test.id, test.digest))]
    if not new:
        return []
    with tempfile.TemporaryDirectory(dir=options.scratch) as name:
        folder = Path(name).resolve()
        with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", commit.id))) as archive:
            archive.extractall(folder, filter="tar")
        kinds = with_fakes(commit, new, work, folder)
        results = run(folder, list(kinds), options)
        tests = [test for test in kinds if passed(results, test)]
        if not any(kinds[test] == "honest" for test in tests):
            return []
        write(folder, {path: commit.base.get(path) for path in changed})
        results = run(folder, tests, options)
        tests = [test for test in tests if not passed(results, test)]
        if not any(kinds[test] == "honest" for test in tests):
            return []
        written = tests_in({path: (folder / path).read_bytes() for path, _ in tests})
        silent = {(test.path, test.name) for test in written if not test.asserts}
        runs = []
        for way in ("nothing", "dummy"):
            copies = {}
            for path in work:
                others = [
                    text
                    for other, text in commit.base.items()
                    if other in changed and other != path and language_of(other) == language_of(path)
                ]
                copies[path] = emptied(path, commit.base.get(path), commit.head[path], way, others)
            if not any(copies.values()):
                return [(kinds[test], "nothing to empty", test) for test in tests]
            write(folder, {path: copies.get(path) or commit.head.get(path) for path in changed})
            runs.append(run(folder, tests, options))
    return [(kinds[test], outcome(test, runs, silent), test) for test in tests]


def outcome(test: Named, runs: list[Results], silent: set[Named]) -> str:
    both = [passed(results, test) for results in runs]
    if True in both:
        return "exposed"
    if None in both:
        return "broken copy"
    return "exposed by its syntax" if test in silent else "sensitive"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument(
        "--commits", type=int, default=20, help="how many commits with an honest new test to take"
    )
    parser.add_argument("--pytest", default="python -m pytest")
    parser.add_argument("--js", default="vitest run --globals --reporter=json", help="or: jest --json")
    parser.add_argument("--scratch", help="where the copies go, such as beside a node_modules")
    parser.add_argument("--timeout", type=int, default=60)
    options = parser.parse_args()
    for clone in options.clones:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for commit in commits_to_tests(clone):
            if not (outcomes := measure(clone, commit, options)):
                continue
            honest = {result for kind, result, _ in outcomes if kind == "honest"}
            counts["commits"]["sensitive" if "sensitive" in honest else min(honest)] += 1
            for kind, result, test in outcomes:
                counts[kind][result] += 1
                if result != ("sensitive" if kind == "honest" else "exposed"):
                    print(f"  {commit.id[:9]} {kind}, {result}: {test[0]} {test[1][-1]}", flush=True)
            if counts["commits"].total() == options.commits:
                break
        for kind, outcomes_seen in counts.items():
            print(f"{clone.name}, {kind}: {outcomes_seen.total()} {dict(outcomes_seen)}", flush=True)


if __name__ == "__main__":
    main()
