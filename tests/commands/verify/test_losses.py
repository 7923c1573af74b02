"""`verify` and `attach` store little, and lose nothing of the user's."""

import shutil
import sys

import pytest

from tests.support.places import ROOT
from tests.support.repo import PASSING_LOG, feature, files_in, picture, rules
from tests.support.shop import SHOP, TESTS, TOTAL, module, prove, start
from tests.support.verifying import FOLDER, LIST, passes, receipt


@pytest.fixture
def attached(repo):
    repo.commit({LIST: [feature("a")]})
    repo.write({"../shot.png": picture(), "../output.txt": PASSING_LOG})
    assert repo.enforcer("attach", "a", "../shot.png", "../output.txt").returncode == 0
    return repo


def stored(repo):
    return files_in(repo.root / FOLDER) | {LIST: repo.read(LIST)}


@pytest.mark.parametrize("command", ["pytset", "./missing.sh", "pytest -k nothing", "python -S -m pytest"])
def test_a_check_that_cannot_run_changes_nothing(attached, command):
    before = stored(attached)
    result = attached.enforcer("verify", "a", "--", command)
    assert (result.returncode, stored(attached)) == (2, before)
    assert "could not be checked" in result.stderr


@pytest.mark.parametrize("arguments", [["--all"], ["--suite"], ["cart-1"]])
def test_a_suite_whose_runner_is_missing_changes_nothing(repo, tmp_path, arguments):
    start(repo, verify='suite = "pytest"')
    prove(repo)
    (tmp_path / "git").symlink_to(shutil.which("git"))
    result = repo.run(sys.executable, "-m", "enforcer", "verify", *arguments, env={"PATH": str(tmp_path)})
    assert (result.returncode, repo.git("status", "--porcelain")) == (2, "")


def test_attached_files_outlast_every_run_and_later_attachment(attached):
    mine = {name: content for name, content in stored(attached).items() if name.startswith("a/")}
    del mine["a/receipt.json"]
    for command, code in (("true", 0), ("false", 1), ("echo again", 0)):
        assert attached.enforcer("verify", "a", "--", command).returncode == code
    attached.write({"../shot.png": picture(1)})
    assert attached.enforcer("attach", "a", "../shot.png").returncode == 0
    assert mine.items() <= stored(attached).items()
    names = {path.rpartition("/")[2] for path in receipt(attached, "a")["artifacts"]}
    assert names == {"shot.png", "2-shot.png", "output.txt", "2-output.txt"}
    assert rules(attached.check()) == []


def test_a_pass_keeps_only_its_own_tests_output(repo):
    start(repo)
    noisy = "\n\ndef test_other():\n    print('unrelated ' * 20_000)\n    assert 0\n"
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, noisy)})
    assert repo.enforcer("verify", "--suite").returncode == 0
    assert "unrelated" in repo.read(".git/enforcer/checks/output.txt")
    assert repo.enforcer("verify", "cart-2", "--", "seq 100000").returncode == 0
    files = files_in(repo.root / FOLDER)
    assert b"test_cart_1_total" in files["cart-1/output.txt"] and b"\n100000\n" in files["cart-2/output.txt"]
    assert sum(map(len, files.values())) < 25_000 and not any(b"unrelated" in each for each in files.values())
    assert rules(repo.check()) == []


def test_a_tracked_cache_file_stays(repo):
    start(repo, {".gitignore": ""})
    repo.write({"shop.py": SHOP})
    repo.run("python", "-m", "compileall", "shop.py")
    repo.commit()
    repo.write({"shop.py": f"{SHOP}\n", TESTS: module(TOTAL)})
    assert repo.enforcer("verify", "--suite").returncode == 0
    (cached,) = repo.git("ls-files", "__pycache__").splitlines()
    assert repo.git("status", "--porcelain", "--", cached) == ""


@pytest.mark.parametrize("absent", ["tests/", "shop.py"])
def test_a_sparse_checkout_takes_no_pass_back(repo, absent):
    start(repo)
    prove(repo)
    repo.git("sparse-checkout", "set", "--no-cone", "/*", f"!/{absent}")
    result = repo.enforcer("verify", "--suite")
    assert (result.returncode, repo.git("status", "--porcelain")) == (2, "")
    assert "sparse checkout" in result.stdout


def test_the_shared_log_of_a_version_2_receipt_is_restored(repo):
    shutil.copytree(ROOT / "tests/stored/receipts-v2", repo.root, dirs_exist_ok=True)
    repo.commit()
    before = stored(repo)
    shutil.rmtree(repo.root / FOLDER / ".runs")
    assert repo.enforcer("check", "--fix").returncode == 0
    assert stored(repo) == before and any(passes(repo).values())
    # A receipt that holds stays as it is. Once no receipt lists the log, it goes.
    assert repo.enforcer("verify", "cart-1", "cart-2", "cart-3").returncode in (0, 1)
    assert files_in(repo.root / FOLDER / ".runs")
    repo.write({LIST: repo.read(LIST).replace("true", "false")})
    assert repo.enforcer("verify", "cart-1", "cart-2", "cart-3").returncode in (0, 1)
    assert not files_in(repo.root / FOLDER / ".runs")
