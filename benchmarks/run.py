"""Times whole processes beside their peers, in one run, and prints the tables of benchmarks/README.md.

    pip install -e '.[benchmark,browser]' && python benchmarks/run.py

Needs a POSIX system, for each process's peak memory, and Chromium.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path

import repositories
from repositories import ENVIRONMENT, LIST

SCHEMA = {
    "type": "object",
    "required": ["features"],
    "properties": {
        "features": {
            "type": "array",
            "items": {
                "type": "object",
                "required": ["description", "steps", "passes"],
                "properties": {
                    **{name: {"type": "string"} for name in ("id", "category", "description")},
                    "steps": {"type": "array", "items": {"type": "string"}},
                    "passes": {"type": "boolean"},
                },
            },
        }
    },
}
READ_BOTH = f"""import json, subprocess
old, new = (json.loads(subprocess.check_output(["git", "show", side + ":{LIST}"])) for side in ("HEAD", ""))
"""
DEEPDIFF = (
    READ_BOTH
    + """from deepdiff import DeepDiff
print(DeepDiff(old["features"], new["features"], group_by="id"))
"""
)
# Linux counts a parent's memory in its child's peak, so each process is started from a small one.
LAUNCHER = """import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


@dataclass
class Case:
    folder: Path
    command: list[str]
    exit_code: int = 0
    stdin: str = ""
    # It writes to the working tree, which is put back before each run.
    writes: bool = False
    # Called with the folder before each run. What it returns, if anything, is the input.
    prepare: Callable[[Path], str | None] = lambda folder: None
    times: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self):
        for arguments in (("reset", "-q", "--hard"), ("clean", "-fdq")) if self.writes else ():
            subprocess.run(["git", *arguments], cwd=self.folder, env=ENVIRONMENT, check=True)
        program = str(Path(sys.executable).with_name(self.command[0]))
        result = subprocess.run(
            [sys.executable, "-S", "-c", LAUNCHER, program, *self.command[1:]],
            cwd=self.folder,
            env=ENVIRONMENT,
            input=self.prepare(self.folder) or self.stdin,
            capture_output=True,
            text=True,
        )
        seconds, peak, exit_code = result.stderr.split()[-3:]
        # A quick wrong answer is no result.
        if int(exit_code) != self.exit_code:
            sys.exit(
                f"{self.command} in {self.folder.name} exited with {exit_code}:\n{result.stdout}{result.stderr}"
            )
        self.times.append(float(seconds))
        self.megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)

    @property
    def milliseconds(self):
        # The first run only warms the caches.
        return 1000 * statistics.median(self.times[1:])


def hook_call(folder, event, **fields):
    return json.dumps({"hook_event_name": event, "cwd": str(folder), "session_id": "1", **fields})


def test_to_write(changes_a_locked_test, folder):
    """A file with 50 locked tests gains one. Its text is new each time, so that nothing kept has seen it."""
    file = folder / "tests/test_part_3.py"
    content = (
        file.read_text() + f"\n\ndef test_f_1500():\n    assert shop.price_1500(2) == {time.time_ns()}\n"
    )
    if changes_a_locked_test:
        content = content.replace("time.sleep(0)", "time.sleep(0)\n    assert shop", 1)
    return hook_call(
        folder, "PreToolUse", tool_name="Write", tool_input={"file_path": str(file), "content": content}
    )


def edit_the_work(folder):
    (folder / "draft.py").write_text(f"STAMP = {time.time_ns()}\n")


def forget(folder):
    shutil.rmtree(folder / ".git/enforcer", ignore_errors=True)


def late_cases(made, validate):
    agent, next_ = ["enforcer", "hook", "claude"], ["enforcer", "next"]
    late, edited = made("late", repositories.late), made("late-edited", repositories.late)
    cases = {
        "validate 2,000": Case(late, validate),
        "late commit": Case(late, ["enforcer", "git-hook", "pre-commit"]),
        "late new test": Case(late, agent, prepare=partial(test_to_write, False)),
        "late old test": Case(late, agent, prepare=partial(test_to_write, True)),
        "late next": Case(late, next_),
        "late next, edited": Case(edited, next_, prepare=edit_the_work),
        "late start": Case(late, agent, stdin=hook_call(late, "SessionStart", source="startup")),
        "late stop": Case(
            late, agent, stdin=hook_call(late, "Stop", last_assistant_message="F-1001 passes.")
        ),
        "late stop, edited": Case(
            edited,
            agent,
            stdin=hook_call(edited, "Stop", last_assistant_message="F-1001 passes."),
            prepare=edit_the_work,
        ),
    }
    for passes in (100, 1000):
        branch = made(f"branch-{passes}", repositories.late, True, passes, passes // 10)
        cases[f"branch {passes}"] = Case(branch, next_, prepare=forget)
    return cases


def all_cases(folder, makers):
    """Fills `makers` with what builds each case's folder."""

    def made(name, maker, *arguments):
        makers[folder / name] = partial(maker, folder / name, *arguments)
        return folder / name

    (folder / "schema.json").write_text(json.dumps(SCHEMA))
    validate = ["check-jsonschema", "--schemafile", str(folder / "schema.json"), LIST]
    staged = ["enforcer", "check", "--staged"]
    small, huge = made("small", repositories.one_flipped), made("huge", repositories.one_deleted, 20_000)
    long, short = (made(f"history-{count}", repositories.long_history, count) for count in (1000, 100))
    call = hook_call(small, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    hook, pictures = (
        ["enforcer", "git-hook", "pre-commit"],
        made("pictures", repositories.old_screenshots, 2000),
    )
    unverified, replay = made("shop", repositories.shop, 200, 0.01), ["enforcer", "check", "--replay"]
    steps = [{"open": "/"}, {"click": "Save"}, {"text": "Saved"}]
    cases = late_cases(made, validate) | {
        "suite": Case(unverified, ["pytest", "-q", f"--junitxml={folder / 'report.xml'}"]),
        "verify suite": Case(unverified, ["enforcer", "verify", "--suite"], writes=True),
        "replay suite": Case(made("verified", repositories.verified_shop, 200, 0.01), replay),
        "replay runs": Case(made("counted", repositories.counted_shop), replay),
        "replay browser": Case(made("browser", repositories.web_page, {"browser": steps}), replay),
        "replay file": Case(
            made("file", repositories.web_page, {"file": {"path": "app.js", "contains": "Saved"}}), replay
        ),
        "next": Case(pictures, ["enforcer", "next"]),
        "status": Case(pictures, ["enforcer", "status"]),
    }
    for form in ("yaml", "markdown", "spec"):
        cases[form] = Case(made(form, repositories.one_deleted, 2000, form), staged, 1)
    for count in (20, 200):
        open_, proven = (
            made(f"checks-{count}-{is_run}", repositories.own_checks, count, is_run)
            for is_run in (False, True)
        )
        cases[f"all {count}"] = Case(open_, ["enforcer", "verify", "--all"], writes=True)
        cases[f"replay {count}"] = Case(proven, replay)
    for form, count in product(("markdown", "json"), (2000, 20_000)):
        damaged = made(f"fix-{form}-{count}", repositories.to_fix, count, form)
        cases[f"fix {form} {count}"] = Case(damaged, ["enforcer", "check", "--fix"], writes=True)
    return cases | {
        "validate 200": Case(small, validate),
        "validate 20,000": Case(huge, validate),
        "check-json": Case(small, ["check-json", LIST]),
        "flip": Case(small, staged),
        "receipts": Case(made("receipts", repositories.with_receipts), hook),
        "reformatted": Case(made("reformatted", repositories.with_receipts, True), hook),
        "20,000": Case(huge, staged, 1),
        "2,000 as JSON": Case(made("medium", repositories.one_deleted, 2000), staged, 1),
        "unchanged": Case(made("unchanged", repositories.without_ids, 2000, False), staged),
        "reworded": Case(made("reworded", repositories.without_ids, 2000, True), staged, 1),
        "reworded 20,000": Case(made("reworded-huge", repositories.without_ids, 20_000, True), staged, 1),
        "tree": Case(made("tree", repositories.large_tree), staged),
        "1 feature": Case(made("feature", repositories.spec_kit, 1), staged),
        "100 features": Case(made("features", repositories.spec_kit, 100), staged),
        "audit": Case(long, ["enforcer", "audit"]),
        "range": Case(long, ["enforcer", "check", "--base", "HEAD~1000"]),
        "audit 100": Case(short, ["enforcer", "audit"]),
        "range 100": Case(short, ["enforcer", "check", "--base", "HEAD~100"]),
        "hook": Case(small, ["enforcer", "hook", "claude"], stdin=call),
        "deepdiff 200": Case(small, ["python", "-c", DEEPDIFF]),
        "deepdiff 20,000": Case(huge, ["python", "-c", DEEPDIFF]),
        "floor 200": Case(small, ["python", "-c", READ_BOTH]),
        "floor 20,000": Case(huge, ["python", "-c", READ_BOTH]),
    }


# What is measured, its case, the case that it is held against, and the most that their ratio may be.
TARGETS = [
    ("Late: the commit hook, with one new pass", "late commit", "validate 2,000", 0.6),
    ("Late: the agent hook, before a test is added to a locked file", "late new test", "validate 2,000", 1),
    ("Late: the same, where a locked test changes too", "late old test", "validate 2,000", 1),
    ("Late: `next`", "late next", "validate 2,000", 1),
    ("Late: `next`, the first after an edit", "late next, edited", "validate 2,000", 1),
    ("Late: the session-start hook", "late start", "validate 2,000", 1),
    ("Late: the stop hook", "late stop", "validate 2,000", 1),
    ("Late: the stop hook, the first after an edit", "late stop, edited", "validate 2,000", 1),
    ("The hook after `init`: 200 receipts and screenshots, one new pass", "receipts", "validate 200", 0.6),
    ("The same, with a locked test file reformatted", "reformatted", "validate 200", 0.8),
    ("No set-up: 200 criteria, one flipped with a log", "flip", "validate 200", 0.6),
    ("20,000 criteria, one deleted", "20,000", "validate 20,000", 0.5),
    ("`verify --suite`, 200 criteria with tests of 10 ms", "verify suite", "suite", 1.5),
    ("`check --replay` of them, up to `sensitive`", "replay suite", "suite", 6),
    ("`next`, 2,000 old screenshots", "next", "validate 200", 3),
    ("`status`, 2,000 old screenshots", "status", "validate 200", 3),
    ("2,000 criteria as YAML, one deleted", "yaml", "2,000 as JSON", 2),
    ("The same as Markdown", "markdown", "2,000 as JSON", 2),
    ("The same as spec-kit's files", "spec", "2,000 as JSON", 2),
    ("2,000 criteria with no ids, all reworded and shuffled", "reworded", "unchanged", 5),
    ("No contract touched, 100,000 files", "tree", "validate 200", 1.0),
    ("100 spec-kit features, a task ticked and a test edited", "100 features", "1 feature", 1.5),
    ("`audit`, 1,000 revisions", "audit", "validate 200", 15),
    ("`check --base`, 1,000 revisions", "range", "validate 200", 15),
    ("`hook claude`, an unrelated tool call", "hook", "check-json", 2),
]
TENFOLD = [
    ("`next` with nothing kept, 100 passes in 10 commits to 1,000 in 100", "branch 100", "branch 1000"),
    ("2,000 to 20,000 criteria, one deleted", "2,000 as JSON", "20,000"),
    ("2,000 to 20,000 criteria, all reworded", "reworded", "reworded 20,000"),
    ("`verify --all`, 20 to 200 checks", "all 20", "all 200"),
    ("`check --replay`, 20 to 200 checks", "replay 20", "replay 200"),
    ("`--fix`, 2,000 to 20,000 Markdown criteria, half deleted", "fix markdown 2000", "fix markdown 20000"),
    ("`--fix`, 2,000 to 20,000 JSON entries, half deleted", "fix json 2000", "fix json 20000"),
    ("`audit`, 100 to 1,000 revisions", "audit 100", "audit"),
    ("`check --base`, 100 to 1,000 revisions", "range 100", "range"),
]
PEERS = [
    ("Enforcer", "flip", "20,000"),
    ("`check-jsonschema`, validating only", "validate 200", "validate 20,000"),
    ("`git show` and DeepDiff", "deepdiff 200", "deepdiff 20,000"),
    ("The floor: Python parsing both blobs", "floor 200", "floor 20,000"),
]


def table(*rows):
    if len(rows) == 1:
        return
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n")


def replay_costs(cases):
    def row(title, found, most):
        return [title, f"{found:.3g}", f"{most}" + " (missed)" * (found > most)]

    if counted := cases.get("replay runs"):
        runs = counted.folder.with_suffix(".runs").read_text().split()
        yield row(
            "Runs of the suite, for 20 passes in one commit", runs.count("suite") / len(counted.times), 5
        )
        yield row("Runs of `setup`", runs.count("setup") / len(counted.times), 1)
    if {"replay browser", "replay file"} <= cases.keys():
        added = cases["replay browser"].milliseconds - cases["replay file"].milliseconds
        yield row("Seconds that a browser check of three steps adds", round(added / 1000, 1), 10)


def report(cases):
    def cost(name):
        return f"{cases[name].milliseconds:,.0f} ms, {cases[name].megabytes:.0f} MB"

    def measured(rows):
        return [row for row in rows if set(row[1:3]) <= cases.keys()]

    rows = []
    for title, name, peer, limit in measured(TARGETS):
        ratio = cases[name].milliseconds / cases[peer].milliseconds
        against = f"{peer}: {cases[peer].milliseconds:,.0f} ms"
        rows.append([title, cost(name), against, f"{ratio:.2f}", f"{limit}" + " (missed)" * (ratio > limit)])
    table(["Case", "Enforcer", "Held against", "Ratio", "Target"], *rows)
    table(["Replay", "Measured", "Target"], *replay_costs(cases))
    pairs = [(title, cases[less], cases[more]) for title, less, more in measured(TENFOLD)]
    table(
        ["Ten times the input", "Time", "Memory"],
        *(
            [title, f"{b.milliseconds / a.milliseconds:.1f} ×", f"{b.megabytes / a.megabytes:.1f} ×"]
            for title, a, b in pairs
        ),
    )
    table(
        ["Program", "200 criteria", "20,000 criteria"],
        *([title, cost(a), cost(b)] for title, a, b in measured(PEERS)),
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=9, help="timed runs of each case")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="build the repositories here, and reuse them"
    )
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", help="run only these; a row needs both of its cases"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        folder.mkdir(exist_ok=True)
        makers = {}
        cases = all_cases(folder, makers)
        if unknown := set(arguments.cases) - cases.keys():
            parser.error(f"there is no case {min(unknown)!r}; choose from {', '.join(map(repr, cases))}")
        cases = {name: cases[name] for name in arguments.cases or cases}
        for case in cases.values():
            if not case.folder.exists():
                makers[case.folder]()
            case.folder.with_suffix(".runs").unlink(missing_ok=True)
        # Taking turns spreads any drift in the machine's speed over every case alike.
        for _ in range(arguments.runs + 1):
            for case in cases.values():
                case.run()
        report(cases)


if __name__ == "__main__":
    main()
