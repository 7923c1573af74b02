"""A clean copy of one snapshot: set up once, and the same again for every check."""

import os
from pathlib import Path

from enforcer.check.replay.checkout import check_out
from enforcer.check.replay.keeping import KeptFolder, discard
from enforcer.core import processes
from enforcer.core.config.settings import VerifySettings
from enforcer.core.git import Repository, Snapshot
from enforcer.core.paths import EVIDENCE_FOLDER
from enforcer.runners.environment import untrusted_environment
from enforcer.runners.model import RunResult, cleaned

# Left as they are, these would make the copy import the user's working tree.
_IMPORT_PATHS = ("PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB")
_PROGRAMS = (".venv/Scripts" if os.name == "nt" else ".venv/bin", "node_modules/.bin")


class CleanCopy:
    """Head and the base use the same path in turn, so a check cannot tell them apart by where it is."""

    def __init__(
        self, scratch: Path, snapshot: Snapshot, commit: str | None, settings: VerifySettings, is_reused: bool
    ) -> None:
        self._scratch, self._snapshot, self._commit = scratch, snapshot, commit
        self._settings, self._is_reused = settings, is_reused
        self._area = scratch / "run"
        self._kept: KeptFolder | None = None
        self._failure: RunResult | None = None
        self.repository = Repository(self._area / "replay", self._area / "replay" / ".git")
        self.env = self._environment()

    def _environment(self) -> dict[str, str]:
        env, original, copy = untrusted_environment(), self._snapshot.repository.root, self.repository.root
        for name in env.keys() & _IMPORT_PATHS:
            places = (Path(place) for place in env[name].split(os.pathsep))
            moved = (copy / at.relative_to(original) if at.is_relative_to(original) else at for at in places)
            env[name] = os.pathsep.join(map(str, moved))
        # What `setup` installs in the copy comes first.
        env["PATH"] = os.pathsep.join(
            (*(str(copy / folder) for folder in _PROGRAMS), env.get("PATH", os.defpath))
        )
        env |= dict.fromkeys(env.keys() & {"GITHUB_WORKSPACE"} | {"PWD"}, str(copy))
        return env | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(self._area / "tmp"))

    def refresh(self) -> RunResult | None:
        """Make it ready for a check. Returns the set-up command's failure, if it has one."""
        if not (self._kept and self._kept.restore()):
            self._build()
        return self._failure

    def _build(self) -> None:
        spare = self._scratch / "spare"
        discard([self._area, spare], self._scratch)
        check_out(self._snapshot, self._commit, self.repository.root)
        (self._area / "tmp").mkdir()
        self._failure = self.set_up()
        # Looking at every receipt before every check would take quadratic time.
        self._kept = KeptFolder(self._area, spare, f"replay/{EVIDENCE_FOLDER}") if self._is_reused else None

    def set_up(self) -> RunResult | None:
        """Returns the set-up command's failure, if it has one."""
        if not (command := self._settings.setup):
            return None
        finished = processes.run(
            command, cwd=self.repository.root, env=self.env, timeout=self._settings.timeout
        )
        if finished.ok:
            return None
        return RunResult(
            False, f"the set-up command {finished.ending}", cleaned(finished.output), judged=False
        )
