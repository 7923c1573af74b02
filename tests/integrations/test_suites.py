import pytest

from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.integrations.suites import propose_suite

PYTEST = "python -m pytest --junitxml={report}"
UNITTEST = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
API = {"api/requirements.txt": "", "api/tests/test_a.py": "def test_a(): pass"}


def scripts(**named):
    return {"scripts": named}


FRONT_END = {"frontend/package.json": scripts(test="vitest run"), "frontend/src/a.test.ts": ""}


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"README.md": "", "package.json": "{"}, []),
        ({"tests/test_a.py": "def test_a(): pass"}, [PYTEST]),
        (
            {**API, "web/package.json": scripts(test="react-scripts test")},
            [f"cd api && {PYTEST}", "cd web && npm test"],
        ),
        ({"pyproject.toml": "[tool.ruff]", **API}, [f"cd api && {PYTEST}"]),
        ({"pyproject.toml": "[tool.pytest.ini_options]", **API}, [PYTEST]),
        ({"setup.py": "", "tests/requirements.txt": "", "tests/test_a.py": "def test_a(): pass"}, [PYTEST]),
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
        (
            {"Shop.sln": "", "global.json": {"test": {"runner": "Microsoft.Testing.Platform"}}},
            ["dotnet test --report-trx --results-directory {report}"],
        ),
        (
            {"Shop.sln": "", "t/t.csproj": "xunit.v3 <TestingPlatformDotnetTestSupport>true"},
            ["dotnet test -- --report-xunit-trx --results-directory {report}"],
        ),
        # Each half, once.
        *(
            (
                {"pytest.ini": "", "package.json": scripts(test=root), **FRONT_END},
                [PYTEST, "cd frontend && npm test"],
            )
            for root in (
                "pytest",
                "uv run python -m pytest -q",
                "pytest && cd frontend && vitest run",
                "cd frontend && npm test",
                "npm --prefix frontend test",
            )
        ),
        (
            {"go.mod": "", "package.json": scripts(test="go test ./..."), **FRONT_END},
            ["cd frontend && npm test", "go test ./..."],
        ),
        ({"package.json": scripts(test="jest"), **FRONT_END}, ["npm test", "cd frontend && npm test"]),
        ({"package.json": scripts(test="vitest"), **FRONT_END}, ["npm test", "cd frontend && npm test"]),
        ({"package.json": scripts(test="vitest src frontend/src"), **FRONT_END}, ["npm test"]),
        ({"package.json": {"workspaces": ["*"], **scripts(test="vitest")}, **FRONT_END}, ["npm test"]),
        ({"package.json": {"devDependencies": {"vitest": "3"}}, **FRONT_END}, ["cd frontend && npm test"]),
        (
            {"pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["tests"]', **API},
            [PYTEST, f"cd api && {PYTEST}"],
        ),
        ({"pytest.ini": "[pytest]\ntestpaths =\n  tests\n  api/tests", **API}, [PYTEST]),
        ({"package.json": scripts(test="npm run unit", unit="jest")}, ["npx jest"]),
        (
            {"package.json": scripts(test="playwright test", **{"test:unit": "vitest"})},
            ["npm run test:unit", "npm test"],
        ),
        (
            {"package.json": scripts(test="vitest run && playwright test"), "playwright.config.ts": ""},
            ["npx vitest run", "npx playwright test"],
        ),
        (
            {
                "package.json": scripts(
                    test="npm run test:unit && npm run test:api",
                    **{"test:unit": "vitest run unit", "test:api": "jest api"},
                )
            },
            ["npm run test:unit", "npm run test:api"],
        ),
        ({"a.test.ts": 'import { test } from "bun:test"'}, ["bun test"]),
        ({"a.test.ts": 'test("a", () => {})', "bun.lock": ""}, ["bun test"]),
        ({"package.json": scripts(test="vitest"), "bun.lock": ""}, ["bun run test"]),
        ({"package.json": '\ufeff{\r\n"scripts": {"test": "jest"}\r\n}'}, ["npm test"]),
        ({"package.json": scripts(test=5, **{"test:unit": "cd / && npm test"}), "a/package.json": "[]"}, []),
        ({"package.json": scripts(test="bun test src")}, ["npm test"]),
        ({"src-tauri/Cargo.toml": "", "src-tauri/src/main.rs": "fn main() {}"}, []),
    ],
)
def test_the_suite_follows_from_the_files(repo, files, commands):
    repo.write(files)
    with Repository.discover(repo.root) as repository:
        assert [command.run for command in propose_suite(working_snapshot(repository))] == commands
