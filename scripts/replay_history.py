"""Replay the commit hook over the histories of local clones, and count what it refuses.

    python scripts/replay_history.py --findings findings.jsonl CLONE...

Each commit that touches a list is staged on its parent in a scratch repository. The clones are only read.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from enforcer.check import EnforcerError, check
from enforcer.contracts.names import NEEDLES, dialect_by_name
from enforcer.core.catalogue import RULES

# Almost no public list has evidence, so refusing its passes says nothing about noise.
_ABOUT_EVIDENCE = "evidence-"
_FIELDS = ("rule", "severity", "path", "criterion", "message", "before", "after")


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, errors="replace").stdout


def _commits(clone: Path, most: int) -> list[tuple[str, str, str]]:
    """The newest commits with one parent that touch a file named like a list: id, parent and subject."""
    paths = [f":(icase)*{needle}*" for needle in NEEDLES]
    options = ("--no-merges", "--min-parents=1", "--no-renames", "--name-only", "--format=%x00%H %P %s")
    found = []
    for record in _git(clone, "log", *options, "--", *paths).split("\0")[1:]:
        title, *files = record.split("\n")
        if any(map(dialect_by_name, files)):
            commit, parent, subject = title.split(" ", 2)
            found.append((commit, parent, subject))
    return found[:most][::-1]


def replay(clone: Path, most: int) -> Iterator[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        _git(scratch, "init", "--quiet", "--initial-branch=main")
        objects = _git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (scratch / ".git/objects/info/alternates").write_text(objects)
        for commit, parent, subject in _commits(clone, most):
            _git(scratch, "update-ref", "HEAD", parent)
            _git(scratch, "read-tree", commit)
            record: dict[str, Any] = {"clone": str(clone), "commit": commit, "subject": subject}
            try:
                report = check(scratch, staged=True)
            except EnforcerError as error:
                yield record | {"error": str(error), "findings": []}
                continue
            if report.findings or any(entry.changed for entry in report.contracts):
                findings = [{name: getattr(found, name) for name in _FIELDS} for found in report.findings]
                yield record | {"findings": findings}


def refusing_rules(record: dict[str, Any]) -> set[str]:
    rules = {found["rule"] for found in record["findings"] if found["severity"] == "error"}
    return {rule for rule in rules if not rule.startswith(_ABOUT_EVIDENCE)}


def summary(records: list[dict[str, Any]]) -> Iterator[str]:
    checked = [record for record in records if "error" not in record]
    refused = list(filter(refusing_rules, checked))
    clones, met = ({record["clone"] for record in group} for group in (checked, refused))
    yield f"{len(checked)} commits in {len(clones)} repositories; {len(records) - len(checked)} could not be checked"
    yield f"{len(refused)} refused ({len(refused) / max(len(checked), 1):.1%}), in {len(met)} repositories"
    counts = Counter(rule for record in refused for rule in refusing_rules(record))
    yield from (f"{counts[rule]:6} {rule}" for rule in RULES if counts[rule])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--most", type=int, default=60, help="commits of each history (default: 60)")
    parser.add_argument("--findings", type=argparse.FileType("w"), help="write one JSON line a commit")
    options = parser.parse_args()
    records = []
    for clone in options.clones:
        for record in replay(clone.resolve(), options.most):
            records.append(record)
            if options.findings:
                print(json.dumps(record), file=options.findings, flush=True)
    print("\n".join(summary(records)))


if __name__ == "__main__":
    main()
