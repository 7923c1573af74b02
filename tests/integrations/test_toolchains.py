import pytest

from enforcer.core.git import Repository
from enforcer.core.git.snapshot import empty_snapshot
from enforcer.integrations.toolchains import browser_installers, installers, setup_command, toolchains_of

PACKAGE = '{"devDependencies": {"vitest": "1"}}'
NODE = {"package.json": PACKAGE}
VENV, PIP = "python3 -m venv .venv", " && .venv/bin/pip install -q "
ROOTS_PIP = PIP.replace(".venv", "../.venv")
ACTIVATED = f'{VENV} && VIRTUAL_ENV="$PWD/.venv"'
POETRY = f"{ACTIVATED} poetry install --no-interaction"
EXTRAS = '[project]\nname = "shop"\n[project.optional-dependencies]\ntest = ["pytest"]\ngpu = ["torch"]\n'
CASES = [
    ({"README.md": ""}, None, []),
    (NODE | {"package-lock.json": "{}"}, "npm ci", []),
    (NODE, "npm install --no-package-lock", []),
    ({"package.json": "{"}, None, []),
    (NODE | {"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, "pnpm install --frozen-lockfile", ["pnpm@8"]),
    (
        {"package.json": '{"packageManager": "pnpm@9.1.0+sha512.ab"}', "pnpm-lock.yaml": "", "yarn.lock": ""},
        "pnpm install --frozen-lockfile",
        ["pnpm@9.1.0"],
    ),
    (NODE | {"yarn.lock": "# yarn lockfile v1"}, "yarn install --frozen-lockfile", ["yarn@1"]),
    (NODE | {"yarn.lock": "__metadata:\n  version: 8"}, "yarn install --immutable", ["enable"]),
    ({"pyproject.toml": EXTRAS, "uv.lock": ""}, "uv sync --locked --extra test", ["uv"]),
    ({"pyproject.toml": EXTRAS, "poetry.lock": "", "shop/a.py": ""}, f"{POETRY} --extras test", ["poetry"]),
    ({"pyproject.toml": '[tool.poetry]\nname = "app"', "poetry.lock": ""}, f"{POETRY} --no-root", ["poetry"]),
    (
        {"requirements.txt": "flask", "requirements-dev.txt": "pytest==9", "test_app.py": ""},
        f"{VENV}{PIP}-r requirements.txt{PIP}-r requirements-dev.txt",
        [],
    ),
    (
        {"pyproject.toml": EXTRAS},
        f"{VENV}{PIP}uv && .venv/bin/python -m uv pip install -q -r pyproject.toml --extra test",
        [],
    ),
    ({"pyproject.toml": EXTRAS, "src/shop.py": ""}, f'{VENV}{PIP}-e ".[test]"', []),
    ({"pyproject.toml": EXTRAS, "pdm.lock": ""}, f"{ACTIVATED} pdm sync", ['"pdm[locked]"']),
    ({"Pipfile": "", "Pipfile.lock": "{}"}, f"{ACTIVATED} pipenv sync --dev", ["pipenv"]),
    ({"pom.xml": ""}, None, []),
    (
        NODE | {"frontend/package.json": '{"scripts": {"test": "vitest"}}', "lib/package.json": PACKAGE},
        "npm install --no-package-lock && (cd ./frontend && npm install --no-package-lock)",
        [],
    ),
    (
        {"package.json": '{"workspaces": ["web"]}', "web/package.json": '{"scripts": {"test": "vitest"}}'},
        "npm install --no-package-lock",
        [],
    ),
    (
        {"requirements.txt": "ruff", "api/requirements-dev.txt": "pytest", "api/test_a.py": ""},
        f"{VENV}{PIP}-r requirements.txt{PIP}pytest && {VENV} && (cd ./api{ROOTS_PIP}-r requirements-dev.txt)",
        [],
    ),
    ({"tests/make_data.py": "print(1)", "build/package.json": PACKAGE}, None, []),
    ({"api/requirements/dev.txt": "pytest"}, f"{VENV} && (cd ./api{ROOTS_PIP}-r requirements/dev.txt)", []),
    ({"shop/test_app.py": ""}, f"{VENV}{PIP}pytest", []),
    ({"tests/test_app.py": ""}, f"{VENV}{PIP}pytest", []),
    (
        {"go.mod": "module a", "Cargo.toml": "", "Cargo.lock": ""},
        "go mod download && cargo fetch --locked",
        [],
    ),
    (NODE | {"package-lock.json": "", "packages/a/package.json": PACKAGE}, "npm ci", []),
    (
        {
            "web app/package.json": PACKAGE,
            "web app/package-lock.json": "",
            "api/requirements.txt": "",
            "api/tests/test_api.py": "",
            "examples/demo/package.json": PACKAGE,
            "docs/requirements.txt": "",
        },
        f"(cd './web app' && npm ci) && {VENV} && (cd ./api{ROOTS_PIP}-r requirements.txt{ROOTS_PIP}pytest)",
        [],
    ),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_setup_follows_the_lock_files(repo, encoding):
    empty = empty_snapshot(Repository.discover(repo.root))
    for files, setup, tools in CASES:
        saved = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in files.items()}
        found = toolchains_of(empty.with_edits(saved))
        assert (setup_command(found), [line.split()[-1] for line in installers(found)]) == (setup, tools), (
            files
        )


PLAYWRIGHT = '{"devDependencies": {"@playwright/test": "1"}}'
INSTALL = "playwright install --with-deps"


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        (NODE, []),
        (
            {"package.json": PLAYWRIGHT, "package-lock.json": ""},
            [f"npm ci --ignore-scripts && npx {INSTALL}"],
        ),
        (
            NODE | {"yarn.lock": "__metadata:", "apps/e2e/package.json": PLAYWRIGHT},
            [f"yarn install --immutable --mode=skip-build && (cd ./apps/e2e && yarn {INSTALL})"],
        ),
        (
            NODE | {"e2e/package.json": PLAYWRIGHT, "e2e/package-lock.json": ""},
            [f"(cd ./e2e && npm ci --ignore-scripts && npx {INSTALL})"],
        ),
        (
            {"requirements.txt": "pytest-playwright"},
            [f"{VENV}{PIP}-r requirements.txt && .venv/bin/{INSTALL}"],
        ),
    ],
)
def test_the_projects_own_playwright_installs_its_browsers(repo, files, commands):
    empty = empty_snapshot(Repository.discover(repo.root))
    snapshot = empty.with_edits({path: text.encode() for path, text in files.items()})
    assert browser_installers(toolchains_of(snapshot)) == commands
