import pytest

from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.integrations.suites import propose_suite

PYTEST = "python -m pytest --junitxml={report}"
UNITTEST = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"README.md": "", "package.json": "{"}, []),
        ({"tests/test_a.py": "def test_a(): pass"}, [PYTEST]),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": "", "lib/setup.py": "pytest"}, [f"uv run {PYTEST}"]),
        ({"tests/test_a.py": UNITTEST}, ["python -m unittest discover -s tests"]),
        ({"tests/test_a.py": UNITTEST, "tests/__init__.py": ""}, ["python -m unittest"]),
        ({"package.json": {"scripts": {"test": "tsc && vitest"}}, "yarn.lock": ""}, ["yarn test"]),
        ({"package.json": {"scripts": {"test": "node --test test/"}}}, ["node --test test/"]),
        (
            {"package.json": {"scripts": {"test": "node --test"}}, "yarn.lock": "__metadata:"},
            ["yarn node --test"],
        ),
        ({"a.test.mjs": 'import test from "node:test"'}, ["node --test"]),
        (
            {"package.json": {"devDependencies": {"jest": "30"}}, "playwright.config.ts": ""},
            ["npx jest", "npx playwright test"],
        ),
        (
            {
                "my api/requirements.txt": "flask",
                "my api/tests/test_a.py": "def test_a(): pass",
                "package.json": {"workspaces": ["apps/*"], "devDependencies": {"jest": "30"}},
                "apps/web/package.json": {"scripts": {"test": "jest"}},
                "examples/go.mod": "",
            },
            [f"cd 'my api' && {PYTEST}", "cd apps/web && npm test"],
        ),
        ({"go.mod": "", "tool/go.mod": ""}, ["go test ./...", "cd tool && go test ./..."]),
        ({"Cargo.toml": "[workspace]", "a/Cargo.toml": ""}, ["cargo test --workspace"]),
        ({"pom.xml": "", "a/pom.xml": ""}, ["mvn test -Dmaven.test.failure.ignore"]),
        ({"tests/make_data.py": "print(1)", "_old/go.mod": "", "bench/go.mod": ""}, []),
        ({"__tests__/a.js": 'require("node:test")'}, ["node --test"]),
        ({"Shop.sln": ""}, ["dotnet test --logger trx --results-directory {report}"]),
    ],
)
def test_the_suite_follows_from_the_files(repo, files, commands):
    repo.write(files)
    with Repository.discover(repo.root) as repository:
        assert [command.run for command in propose_suite(working_snapshot(repository))] == commands
