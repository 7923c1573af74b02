import pytest

from enforcer.core.git import Repository
from enforcer.core.git.snapshot import empty_snapshot
from enforcer.integrations.toolchains import installers, setup_command, toolchains_of

PACKAGE = '{"devDependencies": {"vitest": "1"}}'
NODE = {"package.json": PACKAGE}
VENV, PIP = "python3 -m venv .venv", " && .venv/bin/pip install -q "
POETRY = f'{VENV} && VIRTUAL_ENV="$PWD/.venv" poetry install --no-interaction'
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
    ({"pyproject.toml": EXTRAS}, f"{VENV}{PIP}-e '.[test]'", []),
    ({"tests/make_data.py": "print(1)", "build/package.json": PACKAGE}, None, []),
    ({"api/requirements/dev.txt": "pytest"}, f"(cd ./api && {VENV}{PIP}-r requirements/dev.txt)", []),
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
        f"(cd './web app' && npm ci) && (cd ./api && {VENV}{PIP}-r requirements.txt{PIP}pytest)",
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
