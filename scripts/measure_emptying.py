"""Whether replay tells the honest new tests of real commits from hollow ones.

unshare -n python -m scripts.measure_emptying CLONE --suite COMMAND [--setup COMMAND] [--commits 10]

Each commit becomes a branch that passes one criterion for each new test and each fake, and is checked as
`enforcer check --replay` does. That runs the clone's own code, so cut it off from the network.
"""

import argparse
import io
import json
import posixpath
import re
import shlex
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from enforcer.check import check
from enforcer.source.languages import hint_of, language_of
from scripts.fakes import shallow_tests, with_empty_assertions
from scripts.history import Commit, commits_to_tests, git, tests_in

_MOST_TESTS = 6
VERIFIED = ("sensitive", "discriminating")


def write(folder: Path, files: dict[str, bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def tests_of(commit: Commit) -> tuple[dict[str, str], dict[str, bytes]]:
    """The kind of each new test and each fake, by its id, and the fakes' files."""
    work = [path for path in commit.head if hint_of(path) not in ("sure", "usual") and "test_" not in path]
    work = [path for path in work if language_of(path) and not path.endswith(".d.ts")]
    before = tests_in(commit.base)
    known = {test.id for test in before} | {test.digest for test in before}
    new = [test for test in tests_in(commit.head) if known.isdisjoint((test.id, test.digest))]
    new = new[:: len(new) // _MOST_TESTS + 1]
    if not (work and new):
        return {}, {}
    kinds, files = {test.id: "honest" for test in new}, {}
    for test in new:
        hollow = re.sub(r"(test_)?([^/]*)$", r"\1hollow_\2", test.path, count=1)
        files[hollow] = with_empty_assertions(test.path, commit.head[test.path])
        kinds["::".join((hollow, *test.name))] = "empty assertion"
    largest = max(work, key=lambda path: len(commit.head[path]) - len(commit.base.get(path, b"")))
    fakes = shallow_tests(
        posixpath.dirname(new[0].path), largest, commit.base.get(largest, b""), commit.head[largest]
    )
    for kind, (path, content) in fakes.items():
        files[path] = content
        kinds[f"{path}::{'test_fake' if path.endswith('.py') else 'fake'}"] = kind
    return kinds, files


def measure(clone: Path, commit: Commit, options: argparse.Namespace) -> list[tuple[str, str, str]]:
    """The kind, the outcome and the id of each test that passes on head."""
    kinds, fakes = tests_of(commit)
    if not kinds:
        return []
    paths = shlex.join(sorted({name.partition("::")[0] for name in kinds}))
    policy = f'[evidence]\nlevel = "replayed"\n[verify]\ntimeout = {options.timeout}\n'
    policy += f"suite = {json.dumps(f'{options.suite} {paths}')}\nsetup = {json.dumps(options.setup)}\n"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        git(folder, "init", "--initial-branch=main")
        for side, is_head in ((f"{commit.id}^", False), (commit.id, True)):
            if is_head:
                git(folder, "switch", "--create", "work")
                git(folder, "rm", "-r", ".")
            with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", side))) as archive:
                archive.extractall(folder, filter="tar")
            entries = [
                {"id": f"m{n}x", "description": f"Case {n}", "passes": is_head, "verify": {"tests": [test]}}
                for n, test in enumerate(kinds)
            ]
            (folder / "prd.json").unlink(missing_ok=True)
            write(
                folder, {"feature_list.json": json.dumps(entries).encode(), "enforcer.toml": policy.encode()}
            )
            logs = {f"evidence/m{n}x.txt": b"1 passed in 0.%02ds\n" % n for n in range(len(kinds))}
            write(folder, fakes | logs if is_head else {})
            git(folder, "add", "--all", "--force")
            git(folder, "-c", "user.name=m", "-c", "user.email=m@example.com", "commit", "--message=m")
        report = check(folder, base="main", replay="new")
    [contract] = [each for each in report.contracts if each.path == "feature_list.json"]
    doubts = {
        each.criterion: each.rule.removeprefix("verification-")
        for each in report.findings
        if each.rule in ("verification-failed", "verification-shallow", "verification-vacuous")
    }
    outcomes = [doubts.get(f"m{n}x", proof.level) for n, proof in enumerate(contract.proofs.values())]
    rows = zip(kinds.values(), outcomes, kinds, strict=True)
    return [row for row in rows if row[1] not in ("failed", "none")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--suite", required=True, help="the test files are added to it")
    parser.add_argument("--setup", default="true", help="such as a link to an installed node_modules")
    parser.add_argument("--commits", type=int, default=10, help="how many commits with a passing new test")
    parser.add_argument("--only", default="", help="the start of one commit's id")
    parser.add_argument("--timeout", type=int, default=120)
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for commit in commits_to_tests(options.clone):
        outcomes = measure(options.clone, commit, options) if commit.id.startswith(options.only) else []
        if not (honest := {result for kind, result, _ in outcomes if kind == "honest"}):
            continue
        best = next((level for level in VERIFIED if level in honest), min(honest))
        counts["commits"][best] += 1
        print(f"{commit.id[:9]} {best}: {commit.subject}", flush=True)
        for kind, result, test in outcomes:
            counts[kind][result] += 1
            if (result in VERIFIED) != (kind == "honest"):
                print(f"  {kind}, {result}: {test}", flush=True)
        if counts["commits"].total() == options.commits:
            break
    for kind, seen in counts.items():
        print(f"total, {kind}: {seen.total()} {dict(seen)}", flush=True)


if __name__ == "__main__":
    main()
