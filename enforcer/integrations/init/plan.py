"""Everything that `init` will do, gathered first so that bad input changes nothing."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from enforcer.commands.fix.repairs import backup_folder
from enforcer.core.documents.encoding import Decoded, decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import commit_snapshot, working_snapshot
from enforcer.core.text import counted
from enforcer.rules.policy.changes import loosenings


@dataclass
class SetupPlan:
    repository: Repository
    writes: dict[Path, bytes] = field(default_factory=dict)
    moves: dict[Path, Path] = field(default_factory=dict)
    removals: list[Path] = field(default_factory=list)
    executables: list[Path] = field(default_factory=list)
    # Hooks that were moved aside, each to the place that it returns to.
    returns: dict[Path, Path] = field(default_factory=dict)
    # None unsets one.
    git_settings: dict[str, str | None] = field(default_factory=dict)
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

    def planned(self, path: str) -> str:
        """The text that the file will have."""
        file = self.inside(path)
        if file in self.removals:
            return ""
        return decode(self.writes[file]).text if file in self.writes else self.read(path).text

    def write(self, path: str, text: str) -> None:
        """Keeps the encoding of the file that is there."""
        old = self.read(path)
        if text != old.text:
            self.writes[self.inside(path)] = old.encode(text)

    def write_or_remove(self, path: str, text: str, is_empty: bool) -> None:
        """A file that is left with nothing in it goes, unless the repository had it before Enforcer."""
        if is_empty and self.before_enforcer(path) is None:
            self.removals.append(self.inside(path))
        else:
            self.write(path, text)

    def before_enforcer(self, path: str, mention: str = "enforcer") -> str | None:
        """The file as it was last committed with no such mention. None if it came with one."""
        for commit in (self.repository.ask("rev-list", "-500", "HEAD", "--", path) or "").split():
            if (found := self.repository.find_object(f"{commit}:{path}")) is None:
                break
            with suppress(DocumentError):
                if mention not in (text := decode(found[1]).text):
                    return text
        return None

    def keep(self, path: str) -> None:
        self.notes.append(
            f"{path} is not as `init` wrote it, so it was kept. Take Enforcer out of it yourself."
        )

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
        done = self._back_up()
        for old, new in self.moves.items():
            old.rename(new)
            done.append(f"moved    {self.shown(old)} to {new.name}, which still runs")
        for file, content in self.writes.items():
            done.append(f"{'updated' if file.exists() else 'created'}  {self.shown(file)}")
            write_atomically(file, content)
        for file in self.removals:
            file.unlink()
            done.append(f"removed  {self.shown(file)}")
            self._prune(file.parent)
        for kept, file in self.returns.items():
            kept.replace(file)
            done.append(f"restored {self.shown(file)}")
        for file in self.executables:
            file.chmod(file.stat().st_mode | 0o111)
        for name, value in self.git_settings.items():
            if value is not None:
                self.repository.run("config", "--local", name, value)
            elif (was := self.repository.ask("config", "--local", name)) is not None:
                self.repository.run("config", "--local", "--unset-all", name)
                done.append(f"unset    {name}, which was {was}")
        return done

    def needs_approval(self) -> bool:
        """Once applied: whether it loosened a committed guard."""
        repository, changed = self.repository, {self.shown(file) for file in (*self.writes, *self.removals)}
        head = repository.resolve("HEAD") if changed else None
        return bool(
            head and any(loosenings(commit_snapshot(repository, head), working_snapshot(repository), changed))
        )

    def _back_up(self) -> list[str]:
        """Saves each file that loses a line. Its form cannot show that no person has edited that line."""
        new = dict.fromkeys((*self.removals, *self.returns.values()), b"") | self.writes
        old = {file: file.read_bytes() for file in new if file.is_file() and file not in self.moves}
        losing = [file for file in old if set(old[file].splitlines()) - set(new[file].splitlines())]
        if not losing:
            return []
        folder = backup_folder(self.repository)
        for file in losing:
            write_atomically(folder / self.shown(file).removeprefix(Path(file.anchor).as_posix()), old[file])
        return [
            f"saved    {counted(len(losing), 'file as it was', 'files as they were')} in {self.shown(folder)}"
        ]

    def _prune(self, folder: Path) -> None:
        """Git keeps no empty folder, and an agent's would say that the project uses that agent."""
        root = self.repository.root
        with suppress(OSError):
            while (
                folder != root
                and folder.is_relative_to(root)
                and ".git" not in folder.relative_to(root).parts
            ):
                folder.rmdir()
                folder = folder.parent


def unreadable(path: str, problem: str) -> EnforcerError:
    return EnforcerError(
        f"Cannot edit {path}: {problem}.", "Nothing was changed. Correct that file and run this again."
    )
