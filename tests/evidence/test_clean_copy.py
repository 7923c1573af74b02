"""What a clean copy borrows from the working tree, with real installers, and when `setup` runs again."""

import json
import os
import subprocess
import sys
import sysconfig

import pytest

from enforcer.core.errors import EnforcerError
from tests.evidence.test_replay import FAILS, REAL, VACUOUS, branch, verdicts
from tests.support.suites import TOOLS, require_runner
from tests.support.tools import require_tool

WORK = {
    "src/shop/__init__.py": "",
    "src/shop/cart.py": "def total():\n    return 2\n",
    "tests/test_honest.py": "from shop import cart\n\n\ndef test_it():\n    assert cart.total() == 2\n",
    "tests/test_hollow.py": "from shop import cart\n\n\ndef test_it():\n    assert cart.total\n",
}
# What setuptools writes where a path alone would expose too much.
FINDER = """import sys
from importlib.util import spec_from_file_location
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


def environment(folder):
    """A virtual environment with a `pytest` of its own. Returns its library folder."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (library,) = folder.glob("lib/*/site-packages")
    (library / "tools.pth").write_text(sysconfig.get_path("purelib"))
    script = folder / "bin/pytest"
    script.write_text(f"#!{folder}/bin/python\nimport pytest\nraise SystemExit(pytest.console_main())\n")
    script.chmod(0o755)
    return library


def stamps(repo):
    return {path: path.lstat().st_ctime_ns for path in repo.root.rglob("*") if ".git" not in path.parts}


@pytest.mark.parametrize(
    ("place", "is_finder", "command"),
    [
        (".venv", False, ".venv/bin/pytest"),
        ("venv", True, "python -I -m pytest"),
        ("../outside", False, "PYTHONPATH=. pytest"),
        ("../outside", True, "pytest"),
    ],
)
def test_an_editable_install_leads_into_the_copy(repo, monkeypatch, place, is_finder, command):
    branch(repo, {".gitignore": "*venv\n"}, WORK)
    folder = (repo.root / place).resolve()
    library = environment(folder)
    (library / "__editable___shop_finder.py").write_text(FINDER.format(f"{repo.root}/src/shop/__init__.py"))
    (library / "shop.pth").write_text("import __editable___shop_finder" if is_finder else f"{repo.root}/src")
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    before = stamps(repo)
    checks = (f"{command} tests/test_{name}.py" for name in ("honest", "hollow"))
    assert verdicts(repo, *checks) == ["sensitive", "shallow"]
    assert stamps(repo) == before


@pytest.mark.parametrize("place", [".venv", "../outside"])
def test_a_project_that_is_installed_as_a_copy_needs_a_set_up(repo, monkeypatch, place):
    branch(repo, {".gitignore": ".venv\n"}, WORK)
    subprocess.run(["cp", "-r", repo.root / "src/shop", environment(repo.root / place)], check=True)
    monkeypatch.setenv("PATH", str((repo.root / place / "bin").resolve()), prepend=os.pathsep)
    with pytest.raises(EnforcerError, match="already holds the work in src/shop/") as caught:
        verdicts(repo, "pytest tests/test_honest.py")
    assert "`setup` under [verify]" in caught.value.remedy


def test_a_dependency_that_is_the_whole_work_needs_a_set_up(repo):
    repo.commit({".gitignore": "node_modules\n", "package.json": "{}"})
    repo.branch()
    repo.commit({"package.json": '{"dependencies": {"a": "1"}}', "node_modules/a/index.js": ""})
    with pytest.raises(EnforcerError, match=r"already holds the work in package\.json"):
        verdicts(repo, "test -e node_modules/a/index.js")


def test_a_check_that_needs_an_ignored_file_needs_a_set_up_and_a_broken_one_fails(repo):
    branch(repo, {".gitignore": "dist\n"}, {"dist/app.txt": "new"})
    assert verdicts(repo, "grep other dist/app.txt", "grep new app.txt") == [FAILS, REAL]
    with pytest.raises(EnforcerError, match=r"only with ignored files, such as dist/app\.txt"):
        verdicts(repo, "grep new dist/app.txt")


def test_what_a_check_does_to_borrowed_files_reaches_neither_the_user_nor_the_next_check(repo):
    branch(repo, {".gitignore": "node_modules\n", "web/a": ""}, {"web/node_modules/lib": "sound\n"})
    before, check = stamps(repo), "grep sound web/node_modules/lib && echo spoilt > web/node_modules/lib"
    assert verdicts(repo, check, f"{check} && grep new app.txt") == [VACUOUS, REAL]
    assert stamps(repo) == before


def test_set_up_runs_once_for_honest_and_hollow_tests(repo, tmp_path):
    setup = f"mkdir -p .venv/a && touch .venv/a/__init__.py && echo x >> {tmp_path}/runs"
    branch(repo, {"enforcer.toml": f'[verify]\nsetup = "{setup}"\n'}, WORK)
    checks = (f"PYTHONPATH=src pytest tests/test_{name}.py" for name in ("honest", "hollow"))
    assert verdicts(repo, *checks, "true") == ["sensitive", "shallow", VACUOUS]
    assert (tmp_path / "runs").read_text() == "x\n"


@pytest.mark.slow
def test_vitest_in_an_npm_workspace(repo, monkeypatch):
    require_runner("vitest", monkeypatch)
    test = (
        "import {{ test, expect }} from 'vitest'\nimport {{ total }} from 'cart'\ntest('a', () => {{ {} }})\n"
    )
    base = {
        ".gitignore": "node_modules\n",
        "package.json": json.dumps({"workspaces": ["packages/*"]}),
        "packages/cart/package.json": json.dumps({"name": "cart", "version": "1.0.0", "type": "module"}),
    }
    work = {
        "packages/cart/index.js": "export function total() { return 2 }\n",
        "honest.test.js": test.format("expect(total()).toBe(2)"),
        "hollow.test.js": test.format("expect(total).toBeDefined()"),
    }
    branch(repo, base, work)
    npm = require_tool("npm", "sudo apt-get install npm")
    subprocess.run([npm, "install", "--offline", "--no-package-lock"], cwd=repo.root, check=True)
    subprocess.run(["cp", "-a", f"{TOOLS}/node_modules/.", repo.root / "node_modules"], check=True)
    before = stamps(repo)
    checks = (f"npx --no vitest run {name}.test.js" for name in ("honest", "hollow"))
    assert verdicts(repo, *checks) == ["sensitive", "shallow"]
    assert stamps(repo) == before
