"""`enforcer new`, `mode` and `lint`."""

import os
import sys
from itertools import count
from pathlib import Path

import click

from enforcer.check.configuration import open_working_tree
from enforcer.check.report import ContractReport, Report
from enforcer.cli.output import format_option, say, show
from enforcer.commands import drafts
from enforcer.commands.drafts import choose_mode
from enforcer.contracts.discovery import ContractReader, find_contracts
from enforcer.contracts.model import Contract
from enforcer.contracts.selection import select_contract
from enforcer.core.config import Config
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_inside
from enforcer.core.git import Repository, Snapshot
from enforcer.core.text import counted, listed, one_line, quoted
from enforcer.reporters.phrases import group, tally
from enforcer.reporters.terminal import Pen, page, wants_colour
from enforcer.rules.lint.criteria import lint
from enforcer.rules.lint.request import sort_request
from enforcer.rules.lint.terms import is_english
from enforcer.traces.model import LONGEST_TEXT
from enforcer.traces.records import find_reflections

request_argument = click.argument("words", metavar="REQUEST", nargs=-1, required=True)

_MOST_REFLECTIONS = 5


def read_request(words: tuple[str, ...]) -> str:
    """The words as typed, or standard input for `-`."""
    try:
        content = (
            sys.stdin.buffer.read() if words == ("-",) else " ".join(words).encode(errors="surrogateescape")
        )
        request = decode(content).text.replace("\r\n", "\n").strip()
    except DocumentError as error:
        raise EnforcerError(
            f"The request cannot be read: {error.problem}.", "Pass it as UTF-8 text."
        ) from error
    if not any(character.isalnum() for character in request):
        raise EnforcerError("The request is empty.", "Give it in quotes, or as - to read standard input.")
    if len(request) > LONGEST_TEXT:
        raise EnforcerError(
            f"The request is over the limit of {LONGEST_TEXT:,} characters.", "Split it into several."
        )
    return request


@click.command()
@request_argument
@click.option(
    "--format", "form", type=click.Choice(["markdown", "yaml"]), help="Markdown, unless PATH is YAML."
)
@click.option("-o", "--output", metavar="PATH", help="Where to write it; by default, under isc/.")
def new_command(words: tuple[str, ...], form: str | None, output: str | None) -> None:
    """Start an ISC file as a draft, with a criterion to fill in for each thing asked.

    A REQUEST of - is read from standard input.
    """

    request = read_request(words)
    parts, background = sort_request(request)
    is_yaml = form == "yaml" or (form is None and (output or "").lower().endswith((".yaml", ".yml")))
    content = (drafts.as_yaml if is_yaml else drafts.as_markdown)(request, parts).encode()
    with Repository.discover() as repository:
        root = repository.root.resolve()
        path = _chosen(root, output, is_yaml) if output else _unused(root, drafts.draft_name(parts), is_yaml)
        snapshot, config = open_working_tree(repository)
        _require_guarded(snapshot, config, path, content)
        reflections = find_reflections(snapshot)[:_MOST_REFLECTIONS]
        write_inside(root, path, content)
    say(f"Wrote {os.path.relpath(root / path)}, a draft with {counted(len(parts), 'criterion', 'criteria')}:")
    for number, part in enumerate(parts, 1):
        say(f"  ISC-{number}: {'Anti: ' if part.forbids else ''}{one_line(part.text)}")
    if background:
        say(f"Taken as background, with no criterion: {listed([quoted(part.text) for part in background])}.")
    if not is_english(request):
        say("The request does not read as English, so a criterion may hold several things: split those.")
    say("Check that nothing asked is missing, fill in each TODO, and run `enforcer lint`.")
    say("Then delete `draft: true` and commit, which locks the wording.")
    if reflections:
        say("\nRecent reflections:")
    for reflection in reflections:
        say(f"  - {one_line(reflection.text, 200)} ({one_line(reflection.goal, 50)})")


def _unused(root: Path, name: str, is_yaml: bool) -> str:
    ending = ".isc.yaml" if is_yaml else ".isc.md"
    paths = (f"isc/{name}{f'-{number}' if number > 1 else ''}{ending}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(root / path))


def _chosen(root: Path, output: str, is_yaml: bool) -> str:
    file = Path(output).resolve()
    if os.path.lexists(output):
        raise EnforcerError(
            f"{output} already exists.", "Choose another path; `new` never overwrites a file."
        )
    if not file.is_relative_to(root):
        raise EnforcerError(f"{output} is outside the repository.", "Choose a path inside it.")
    if not file.name.lower().endswith((".yaml", ".yml") if is_yaml else ".md"):
        raise EnforcerError(
            f"{output} does not end as its format does.", "End it in .md, or in .yaml for YAML."
        )
    return file.relative_to(root).as_posix()


def _require_guarded(snapshot: Snapshot, config: Config, path: str, content: bytes) -> None:

    reader = ContractReader(config)
    contract = reader.read(path, content) if reader.dialect(path) else None
    if contract is None or not contract.is_isc:
        remedy = "Pass --output with a name such as ISC.md or NAME.isc.yaml, outside archives and templates."
        raise EnforcerError(f"Enforcer would not guard a list at {path}.", remedy)
    if rule := snapshot.repository.ignore_rules([path]).get(path):
        raise EnforcerError(f"Git ignores {path}, by {rule}.", "Pass --output with a path that git tracks.")


@click.command()
@request_argument
def mode_command(words: tuple[str, ...]) -> None:
    """Print NATIVE (just do it) or ALGORITHM (write the criteria first), then why.

    A REQUEST of - is read from standard input.
    """

    mode = choose_mode(read_request(words))
    say("\n".join([mode.name, *mode.reasons]))
    if len(mode.parts) > 1:
        for number, part in enumerate(mode.parts, 1):
            say(f"  {number}. {one_line(part.text)}")
    if mode.name == "ALGORITHM":
        say('Start the list with `enforcer new "REQUEST"`.')


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--contract", "more_paths", metavar="PATH", multiple=True, help="The same as a PATH argument.")
@format_option
def lint_command(paths: tuple[str, ...], more_paths: tuple[str, ...], format_name: str) -> None:
    """Judge how checkable the criteria are, in these contracts or in all."""

    with Repository.discover() as repository:
        snapshot, config = open_working_tree(repository)
        contracts = _contracts(snapshot, config, [*paths, *more_paths])
    findings = [
        graded for contract in contracts for finding in lint(contract) if (graded := config.grade(finding))
    ]
    findings.sort(key=lambda finding: (finding.severity != "error", finding.path, finding.line or 0))
    report = Report(tuple(map(ContractReport, contracts)), tuple(findings), head="working tree")
    if format_name == "text":
        criteria = counted(sum(entry.total for entry in report.contracts), "criterion", "criteria")
        verdict = f"Linted {criteria} in {counted(len(contracts), 'contract')}. {tally(report)}."
        click.echo(page(Pen(wants_colour()).findings(group(findings)), [verdict]))
    else:
        show(report, format_name)
    sys.exit(0 if report.ok else 1)


def _contracts(snapshot: Snapshot, config: Config, paths: list[str]) -> list[Contract]:

    if paths:
        return [select_contract(snapshot, config, path) for path in dict.fromkeys(paths)]
    found = [contract for contract in find_contracts(snapshot, config) if contract.has_statuses]
    # With none, this raises the error that says why.
    return found or [select_contract(snapshot, config)]
