"""Each guide is played in a scratch repository, and must print what its page shows.

A guide is the part of a page between `<!-- guide: NAME -->` and `<!-- end guide -->`. Its blocks are:

    ```console                 commands after `$ `, each followed by all that it prints; `...` skips lines
    ```LANGUAGE title="PATH"   a file to write
    ```diff title="PATH"       an edit to make

A command must succeed, unless it ends with `# exits with N`. One whose output shows an answered prompt is run
in a terminal, and given those answers.
"""

import re
import shutil

import pytest

from tests.support.people import Screen, ssh_key
from tests.support.places import ROOT

MANUAL = "".join(page.read_text(encoding="utf-8") for page in sorted((ROOT / "docs").glob("*.md")))
GUIDES = dict(re.findall(r"^<!-- guide: (\w+) -->$(.*?)^<!-- end guide -->$", MANUAL, re.M | re.S))
BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?s:.*?))^```', re.M)
COMMAND = re.compile(r"^\$ (.*?)(?: +# exits with (\d))?\n((?:(?!\$ ).*\n)*)", re.M)
PROMPT = re.compile(r"^(?:(.*(?:\[\w\]\w+ >|\[y/N\]) )(\w)|(Note.*?: )(.+))$", re.M)
# Commit ids, dates, durations and the names made from them differ from run to run.
VARIES = re.compile(r"\d{4}-\d\d-\d\d|\d{8}-\d{6}(-\w+)?|\b[0-9a-f]{6,9}\b|\(\d+ s\)")
LIST = "feature_list.json"
CART = {
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "test_cart.py": "import cart\n\n\ndef test_cart_1_total():\n    assert cart.total([20, 30]) == 50\n",
}


def listed(repo):
    shutil.copytree(ROOT / "examples/cart", repo.root, dirs_exist_ok=True)
    repo.commit({".gitignore": "__pycache__/\n"}, "List the features")


def after_an_unguarded_agent(repo):
    def passing(numbers):
        return {LIST: re.sub(rf'(cart-[{numbers}]".*)false', r"\1true", repo.read(LIST))}

    listed(repo)
    test = CART["test_cart.py"].replace("cart_1_", "")
    repo.commit({**CART, "test_cart.py": test, **passing("1")}, "Add the total")
    coupons = "def apply(code, amount):\n    return amount - 10\n"
    test = 'import coupons\n\n\ndef test_ten():\n    due = coupons.apply("TEN", 50)\n    assert due == 40\n'
    repo.commit({"coupons.py": coupons, "test_coupons.py": test, **passing("2")}, "Add coupons")
    repo.write({LIST: repo.read(LIST).replace("free from 50 euros", "usually free from 50 euros")})
    repo.commit({"coupons.py": coupons.replace("- 10", "* 0.9"), **passing("34")}, "Finish the cart")


def guarded(repo):
    listed(repo)
    key = repo.root.parent / ".ssh/id_ed25519.pub"
    assert repo.enforcer("init", "--suite", "pytest", "--signing-key", key).returncode == 0
    repo.commit(message="Guard the list")


def with_a_pass(repo):
    guarded(repo)
    repo.write(CART)
    assert repo.enforcer("verify", "--suite").returncode == 0
    repo.commit(message="Add the total")


STARTS = {
    "adopt": after_an_unguarded_agent,
    "refused": with_a_pass,
    "tests": guarded,
    "overnight": guarded,
    "ci": listed,
}


def lines(text):
    return "".join(f"{VARIES.sub('*', line).rstrip()}\n" for line in text.splitlines() if line.strip())


def is_shown(printed, shown):
    parts = ("(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines(shown).splitlines(True))
    return bool(re.fullmatch("".join(parts), lines(printed)))


def run(repo, command, shown):
    """Its exit code, and what it printed."""
    if prompts := PROMPT.findall(shown):
        screen = Screen(repo, "sh", "-c", command, env={"NO_COLOR": "1"})
        for question, key, label, note in prompts:
            screen.answer(question or label, key or f"{note}\n")
        code, printed = screen.finish(), screen.text
    else:
        result = repo.run("sh", "-c", f"exec 2>&1; {command}")
        code, printed = result.returncode, result.stdout
    return code, printed.replace(str(repo.root.parent), "~")


def edit(repo, path, diff):
    before, after = (
        "".join(line[1:] for line in diff.splitlines(True) if line[0] != other) for other in "+-"
    )
    assert repo.read(path).count(before) == 1, f"{path} does not have:\n{before}"
    repo.write({path: repo.read(path).replace(before, after)})


def play(repo, guide):
    """Follows the guide, and gives each command with what the guide shows of it and what happened."""
    for language, path, body in BLOCK.findall(guide):
        if language == "console":
            for command, code, shown in COMMAND.findall(body):
                yield command, (int(code or 0), shown), run(repo, command, shown)
        elif language == "diff":
            edit(repo, path, body)
        else:
            assert path, f"Nothing would try this block:\n{body}"
            repo.write({path: body})


@pytest.mark.slow
@pytest.mark.parametrize("name", STARTS)
def test_a_guide_prints_what_it_shows(repo, monkeypatch, name):
    home = repo.root.parent
    monkeypatch.setenv("HOME", str(home))
    (home / ".ssh").mkdir()
    ssh_key(home / ".ssh", "id_ed25519")
    STARTS[name](repo)
    played = 0
    for command, (code, shown), (real_code, printed) in play(repo, GUIDES[name]):
        assert is_shown(printed, shown) and real_code == code, f"$ {command}\n{printed}[exit {real_code}]"
        played += 1
    assert played == GUIDES[name].count("\n$ ") > 0


def test_every_session_in_the_manual_is_played():
    assert GUIDES.keys() == STARTS.keys()
    assert MANUAL.count("```console") == "".join(GUIDES.values()).count("```console")


@pytest.mark.parametrize(
    ("shown", "matches"),
    [("a 5d0c2aa\nb\nc", True), ("...\nc", True), ("a 5d0c2aa\nc", False), ("...\nb", False), ("", False)],
)
def test_only_marked_lines_may_be_left_out(shown, matches):
    assert is_shown("a 0123abc\n\nb\nc\n", shown) == matches
