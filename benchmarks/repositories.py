"""The repositories that the benchmark checks. Everything is generated from fixed seeds."""

import io
import json
import os
import random
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

LIST = "feature_list.json"
LOG = b"tests/test_app.py ...\n\n===== 3 passed in 0.12s =====\n"
# An installed package has its bytecode. An editable one gets it in the warm-up run.
_LEFT_OUT = ("GIT_", "GITHUB_", "CI", "PYTHONDONTWRITEBYTECODE")
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith(_LEFT_OUT)},
    "PATH": os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"])),
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_NAME": "Benchmark" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "benchmark@example.com" for role in ("AUTHOR", "COMMITTER")},
}
WORDS = """account address admin alert archive avatar badge basket button calendar chart comment coupon dashboard
    dialog draft export filter folder form gallery history import inbox invoice label language link list map member
    menu message note order page password payment profile project receipt report search setting table task theme"""


def features(count, ids=True):
    chance, words = random.Random(count), WORDS.split()

    def phrase(length):
        return " ".join(chance.choices(words, k=length))

    return [
        {
            **({"id": f"F-{number}"} if ids else {}),
            "category": chance.choice(["functional", "style"]),
            "description": f"The {phrase(3)} must show the {phrase(3)} within {chance.randrange(1, 9)}00 ms",
            "steps": [f"Open the {phrase(3)}", f"Choose the {phrase(2)}", f"Verify the {phrase(4)}"],
            "passes": False,
        }
        for number in range(1, count + 1)
    ]


def as_file(entries):
    return json.dumps({"features": entries}, indent=2).encode()


class Project:
    def __init__(self, root: Path):
        self.root = root
        root.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, stdin=None):
        subprocess.run(["git", *arguments], cwd=self.root, env=ENVIRONMENT, input=stdin, check=True)

    def enforcer(self, *arguments):
        subprocess.run(
            ["enforcer", *arguments], cwd=self.root, env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL
        )

    def stage(self, files):
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content)
        self.git("add", "--all")
        return self

    def commit(self, files):
        self.stage(files).git("-c", "gc.auto=0", "commit", "-q", "--no-verify", "-m", "Change")
        return self


def one_flipped(root, count=200):
    entries = features(count)
    project = Project(root).commit({LIST: as_file(entries)})
    entries[count // 2]["passes"] = True
    return project.stage({LIST: as_file(entries), f"evidence/{entries[count // 2]['id']}.txt": LOG})


@cache
def line_of_text(seed):
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (1200, 20), "white")
    ImageDraw.Draw(image).text(
        (0, 0), " ".join(random.Random(seed).choices(WORDS.split(), k=12)), fill="black"
    )
    return image


def screenshot(seed):
    from PIL import Image

    image, chance = Image.new("RGB", (1280, 720), "white"), random.Random(seed)
    image.paste((30, 60, seed % 255), (0, 0, 1280, 60))
    for row in range(80, 700, 20):
        image.paste(line_of_text(chance.randrange(100)), (40, row))
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def as_yaml(entries):
    import yaml

    return yaml.safe_dump({"features": entries}, sort_keys=False, width=200).encode()


def as_markdown(entries):
    lines = (
        f"- [ ] ISC-{entry['id'][2:]}: {entry['description']}. {'. '.join(entry['steps'])}\n"
        for entry in entries
    )
    return f"# Plan\n\n## Criteria\n\n{''.join(lines)}".encode()


def as_spec(entries):
    lines = (
        f"- **FR-{entry['id'][2:]}**: {entry['description']}. {'. '.join(entry['steps'])}\n"
        for entry in entries
    )
    return f"# Feature\n\n## Requirements\n\n{''.join(lines)}".encode()


FORMS = {
    "json": (LIST, as_file),
    "yaml": ("features.yaml", as_yaml),
    "markdown": ("ISA.md", as_markdown),
    "spec": ("specs/001-app/spec.md", as_spec),
}


def set_up_shop(root, count):
    files = {
        LIST: as_file(features(count)),
        ".gitignore": b"__pycache__\n.pytest_cache\n",
        "conftest.py": b"",
        "shop.py": b"",
    }
    project = Project(root).stage(files)
    project.enforcer("init", "--no-workflow", "--suite", "pytest --junitxml={report}")
    # Installing pytest into each clean copy would time the network.
    settings = re.sub(rb"(?m)^setup = .*\n", b"", (root / "enforcer.toml").read_bytes())
    return project.commit({"enforcer.toml": settings})


def prices(count):
    return "".join(
        f"def price_{n}(count):\n    return count * {n}\n\n\n" for n in range(1, count + 1)
    ).encode()


def price_tests(numbers, seconds=0):
    tests = (
        f"\n\ndef test_f_{n}():\n    time.sleep({seconds})\n    assert shop.price_{n}(2) == {2 * n}, 'price'\n"
        for n in numbers
    )
    return f"import time\n\nimport shop\n{''.join(tests)}".encode()


def shop(root, count, seconds=0):
    """After `init`, on a branch: a function and a test for each criterion, ten to a file. Nothing is verified yet."""
    project, numbers = set_up_shop(root, count), range(1, count + 1)
    project.git("checkout", "-q", "-b", "work")
    tests = {
        f"tests/test_part_{start // 10}.py": price_tests(numbers[start : start + 10], seconds)
        for start in range(0, count, 10)
    }
    return project.commit({"shop.py": prices(count), **tests})


def verified_shop(root, count, seconds):
    project = shop(root, count, seconds)
    project.enforcer("verify", "--suite")
    return project.commit({})


def counted_shop(root):
    """The suite and the set-up each add their name to a file beside the project whenever they run."""
    project, runs = shop(root, 20), root.with_suffix(".runs")
    settings = f'[verify]\nsuite = "pytest"\nsetup = "echo setup >> {runs}"\n'
    project.git("checkout", "-q", "main")
    project.commit(
        {
            "enforcer.toml": settings.encode(),
            "conftest.py": b"print('suite', file=open(%a, 'a'))\n" % str(runs),
        }
    )
    project.git("checkout", "-q", "work")
    project.git("rebase", "-q", "main")
    project.enforcer("verify", "--suite")
    return project.commit({})


def web_page(root, check):
    """On a branch, a button gains its function. `check` proves it."""
    server = '[verify.server]\nrun = "python -m http.server {port} --bind 127.0.0.1"\nurl = "http://127.0.0.1:{port}"\n'
    page = b'<script src="app.js"></script><button onclick="save()">Save</button><h1></h1>'
    files = {
        LIST: as_file([features(1)[0] | {"verify": check}]),
        "enforcer.toml": server.encode(),
        "index.html": page,
    }
    project = Project(root).commit(files | {"app.js": b"", ".gitignore": b"__pycache__\n"})
    project.git("checkout", "-q", "-b", "work")
    project.commit({"app.js": b'function save() { document.querySelector("h1").textContent = "Saved" }\n'})
    project.enforcer("verify", "F-1")
    return project.commit({})


def with_receipts(root, reformatted=False):
    """200 passes with a receipt, a locked test and a screenshot each, and one more pass staged."""
    project = shop(root, 201)
    last = root / "tests/test_part_20.py"
    text = last.read_bytes()
    last.unlink()
    project.enforcer("verify", "--suite")
    project.commit({f"evidence/F-{number}.png": screenshot(number) for number in range(1, 201)})
    project.stage({"tests/test_part_20.py": text}).enforcer("verify", "F-201")
    other = "tests/test_part_3.py"
    return project.stage({other: (root / other).read_bytes().replace(b"'", b'"')} if reformatted else {})


def late(root, is_on_a_branch=False, passes=1000, commits=20):
    """2,000 criteria, after `init`. Each commit brings a test file and its passes, and one more pass is staged."""
    project = set_up_shop(root, 2000)
    if is_on_a_branch:
        project.git("checkout", "-q", "-b", "work")
    size, entries = passes // commits, features(2000)
    test_files = {f"tests/test_part_{n}.py": range(n * size + 1, (n + 1) * size + 1) for n in range(commits)}
    # One run of the suite writes every receipt, and the commits then take their shares.
    project.stage({"shop.py": prices(passes), **{path: price_tests(own) for path, own in test_files.items()}})
    project.enforcer("verify", "--suite")
    project.git("reset", "-q")
    (evidence,) = (root / ".enforcer/evidence").iterdir()
    for path, own in test_files.items():
        for number in own:
            entries[number - 1]["passes"] = True
        (root / LIST).write_bytes(as_file(entries))
        (root / "shop.py").write_bytes(prices(own[-1]))
        receipts = (f"{evidence}/F-{number}" for number in own)
        project.git("add", LIST, "shop.py", path, *receipts)
        project.git("-c", "gc.auto=0", "commit", "-q", "--no-verify", "-m", "Change")
    project.stage({"shop.py": prices(passes + 1), path: price_tests([*own, passes + 1])})
    project.enforcer("verify", f"F-{passes + 1}")
    return project.stage({})


def old_screenshots(root, count):
    entries = [entry | {"passes": number < count} for number, entry in enumerate(features(count + 1))]
    pictures = {f"evidence/F-{number}.png": screenshot(number) for number in range(1, count + 1)}
    return Project(root).commit({LIST: as_file(entries), **pictures})


def own_checks(root, count, verified):
    """A check of its own for each criterion, and the work on a branch."""
    entries = [entry | {"verify": {"run": f"test -f work/{entry['id']}"}} for entry in features(count)]
    project = Project(root).commit({LIST: as_file(entries)})
    project.git("checkout", "-q", "-b", "work")
    project.commit({f"work/{entry['id']}": b"done\n" for entry in entries})
    if verified:
        project.enforcer("verify", "--all")
    return project.commit({}) if verified else project


def to_fix(root, count, form):
    """On a branch, every other criterion is deleted."""
    (path, write), entries = FORMS[form], features(count)
    project = Project(root).commit({path: write(entries)})
    project.git("checkout", "-q", "-b", "work")
    return project.commit({path: write(entries[::2])})


def spec_kit(root, count):
    """Finished features of the usual size, and a commit of the last that ticks a task and edits a test."""
    claims, files = [entry["description"] for entry in features(32)], {"tests/test_app.py": b"x = 1\n"}
    for number in range(1, count + 1):
        spec = "".join(f"- **FR-{at:03}**: {claim} in part {number}\n" for at, claim in enumerate(claims, 1))
        box = " " if number == count else "x"
        tasks = "".join(
            f"- [{box}] T{at:03} Build part {number}: {claim}\n" for at, claim in enumerate(claims, 1)
        )
        folder = f"specs/{number:03}-part/"
        files |= {f"{folder}spec.md": spec.encode(), f"{folder}tasks.md": tasks.encode()}
        files |= {
            f"{folder}{name}.md": f"# {name}\n\n{spec}".encode()
            for name in ("plan", "research", "data-model")
        }
    ticked = {f"{folder}tasks.md": tasks.replace("[ ]", "[x]", 1).encode(), "tests/test_app.py": b"x = 2\n"}
    return Project(root).commit(files).stage(ticked)


def one_deleted(root, count, form="json"):
    (path, write), entries = FORMS[form], features(count)
    plan = {"specs/001-app/tasks.md": b"- [x] T001 Start\n- [ ] T002 Go on\n"} if form == "spec" else {}
    project = Project(root).commit({path: write(entries), **plan})
    del entries[count // 2]
    return project.stage({path: write(entries)})


def without_ids(root, count, reworded):
    entries = features(count, ids=False)
    project = Project(root).commit({LIST: as_file(entries)})
    if not reworded:
        return project.stage({"README.md": b"Hello\n"})
    random.Random(1).shuffle(entries)
    return project.stage({LIST: as_file(entries).replace(b"must show", b"may display")})


def large_tree(root, count=100_000):
    words = WORDS.split()
    files = {
        f"src/{words[number % 40]}/part{number // 1000}/{words[number % 43]}_{number}.py": b"%d\n"
        % (number % 100)
        for number in range(count)
    }
    return Project(root).commit({LIST: as_file(features(200)), **files}).stage({"README.md": b"Hello\n"})


def long_history(root, revisions):
    """One entry changes in each commit: four notes, then a pass with its log."""
    entries, stream = features(200), []
    for number in range(revisions + 1):
        files, entry = {}, entries[(number - 1) // 5 % 200]
        if number:
            entry["notes"] = f"Attempt {number}"
        if number and number % 5 == 0:
            entry["passes"] = True
            files[f"evidence/{entry['id']}.txt"] = LOG.replace(b"3 passed", b"%d passed" % number)
        files[LIST] = as_file(entries)
        stream.append(
            b"commit refs/heads/main\ncommitter B <b@example.com> %d +0000\ndata 0\n" % (10**9 + number)
        )
        stream += [
            b"M 644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data)
            for path, data in files.items()
        ]
    project = Project(root)
    project.git("fast-import", "--quiet", stdin=b"".join(stream))
    project.git("reset", "-q", "--hard")
    return project
