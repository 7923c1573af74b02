import errno
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_together
from tests.support.repo import feature
from tests.support.verifying import FOLDER, LIST, has_ended, invoke, passes, pid_in, receipt, wait_until


def start(repo, *arguments):
    return subprocess.Popen(
        ["enforcer", "verify", *arguments],
        cwd=repo.root,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        # A test run that was started in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_processes_that_finish_together_lose_no_status(repo):
    names = "abcd"
    meet = "touch .git/at-{}; until [ $(ls .git/at-* | wc -l) = 4 ]; do sleep 0.01; done"
    repo.commit({LIST: [feature(name, verify=meet.format(name)) for name in names]})
    runs = [start(repo, name) for name in names]
    assert [run.communicate()[1] for run in runs] == [b""] * 4
    assert passes(repo) == dict.fromkeys(names, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_what_finished_and_ends_what_runs(repo, number):
    slow = feature("slow", depends_on=["quick"], verify="sleep 600 & echo $! > .git/pid; wait")
    repo.commit({LIST: [feature("quick", verify="true"), slow]})
    run = start(repo, "--all", "--jobs", "2")
    pid = pid_in(repo.root / ".git/pid")
    run.send_signal(number)
    assert b"Interrupted" in run.communicate()[1] and run.returncode == 2
    wait_until(lambda: has_ended(pid))
    assert passes(repo) == {"quick": True, "slow": False}
    assert not (repo.root / FOLDER / "slow").exists()


def test_an_interrupt_does_not_wait_for_a_silent_server(repo):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        repo.commit({LIST: [feature("a", verify={"http": f"http://127.0.0.1:{silent.getsockname()[1]}"})]})
        run = start(repo, "a")
        with silent.accept()[0]:
            run.send_signal(signal.SIGINT)
            assert b"Interrupted" in run.communicate(timeout=120)[1]


def test_an_interrupt_waits_until_every_file_is_in_place(tmp_path, monkeypatch):
    replace = Path.replace

    def interrupted(*paths):
        replace(*paths)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Path, "replace", interrupted)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        write_together(tmp_path, {"receipt": b"1", "status": b"2"})
    signal.signal(signal.SIGINT, handler)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["receipt", "status"]


@pytest.mark.parametrize("writes_that_fit", [0, 1, 2])
def test_a_full_disk_leaves_every_file_as_it_was(repo, monkeypatch, writes_that_fit):
    repo.commit({LIST: [feature("a", verify="test -f app.py")], "app.py": ""})
    invoke(repo, "verify", "a")
    repo.commit({"app.py": None})
    room = [None] * writes_that_fit

    def sync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room.pop()

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(EnforcerError, match="No space left"):
        invoke(repo, "verify", "a")
    assert repo.git("status", "--porcelain") == ""


def test_a_criterion_reworded_during_its_run_does_not_pass(repo):
    repo.commit({LIST: [feature("a")]})
    with pytest.raises(EnforcerError, match="was edited while"):
        invoke(repo, "verify", "a", "--", f"sed -i.bak s/200/900/ {LIST}")
    assert passes(repo) == {"a": False}


def test_an_entry_added_during_the_run_is_kept(repo):
    repo.commit({LIST: [feature("a")], "later": [feature("new"), feature("a")]})
    invoke(repo, "verify", "a", "--", f"cp later {LIST}")
    assert passes(repo) == {"new": False, "a": True} and receipt(repo, "a")["result"] == "pass"


def test_evidence_is_not_written_through_a_link(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.root / ".enforcer").symlink_to(tmp_path / "outside")
    repo.commit({LIST: [feature("a")]})
    with pytest.raises(EnforcerError, match="behind a link"):
        invoke(repo, "verify", "a", "--", "true")
    assert not any((tmp_path / "outside").iterdir())
