"""Feature lists, Ralph's `prd.json` and structured ISC files: a list of entries, under one of many keys."""

from enforcer.contracts.dialects.probes import as_command
from enforcer.contracts.dialects.structured.criteria import EntryReader, assemble
from enforcer.contracts.dialects.structured.lists import EntryRun, find_runs, has_status, is_entry, main_lists
from enforcer.contracts.dialects.structured.vocabulary import canonical
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.names import is_shared_name
from enforcer.core.documents.document import Document
from enforcer.core.documents.encoding import Decoded
from enforcer.core.documents.formats import parse


def read(path: str, source: Decoded, dialect: str, entries: EntryReader, known: bool) -> Contract | None:
    """With `known`, another version of this file is a contract, so any list in this one is one too."""
    document = parse(path, source.text, several=True)
    runs = find_runs(document)
    if not runs or not (known or any(is_entry(entry) for run in runs for entry in run.entries(document))):
        return None
    criteria = entries.criteria(document, runs)
    keys = _keys_of(runs)
    dialect = _dialect(dialect, keys, criteria)
    doubtful = is_shared_name(path) and "userstories" not in keys
    if dialect == "isc":
        criteria = [_with_command(criterion) for criterion in criteria]
    elif not known and not any(_is_work(criterion, document, doubtful) for criterion in criteria):
        return None
    return assemble(path, dialect, source, document, criteria, main_lists(document))


def _keys_of(runs: list[EntryRun]) -> set[str]:
    return {canonical(str(run.path[-1])) for run in runs if run.path}


def _dialect(by_name: str, keys: set[str], criteria: list[Criterion]) -> str:
    if "userstories" in keys:
        return "ralph"
    if "criteria" not in keys:
        return "feature-list" if by_name == "isc" else by_name
    return "isc" if any("claim" in dict(entry.terms.texts) for entry in criteria) else by_name


def _is_work(criterion: Criterion, document: Document, doubtful: bool) -> bool:
    """Tells a list of work from a marketing page's or a model's features."""
    if doubtful:
        return has_status(document.value(criterion.place))
    return bool(criterion.status_field or (criterion.claim and criterion.terms.steps))


def _with_command(criterion: Criterion) -> Criterion:
    steps = criterion.terms.steps
    return criterion._replace(command=as_command(steps[0])) if len(steps) == 1 else criterion
