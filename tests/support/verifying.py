"""Driving `verify`, `attach` and the runners in this process."""

import contextlib
import json
import time
from functools import partial

import psutil
from click.testing import CliRunner

from enforcer.cli.main import cli
from enforcer.commands.verify import Batch
from enforcer.core.config import VerifySettings
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import against_working_tree
from enforcer.evidence.attempts import WorkingChecks
from enforcer.evidence.checks import check_from
from enforcer.evidence.inventory import is_bookkeeping
from enforcer.runners.model import Site, check_environment

LIST = "feature_list.json"
FOLDER = ".enforcer/evidence/feature_list.json/"


def invoke(repo, *arguments, cwd="."):
    """Click's result. An EnforcerError is raised."""
    with contextlib.chdir(repo.root / cwd):
        return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def run_check(repo, spec, **settings):
    """One `verify` object's Outcome, in the working tree and against HEAD."""
    with Repository.discover(repo.root) as repository:

        def change():
            return against_working_tree(repository, repository.resolve("HEAD"))

        site = Site(
            repository,
            VerifySettings(**settings),
            check_environment(),
            change,
            partial(is_bookkeeping, contracts=[LIST]),
        )
        return check_from(spec, "contract").run(site)


def receipt(repo, name):
    return json.loads(repo.read(f"{FOLDER}{name}/receipt.json"))


def passes(repo):
    return {entry["id"]: entry["passes"] for entry in json.loads(repo.read(LIST))}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def pid_in(file):
    wait_until(lambda: file.exists() and file.read_text().strip())
    return int(file.read_text())


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def verify_criterion(repository, config, contract, criterion, command=None):
    """What `enforcer verify` does for one criterion, in this process. Returns the receipt."""
    (result,) = Batch(WorkingChecks(repository, config), command, jobs=1).run([(contract, criterion)])
    if result.refusal:
        raise result.refusal
    return result.receipt
