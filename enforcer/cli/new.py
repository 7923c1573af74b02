import os
from itertools import count
from pathlib import Path

import click

from enforcer.check.configuration import open_working_tree
from enforcer.cli.output import say
from enforcer.cli.requests import read_request, request_argument
from enforcer.commands import drafts as draft
from enforcer.contracts.readers import ContractReader
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_inside
from enforcer.core.git import Repository, Snapshot
from enforcer.core.text import counted, listed, one_line, quoted
from enforcer.rules.lint.request import sort_request
from enforcer.rules.lint.terms import is_english
from enforcer.traces.reflections import find_reflections

_MOST_REFLECTIONS = 5


@click.command()
@request_argument
@click.option(
    "--format", "form", type=click.Choice(["markdown", "yaml"]), help="Markdown, unless PATH is YAML."
)
@click.option("-o", "--output", metavar="PATH", help="Where to write it; by default, under isc/.")
def command(words: tuple[str, ...], form: str | None, output: str | None) -> None:
    """Start an ISC file as a draft, with a criterion to fill in for each thing asked.

    A REQUEST of - is read from standard input.
    """

    request = read_request(words)
    parts, background = sort_request(request)
    is_yaml = form == "yaml" or (form is None and (output or "").lower().endswith((".yaml", ".yml")))
    content = (draft.as_yaml if is_yaml else draft.as_markdown)(request, parts).encode()
    with Repository.discover() as repository:
        root = repository.root.resolve()
        path = _chosen(root, output, is_yaml) if output else _unused(root, draft.draft_name(parts), is_yaml)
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
