"""Everything that `init` will do, gathered first so that bad input changes nothing."""

from dataclasses import dataclass, field
from pathlib import Path

from enforcer.core.documents.encoding import Decoded, decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.git import Repository


@dataclass
class Plan:
    repository: Repository
    writes: dict[Path, bytes] = field(default_factory=dict)
    moves: dict[Path, Path] = field(default_factory=dict)
    removals: list[Path] = field(default_factory=list)
    executables: list[Path] = field(default_factory=list)
    git_settings: dict[str, str] = field(default_factory=dict)
    # What the user should know, or still has to do.
    notes: list[str] = field(default_factory=list)

    def inside(self, path: str) -> Path:
        file = self.repository.root / path
        if not file.resolve().is_relative_to(self.repository.root.resolve()):
            raise EnforcerError(
                f"{path} leads outside the repository.",
                "Replace the link on that path with a real folder or file.",
            )
        return file

    def read(self, path: str) -> Decoded:
        """A file of the repository; empty where it does not exist."""
        file = self.inside(path)
        try:
            return decode(file.read_bytes() if file.exists() else b"")
        except DocumentError as error:
            raise unreadable(path, str(error)) from error

    def write(self, path: str, text: str) -> None:
        """Keeps the encoding of the file that is there."""
        old = self.read(path)
        if text != old.text:
            self.writes[self.inside(path)] = old.encode(text)

    def append(self, path: str, lines: list[str]) -> None:
        old = self.read(path)
        if lines:
            gap = old.newline if old.text and not old.text.endswith(("\n", "\r")) else ""
            self.write(path, old.text + gap + "".join(line + old.newline for line in lines))

    def shown(self, file: Path) -> str:
        root = self.repository.root
        return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()

    def apply(self) -> list[str]:
        """Returns a line for each thing done."""
        done = []
        for old, new in self.moves.items():
            old.rename(new)
            done.append(f"moved    {self.shown(old)} to {new.name}, which still runs")
        for file, content in self.writes.items():
            done.append(f"{'updated' if file.exists() else 'created'}  {self.shown(file)}")
            write_atomically(file, content)
        for file in self.removals:
            file.unlink()
            done.append(f"removed  {self.shown(file)}")
        for file in self.executables:
            file.chmod(file.stat().st_mode | 0o111)
        for name, value in self.git_settings.items():
            self.repository.run("config", "--local", name, value)
        return done


def unreadable(path: str, problem: str) -> EnforcerError:
    return EnforcerError(
        f"Cannot add to {path}: {problem}.", "Nothing was changed. Correct that file and run this again."
    )
