"""`cargo test`, through Cargo's JSON messages and the lines that the test programs print.

Those programs have no stable report, so their lines count only where they add up to the summary.
"""

import json
import posixpath
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from enforcer.artifacts.results import Flaw, ReportedTest, Status
from enforcer.artifacts.text import dig, items
from enforcer.core.calls import Call, Edit
from enforcer.core.patterns import regex
from enforcer.runners.suites.model import Job, Runner, ending_in
from enforcer.runners.suites.report_files import NoReport
from enforcer.runners.suites.tree import ProjectTree

_DECLARATION = regex(
    r'(?:#\[path *= *"([^"\n]+)"\]\s*+(?:#\[[^\]\n]{0,200}+\]\s*+){0,5}(?:pub(?:\([\w: ]+\))? +)?)?'
    r"\bmod +(?:r#)?(\w+) *;"
)

_FLAGS = (
    "test",
    "t",
    "--workspace",
    "--all",
    "--release",
    "--all-features",
    "--locked",
    "--offline",
    "--lib",
)
_TARGETS = (
    "--lib",
    "--bins",
    "--bin",
    "--test",
    "--tests",
    "--doc",
    "--all-targets",
    "--examples",
    "--example",
)
_PROGRAM = regex(r"(?m)^ +(?:Running [^\n(]*\((.+)\)|Doc-tests \S+)$")
_START = regex(r"(?m)^running \d+ tests?$")
_TEST = regex(
    r"(?m)^test (.{1,500}?)(?: - should panic| - compile fail| - compile)? \.\.\. (ignored(?:, (.*))?)?"
)
_SUMMARY = regex(r"(?m)^test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored")
_FAILED = regex(r"\nfailures:\n((?:    .+\n)+)\n\Z")
_PANIC = regex(r"(?m)^thread '([^'\n]+)'(?: \(\d+\))? panicked at .*\n((?:(?!note: |stack back).+\n){0,4})")


def _recognises(call: Call) -> bool:
    words = [word for word in call.arguments if not word.startswith(("+", "-"))]
    is_test = call.program == "cargo" and words[:1] in (["test"], ["t"])
    return is_test and not call.has("--no-run", "--message-format", "--format")


def _prepare(job: Job) -> list[Edit]:
    call = job.call
    job.env.pop("RUST_TEST_NOCAPTURE", None)
    job.env["CARGO_TERM_QUIET"] = "false"
    if job.brief:
        job.env["RUST_BACKTRACE"] = "0"
    options = ["--message-format=json"]
    if job.thorough and not call.has("--no-fail-fast"):
        options.append("--no-fail-fast")
    if job.earlier and not call.has(*_TARGETS):
        options += _targets_that_build(job)
    # These hide the tests' names, or mix other lines in with them.
    edits = [
        call.add(*options),
        *call.without("-q", "--quiet", "-v", "--verbose", "--nocapture", "--no-capture"),
    ]
    if job.only and not call.operands(*_FLAGS):
        names = sorted({"::".join(test.name) for test in job.only})
        edits.append(call.append(*([] if "--" in call.arguments else ["--"]), *names))
    return edits


def _targets_that_build(job: Job) -> list[str]:
    """Cargo runs nothing while one test file does not build, so a later round names the others."""
    broken = {test.path for test in job.earlier if not test.name}
    here = job.tree.place(job.call.folder, job.call.folder)
    packages = [posixpath.dirname(path) for path in job.tree.with_stem("Cargo") if path.endswith(".toml")]
    is_workspace = job.call.has("--workspace", "--all") or "[package]" not in job.tree.text(
        f"{here}/Cargo.toml"
    )
    options = []
    for package in (Path(job.tree.root, package) for package in packages):
        if package == job.call.folder or (is_workspace and package.is_relative_to(job.call.folder)):
            options += ["--lib"] if (package / "src/lib.rs").exists() else []
            options += ["--bins"] if (package / "src/main.rs").exists() else []
            tests = [*package.glob("tests/*.rs"), *(file.parent for file in package.glob("tests/*/main.rs"))]
            options += [
                f"--test={test.stem}" for test in tests if job.tree.place(test, package) not in broken
            ]
    return sorted(set(options))


def _message_in(line: str) -> Any:
    try:
        return json.loads(line) if line.startswith('{"reason":') else None
    except (ValueError, RecursionError):
        return None


def _read(job: Job, output: str) -> list[ReportedTest]:
    messages = [message for line in output.split("\n") if (message := _message_in(line))]
    if not any(message["reason"] == "build-finished" for message in messages):
        raise NoReport
    if errors := [message for message in messages if dig(message, "message", "level") == "error"]:
        failures = [_build_failure(job, error) for error in errors]
        return list({failure.path: failure for failure in reversed(failures)}.values())
    if any(message.get("success") is False for message in messages):
        raise NoReport
    roots = {
        Path(str(message.get("executable"))).name: dig(message, "target", "src_path") for message in messages
    }
    _, *sections = _PROGRAM.split(output)
    return [
        test
        for program, text in zip(sections[::2], sections[1::2], strict=True)
        for test in _in_program(job, program and roots.get(Path(program).name), text)
    ]


def _build_failure(job: Job, error: Any) -> ReportedTest:
    """Of a test file, or else of its whole package."""
    source = Path(str(dig(error, "target", "src_path")))
    if "test" not in items(error, "target", "kind"):
        source = Path(str(dig(error, "manifest_path"))).parent
    elif source.name == "main.rs":
        source = source.parent
    path = job.tree.place(source, job.call.folder)
    return ReportedTest(path, (), "failed", message=f"did not build: {dig(error, 'message', 'message')}")


def _in_program(job: Job, root: str | None, text: str) -> Iterator[ReportedTest]:
    """`root` is the crate's first file, or None for its documentation's tests."""
    for run in _START.split(text)[1:2] if root else _START.split(text)[1:]:
        # A failing test's own output comes before the summary, and may hold anything.
        if not (summaries := list(_SUMMARY.finditer(text if root else run))):
            raise Flaw(
                f"ends before the summary of {job.tree.place(root, job.call.folder) if root else 'doc-tests'}"
            )
        summary = summaries[-1]
        listed = _FAILED.search(summary.string[max(0, summary.start() - 200_000) : summary.start()])
        failed = {line.strip() for line in listed[1].splitlines()} if listed else set()
        panics = dict(_PANIC.findall(summary.string))
        statuses: list[Status] = []
        for name, ignored, why in _TEST.findall(
            run.partition("\nfailures:\n")[0].partition("\nsuccesses:\n")[0]
        ):
            statuses.append("failed" if name in failed else "skipped" if ignored else "passed")
            path, parts = _placed(name, root, job.tree, job.call.folder)
            yield ReportedTest(
                path, parts, statuses[-1], message=panics.get(name, why) if name in failed else why
            )
        if [str(statuses.count(status)) for status in ("passed", "failed", "skipped")] != list(
            summary.groups()
        ):
            raise Flaw("lists other tests than its summary counts")


@lru_cache(maxsize=1024)
def _declared(tree: ProjectTree, path: str) -> dict[str, str]:
    """The modules that have files of their own, each with its `#[path]` if it has one."""
    return {name: given for given, name in _DECLARATION.findall(tree.text(path))}


def _placed(test: str, root: str | None, tree: ProjectTree, folder: Path) -> tuple[str, tuple[str, ...]]:
    """Its file, and its name within that file. Without a crate's `root`, it is a doc-test."""
    if root is None:
        file, _, name = test.partition(" - ")
        return tree.place(file, folder), (name,)
    path = tree.place(root, folder)
    below = posixpath.dirname(path)
    *modules, function = (part.removeprefix("r#") for part in test.split("::"))
    inline: list[str] = []
    for module in modules:
        given = _declared(tree, path).get(module)
        if given:
            base = below if inline else posixpath.dirname(path)
            path, inline = posixpath.normpath(posixpath.join(base, given)), []
            below = posixpath.dirname(path)
            continue
        below = posixpath.join(below, module)
        files = [
            file for file in (f"{below}.rs", f"{below}/mod.rs") if given is not None and file in tree.files
        ]
        path, inline = (files[0], []) if files else (path, [*inline, module])
    return path, (*inline, function)


def _readable(output: str) -> str:
    messages = ((line, _message_in(line)) for line in output.splitlines(keepends=True))
    return "".join(
        str(dig(found, "message", "rendered") or "") if found else line for line, found in messages
    )


RUNNER = Runner(
    "Cargo",
    _recognises,
    ending_in(".rs"),
    _prepare,
    _read,
    alters_output=True,
    readable=_readable,
    blocks_others=lambda failure: not failure.name and "tests/" in (failure.path or ""),
)
