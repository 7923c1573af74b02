"""The README's commands work, and the manual's examples, links and paths are true."""

import json
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from enforcer import __version__
from enforcer.contracts.discovery import read_contract
from enforcer.core.config import parse_config
from tests.support.github.tools import require_program
from tests.support.places import ROOT
from tests.support.repo import Repo, feature
from tests.support.tools import require_tool

README, CHANGELOG, CONTRIBUTING = (ROOT / f"{name}.md" for name in ("README", "CHANGELOG", "CONTRIBUTING"))
PAGES = [README, CHANGELOG, CONTRIBUTING, ROOT / "benchmarks/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def commands(block):
    return [line.partition(" #")[0].strip() for line in block.splitlines()]


@pytest.mark.slow
def test_the_first_screen_works_in_a_fresh_clone(tmp_path):
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True).stdout
    if not tracked:
        pytest.skip("this copy is not a git checkout")
    clone = Repo(tmp_path / "clone")
    for path in filter(lambda path: (ROOT / path).is_file(), tracked.split("\0")):
        (clone.root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, clone.root / path)
    demo, tests = commands(blocks("README.md", "sh")[0])

    shown = clone.run("sh", "-c", demo)
    assert shown.returncode == 0, shown.stdout + shown.stderr
    printed = [line.strip() for line in shown.stdout.splitlines()]
    for line in blocks("README.md", "console")[0].splitlines():
        assert line.strip() in printed

    # One file shows that the command works. The whole suite would include this test.
    tested = clone.run("sh", "-c", f"{tests} tests/test_threats.py")
    assert tested.returncode == 0 and " passed" in tested.stdout, tested.stdout + tested.stderr


def test_the_commands_for_your_own_repository(repo):
    repo.commit({"feature_list.json": [feature("a")]})
    results = [repo.enforcer(*command.split()[1:]) for command in commands(blocks("README.md", "sh")[2])]
    assert [result.returncode for result in results] == [0, 0, 0]
    assert "Feature a works" in results[-1].stdout


def test_the_api_example(repo):
    repo.commit({"feature_list.json": [feature("a"), feature("b")]})
    repo.write({"feature_list.json": [feature("a")]})
    result = repo.run(sys.executable, "-c", blocks("docs/output.md", "python")[0])
    assert result.stdout == "error criterion-deleted feature_list.json 2 b\nfeature_list.json 0 0 1\n"


@pytest.mark.parametrize(("language", "path"), [("yaml", "isc.yaml"), ("markdown", "ISA.md")])
def test_the_isc_examples_read(language, path):
    criteria = read_contract(path, blocks("docs/formats.md", language)[0].encode()).criteria
    assert [(entry.id, entry.terms.negative, entry.faults) for entry in criteria] == [
        ("ISC-1", False, ()),
        ("ISC-2", True, ()),
    ]


def test_every_setting_is_in_the_manual_and_every_example_is_valid():
    examples = [block for page in PAGES if page.name != "rules.md" for block in blocks(page, "toml")]
    assert all(parse_config(block.encode()) for block in examples) and examples
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    schema = json.loads((ROOT / "schemas/config.schema.json").read_text())
    names = {name for table in (schema, *schema["$defs"].values()) for name in table.get("properties", ())}
    assert [name for name in names if not re.search(rf"(?m)^{name} =|[`.\[]{name}[`\]]", manual)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    assert page == README or f"({page.relative_to(ROOT).as_posix()})" in README.read_text(encoding="utf-8")


def test_every_page_that_a_message_points_to_exists():
    sources = [*ROOT.glob("enforcer/**/*.py"), *ROOT.glob("enforcer/**/*.in"), ROOT / "action.yml"]
    text = "".join(source.read_text(encoding="utf-8") for source in sources)
    named = set(re.findall(r"docs/[\w/-]+\.md", text))
    assert named and [path for path in named if not (ROOT / path).exists()] == []


def test_every_path_that_contributing_names_exists():
    text = CONTRIBUTING.read_text(encoding="utf-8")
    named = re.findall(r"(?<![\w/])(?:enforcer|tests|scripts|docs|schemas|requirements|\.ci)/[\w/.-]*", text)
    assert named and [path for path in named if not (ROOT / path).exists()] == []


def test_contributing_has_the_layers_that_imports_are_held_to():
    section = CONTRIBUTING.read_text(encoding="utf-8").split("## Layers")[1].split("\n## ")[0]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert (
        re.findall(r"^\| `(\w+)`", section, re.M) == project["tool"]["importlinter"]["contracts"][0]["layers"]
    )


def test_the_projects_own_workflow_passes_the_linters(repo):
    workflow = ".github/workflows/ci.yml"
    repo.write({workflow: (ROOT / workflow).read_bytes()})
    zizmor = require_tool("zizmor", "pip install -e '.[dev]'")
    for command in (
        (require_program("actionlint"), f"-shellcheck={require_program('shellcheck')}", "-pyflakes="),
        (zizmor, "--offline", "--persona=pedantic", "--strict-collection", "--format=plain", "."),
    ):
        result = repo.run(*command)
        assert result.returncode == 0, result.stdout + result.stderr


def test_the_newest_release_in_the_changelog_is_this_version():
    assert re.findall(r"^## (\d.*)", CHANGELOG.read_text(encoding="utf-8"), re.M)[0] == __version__
