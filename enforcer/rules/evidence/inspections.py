"""What was found in each committed artifact, remembered so that every check can afford to open them all."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from enforcer import artifacts
from enforcer.artifacts import Inspection
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.git import Repository, Snapshot
from enforcer.core.paths import state_folder

_MOST_ENTRIES = 50_000


class InspectionCache:
    """Keyed by git's id for the content, and kept in the git folder, where no commit can write."""

    def __init__(self, repository: Repository) -> None:
        self._file = state_folder(repository.git_dir) / "inspections.json"
        self._added: dict[str, Inspection] = {}

    @cached_property
    def _readers(self) -> int:
        """When the code that reads artifacts last changed. What older code found is not believed."""
        return max(file.stat().st_mtime_ns for file in Path(artifacts.__file__).parent.rglob("*.py"))

    @cached_property
    def _saved(self) -> dict[str, Inspection]:
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            saved = json.loads(self._file.read_bytes())
            if saved["readers"] == self._readers:
                return {key: Inspection(*fields) for key, fields in saved["inspections"].items()}
        return {}

    def inspect(self, snapshot: Snapshot, path: str) -> Inspection:
        if not artifacts.kind_of(path):
            return artifacts.inspect(path, b"")
        key = f"{snapshot.blob_id(path)}.{path.rpartition('.')[2]}"
        if found := self._added.get(key) or self._saved.get(key):
            return found
        return self._added.setdefault(key, artifacts.inspect(path, snapshot.read(path) or b""))

    def save(self) -> None:
        """Where the git folder is read-only, the next check only takes longer."""
        if self._added:
            newest = dict([*self._saved.items(), *self._added.items()][-_MOST_ENTRIES:])
            with suppress(EnforcerError):
                content = json.dumps({"readers": self._readers, "inspections": newest})
                write_atomically(self._file, content.encode())
