"""A real temporary repository, and small contracts and artifacts to put in it."""

import io
import json
import os
import random
import subprocess
from pathlib import Path

from PIL import Image

from tests.support.forking import run_forked

PASSING_LOG = "tests/test_app.py ...\n\n===== 3 passed in 0.12s =====\n"


def feature(name, description=None, **fields):
    return {
        "id": name,
        "description": description or f"Feature {name} works",
        "steps": [f"Open {name}", f"Verify that {name} answers within 200 ms"],
        "passes": False,
        **fields,
    }


def picture(seed=0, kind="PNG"):
    image = Image.frombytes("RGB", (64, 48), random.Random(seed).randbytes(64 * 48 * 3))
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return buffer.getvalue()


def files_in(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def rules(report, severity="error"):
    """The rule of each finding of that severity, in a Report or its JSON."""
    if isinstance(report, dict):
        return [finding["rule"] for finding in report["findings"] if finding["severity"] == severity]
    return [finding.rule for finding in report.findings if finding.severity == severity]


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *options):
        root.mkdir(parents=True)
        repo = cls(root)
        repo.git("init", "-q", "-b", "main", *options)
        return repo

    def run(self, *command, cwd=".", env=None, stdin=""):
        return subprocess.run(
            [str(part) for part in command],
            cwd=self.root / cwd,
            env=os.environ | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )

    def git(self, *arguments):
        result = self.run("git", *arguments)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def enforcer(self, *arguments, cwd=".", env=None, stdin=""):
        """The command, as a process."""
        command = ["enforcer", *map(str, arguments)]
        result = run_forked(command, self.root / cwd, {**os.environ, **(env or {})}, stdin)
        result = result or self.run(*command, cwd=cwd, env=env, stdin=stdin)
        assert "Traceback" not in result.stderr and "Enforcer crashed" not in result.stderr, result.stderr
        return result

    def check(self, **options):
        """The same check in this process, which is much quicker."""
        from enforcer.check import check

        return check(self.root, **options)

    def write(self, files):
        """Each value is text, bytes, data to write as JSON, or None to delete the file."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
                continue
            if isinstance(content, dict | list):
                content = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def stage(self, files=None):
        self.write(files or {})
        self.git("add", "--all")

    def commit(self, files=None, message="Change"):
        """Commits past any hook, as an agent with --no-verify would."""
        self.stage(files)
        self.git(
            "-c", "maintenance.auto=false", "commit", "-q", "--no-verify", "--allow-empty", "-m", message
        )
        return self.git("rev-parse", "HEAD")

    def branch(self, name="work"):
        self.git("checkout", "-q", "-b", name)
