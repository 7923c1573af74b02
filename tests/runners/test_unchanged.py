import pytest

from enforcer.runners.unchanged import dependencies_in
from tests.support.verifying import LIST, run_check

BASE = {"README.md": "a", "src/app.py": "a", "package.json": {"dependencies": {"left": "1"}}, LIST: "[]"}
DEPENDENCIES = {"dependencies": True}


@pytest.mark.parametrize(
    ("edits", "check", "passed", "detail"),
    [
        ({"README.md": "b", LIST: "[1]", ".enforcer/a": "b"}, {"only": "README.md"}, True, "nothing changed"),
        ({"docs/README.md": "b"}, {"only": "README.md"}, False, "docs/README.md changed outside"),
        ({"README.md": "b"}, "src", True, "src is unchanged"),
        ({"src/app.py": None}, "src", False, "src/app.py changed"),
        ({"src/new.py": "b"}, {"paths": "*.py"}, False, "src/new.py changed"),
        ({}, "scr", False, "no file matches scr"),
        ({"package.json": {"devDependencies": {"left": "2"}}}, DEPENDENCIES, True, "no dependency is new"),
        (
            {"web/package.json": {"dependencies": {"right": "1"}}},
            DEPENDENCIES,
            False,
            "newly depends on right",
        ),
        ({"package.json": "{"}, DEPENDENCIES, False, "cannot be read"),
        ({"pom.xml": "<project>"}, DEPENDENCIES, False, "cannot be read: it is truncated"),
        ({"setup.py": "setup()"}, DEPENDENCIES, False, "cannot be read"),
    ],
)
def test_unchanged(repo, edits, check, passed, detail):
    repo.commit(BASE)
    repo.write(edits)
    outcome = run_check(repo, {"unchanged": check})
    assert outcome.passed == passed and detail in outcome.detail


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("requirements/dev.txt", "# tools\r\nA_b[x]>=1 # why\r\n-e ./c\r\n", {"a-b", "-e ./c"}),
        (
            "pyproject.toml",
            '[project]\nrequires-python = "3"\ndependencies = ["a>1"]\noptional-dependencies.x = ["b"]\n'
            '[tool.poetry.group.dev.dependencies]\nc = "1"\n[tool.setuptools]\npackages = ["own"]',
            {"a", "b", "c"},
        ),
        ("Cargo.toml", '[target.unix.dependencies]\na = {version = "1"}', {"a"}),
        ("go.mod", "module m\ngo 1.22\nrequire x/a v1.0.0\nrequire (\n\tx/b v2.0.0\n)", {"x/a", "x/b"}),
        ("Gemfile", "gem 'a', '~> 1'\n# gem 'b'", {"a"}),
        ("build.gradle.kts", 'implementation("g:a:1")', {"g:a"}),
        (
            "requirements.txt",
            "a==1 \\\n  --hash=sha256:00\nb==2 --hash=sha256:11\nc @ git+https://h/c#egg=c",
            {*"abc"},
        ),
        (
            "pom.xml",
            '<project xmlns="m"><artifactId> a </artifactId><!-- <artifactId>b</artifactId> --></project>',
            {"a"},
        ),
        ("App.fsproj", "<Project><PackageReference Include='A'/><Compile Include='a.fs'/></Project>", {"A"}),
        ("App.csproj", '<PackageReference Include="A" Version="1" />', {"A"}),
    ],
)
def test_manifests(path, text, names):
    assert dependencies_in(path, text.encode("utf-8-sig")) == names
