import signal
import subprocess
import sys

import pytest

from enforcer.core import processes
from enforcer.core.errors import EnforcerError
from tests.support.verifying import has_ended, pid_in, wait_until


def test_input_environment_and_folder_reach_the_command(tmp_path):
    finished = processes.run("cat; echo $WORD; pwd >&2; exit 3", cwd=tmp_path, env={"WORD": "é"}, stdin="in ")
    assert (finished.output, finished.ending) == (f"in é\n{tmp_path}\n", "exited with 3")


def test_errors_can_be_kept_apart_and_output_followed():
    heard = []
    finished = processes.run(["sh", "-c", "echo a; echo b >&2"], separate_errors=True, listener=heard.append)
    assert (finished.ok, finished.output, finished.errors, heard) == (True, "a\n", "b\n", [b"a\n"])


def test_input_that_is_never_read_does_not_block():
    assert processes.run("true", stdin="x" * 5_000_000).ok


def test_capped_output_keeps_whole_lines_from_both_ends():
    lines = processes.run("seq 100000 300000", limit=1000).output.splitlines()
    assert (lines[0], lines[-1]) == ("100000", "300000")
    assert [line for line in lines if len(line) != 6] == ["[1399014 bytes of output left out]"]


def test_a_missing_program_is_named():
    with pytest.raises(EnforcerError, match="Cannot start `no-such-program`"):
        processes.run(["no-such-program"])


def test_what_a_command_leaves_in_the_background_is_ended(tmp_path):
    assert processes.run("sleep 600 & echo $! > pid", cwd=tmp_path).ok
    wait_until(lambda: has_ended(pid_in(tmp_path / "pid")))


def test_a_timeout_is_no_success_even_if_the_command_then_exits_with_zero():
    finished = processes.run("trap 'exit 0' TERM; sleep 600 & wait", timeout=0.2)
    assert finished.timed_out and not finished.ok


def test_a_child_that_left_the_group_and_ignores_signals_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "_GRACE_SECONDS", 0.1)
    script = (
        "import os, signal, time; os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN);"
        "open('pid', 'w').write(str(os.getpid())); time.sleep(600)"
    )
    with processes.Process(f'python -c "{script}" & wait', cwd=tmp_path):
        pid = pid_in(tmp_path / "pid")
    wait_until(lambda: has_ended(pid))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_the_command_ends_when_enforcer_is_told_to(tmp_path, number):
    script = (
        "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL);"
        "from enforcer.core import processes; processes.run('sleep 600 & echo $! > pid; wait')"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL) as parent:
        pid = pid_in(tmp_path / "pid")
        parent.send_signal(number)
    wait_until(lambda: has_ended(pid))


def test_a_command_does_not_run_if_enforcer_is_killed_before_its_watcher_knows_of_it(tmp_path):
    code = (
        "import os; from enforcer.core import processes\n"
        "start = processes.Process._start\n"
        "def killed(self): child = start(self); print(child.pid, flush=True); os.kill(os.getpid(), 9)\n"
        "processes.Process._start = killed\n"
        "processes.run('touch ran')"
    )
    child = int(subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True).stdout)
    wait_until(lambda: has_ended(child))
    assert not (tmp_path / "ran").exists()


def test_a_signal_at_the_very_start_of_a_command_ends_it(tmp_path):
    script = """
import os, signal, subprocess
from enforcer.core import processes

class Signalling(subprocess.Popen):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        open("pid", "w").write(f"{self.pid}\\n")
        os.kill(os.getpid(), signal.SIGTERM)

subprocess.Popen = Signalling
processes.run(["sleep", "60"])
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True).returncode
    wait_until(lambda: has_ended(pid_in(tmp_path / "pid")))
