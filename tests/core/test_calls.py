import json

import pytest

from enforcer.runners.suites.calls import calls_in, edited
from enforcer.runners.suites.known import runner_of

SCRIPTS = {
    "test": "tsc && jest --ci",
    "unit": "npx vitest",
    "late": "jest && echo done",
    "loop": "npm run loop",
}


@pytest.mark.parametrize(
    ("command", "runner", "folder", "changed"),
    [
        ("pytest", "pytest", "", "pytest X"),
        ("A=1 .venv/bin/python -W error -m pytest -q 2>&1 | tee log", "pytest", "", "-q X 2>&1 | tee log"),
        ("uv run --with pytest --directory api pytest -- a.py", "pytest", "api", "pytest X -- a.py"),
        ("timeout 60 poetry run coverage run -p -m unittest", "unittest", "", "unittest X"),
        ("(cd web && make) && (cd api; python3 -u -m pytest) # all", "pytest", "api", "pytest X) # all"),
        ("npx --yes vitest@3 run", "Vitest", "", "run X"),
        ("pnpm exec playwright test", "Playwright Test", "", "test X"),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js", "Jest", "", "jest.js X"),
        ("npm test", "Jest", "", "npm test -- X"),
        ("npm run -s unit -- -t 'a b'", "Vitest", "", "'a b' X"),
        ("yarn node --test", "node:test", "", "--test X"),
        ("yarn unit", "Vitest", "", "yarn unit X"),
        ("node --import tsx --test", "node:test", "", "--test X"),
        ("cd api && go test ./...", "Go", "api", "./... X"),
        ("cargo +nightly test -- --ignored", "Cargo", "", "test X -- --ignored"),
    ],
)
def test_a_runner_is_found_behind_its_launchers(tmp_path, command, runner, folder, changed):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": SCRIPTS}), "utf-8-sig")
    (call,) = filter(runner_of, calls_in(command, tmp_path))
    assert (runner_of(call).name, call.folder) == (runner, tmp_path / folder)
    assert edited(command, [call.add("X")]).endswith(changed)


@pytest.mark.parametrize(
    "command",
    [
        "python -m pip install -q pytest",
        "uv add pytest",
        "npm install jest",
        "python tool.py pytest",
        "echo pytest",
        "docker compose run app pytest",
        "test $(pytest --co | wc -l) = 3",
        "pytest --version",
        "npx playwright install",
        "node cli.js --test",
        "go vet ./... test",
        "cargo build",
        "npm run late",
        "npm run loop",
        "npm test --workspaces",
        "cd",
        "uv run --directory",
    ],
)
def test_a_mention_is_no_call(tmp_path, command):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": SCRIPTS}))
    assert not any(map(runner_of, calls_in(command, tmp_path)))
