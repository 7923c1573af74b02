"""What a step hands to the runner: outputs, the summary and report files."""

import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path

from enforcer import reporters
from enforcer.check.report import Report
from enforcer.core import limits
from enforcer.core.files import write_atomically

# The runner drops a larger summary without a word.
SUMMARY_ROOM = limits.MEGABYTE - 1024


class StepFiles:
    def __init__(self, variables: Mapping[str, str]) -> None:
        self._outputs = variables.get("GITHUB_OUTPUT")
        self._summary = variables.get("GITHUB_STEP_SUMMARY")

    def summarise(self, markdown: str) -> None:
        _append(self._summary, markdown + "\n")

    def set_outputs(self, values: Mapping[str, object]) -> None:
        delimiter = uuid.uuid4().hex
        _append(
            self._outputs,
            "".join(f"{name}<<{delimiter}\n{value}\n{delimiter}\n" for name, value in values.items()),
        )


def counts(report: Report) -> dict[str, object]:
    rated = [entry for entry in report.contracts if entry.contract.has_statuses]
    return {
        "errors": report.count("error"),
        "warnings": report.count("warning"),
        "total": sum(entry.total for entry in rated),
        "passing": sum(entry.passing for entry in rated),
        "proven": sum(entry.proven for entry in rated),
    }


def write_reports(report: Report, markdown: str, temporary: Path) -> dict[str, object]:
    """Output name -> path. They stay out of the workspace, where a pull request could have laid a link."""
    folder = Path(tempfile.mkdtemp(prefix="enforcer-reports-", dir=temporary))
    paths: dict[str, object] = {}
    for name in ("json", "markdown", "sarif", "html"):
        path = folder / f"enforcer.{'md' if name == 'markdown' else name}"
        text = markdown if name == "markdown" else reporters.render(report, name)
        write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))
        paths[f"{name}-report"] = path
    return paths


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("ab") as file:
            file.write(text.encode(errors="backslashreplace"))
