"""What is examined, and what is said of each guard."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from enforcer.core.config import Config
from enforcer.core.git import Repository, Snapshot
from enforcer.core.text import counted


@dataclass(frozen=True)
class Clone:
    repository: Repository
    # The working tree, less what git ignores.
    files: Snapshot
    config: Config
    environment: Mapping[str, str]
    # Where the shell is.
    folder: Path

    @property
    def root(self) -> Path:
        return self.repository.root

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.environment.get("PATH", ""))


class Line(NamedTuple):
    subject: str
    # "off": never set up. "broken": set up, and cannot fire. "unsure": depends on what cannot be seen from here.
    state: Literal["ok", "off", "unsure", "broken"]
    detail: str
    remedy: str = ""


def describe(lines: Sequence[Line]) -> str:
    rows = []
    for line in lines:
        rows.append(
            f"{line.state.upper() if line.state == 'broken' else line.state:7} {line.subject}: {line.detail}"
        )
        rows += [f"   fix: {line.remedy}"] if line.remedy else []
    broken = len({line.subject for line in lines if line.state == "broken"})
    verdict = f"{counted(broken, 'guard')} cannot fire." if broken else "Nothing that is set up is broken."
    return "\n".join([*rows, "", verdict])
