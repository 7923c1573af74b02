import sys

from tests.support import shop
from tests.support.people import Screen

SHOW_CURSOR = "\x1b[?25h"
LOOPS = """
import time
from enforcer.core.progress import tracked
print(list(tracked("Quick work", range(3), 3)))
for _ in tracked("Slow work", range(3), 3):
    time.sleep(0.6)
print("finished")
"""


def test_only_slow_work_shows_a_bar_and_only_on_a_terminal(repo):
    screen = Screen(repo, sys.executable, "-c", LOOPS, env={"TERM": "xterm"})
    assert screen.finish() == 0
    assert "Slow work" in screen.text and "2/3" in screen.text and "Quick work" not in screen.text
    piped = repo.run(sys.executable, "-c", LOOPS)
    assert (piped.stdout, piped.stderr) == ("[0, 1, 2]\nfinished\n", "")


def test_a_replay_shows_its_bar_at_once_and_an_error_after_it(repo):
    shop.start(repo, verify=f'{shop.SUITE}\nsetup = "exit 7"')
    shop.prove(repo)
    screen = Screen(repo, "enforcer", "check", "--replay", env={"TERM": "xterm"})
    assert screen.finish() != 0
    assert (
        screen.text.rindex("Replaying: head")
        < screen.text.rindex(SHOW_CURSOR)
        < screen.text.index("exited with 7")
    )
