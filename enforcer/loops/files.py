"""Loop files on disk, with the project's defaults applied."""

import os
from collections.abc import Sequence
from pathlib import Path

from enforcer.check.configuration import open_working_tree
from enforcer.check.report import ContractReport, Report
from enforcer.contracts.dialects import loop as dialect
from enforcer.contracts.dialects.looplang.model import LoopFile
from enforcer.contracts.dialects.looplang.parser import find_defaults, parse, parse_defaults
from enforcer.core.config import Config
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.git.repository import read_file
from enforcer.rules.loops import faults, invalid


class InvalidLoopError(EnforcerError):
    def __init__(self, finding: Finding) -> None:
        super().__init__(f"{finding.path}:{finding.line}: {finding.rule}: {finding.message}", finding.fix)
        self.finding = finding


def shown(path: Path | str) -> str:
    """A path as the user would type it here."""
    try:
        relative = Path(os.path.relpath(path))
    except ValueError:  # another drive
        return str(path)
    return (Path(path) if relative.parts[:3] == ("..",) * 3 else relative).as_posix()


def read(path: Path) -> bytes:
    if not path.is_file():
        raise EnforcerError(
            f"{shown(path)} {'is not a file' if path.exists() else 'does not exist'}.", "Check the path."
        )
    return read_file(path)


def read_text(path: Path) -> str:
    try:
        return decode(read(path)).text
    except DocumentError as error:
        raise EnforcerError(f"Cannot read {shown(path)}: {error}.", "Correct the file.") from error


def load(path: Path) -> LoopFile:
    content = read(path)
    at_fault = defaults = find_defaults(path.resolve(), os.path.isfile)
    try:
        inherited = parse_defaults(defaults, read(Path(defaults))) if defaults else None
        at_fault = str(path)
        return parse(decode(content).text, inherited)
    except DocumentError as error:
        raise InvalidLoopError(invalid(shown(at_fault or path), error)) from error


def check_files(paths: Sequence[Path]) -> Report:
    findings: list[Finding] = []
    contracts, notices = [], []
    for path in paths:
        try:
            findings += faults(shown(path), load(path).units)
        except InvalidLoopError as error:
            findings.append(error.finding)
            continue
        if contract := dialect.read(shown(path), decode(read(path))):
            contracts.append(ContractReport(contract))
        else:
            notices.append(f"{shown(path)} is valid, but defines no loop.")
    config = _config()
    graded = sorted(filter(None, map(config.grade, dict.fromkeys(findings))), key=_errors_first)
    return Report(tuple(contracts), tuple(graded), head="working tree", notices=tuple(notices))


def _errors_first(finding: Finding) -> tuple[bool, str, int]:
    return finding.severity != "error", finding.path, finding.line or 0


def _config() -> Config:
    """The governing configuration, or the defaults outside a repository."""
    try:
        repository = Repository.discover()
    except EnforcerError:
        return Config()
    with repository:
        return open_working_tree(repository)[1]
