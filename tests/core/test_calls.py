import json

import pytest

from enforcer.core.calls import calls_in, edited
from enforcer.runners.suites.known import runner_of

SCRIPTS = {
    "test": "tsc && jest --ci",
    "unit": "npx vitest",
    "late": "jest && echo done",
    "pree2e": "build",
    "e2e": "cypress",
    "poste2e": "clean",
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


def started(command, scripts=None):
    """Each call as `folder: program arguments`."""
    calls = calls_in(command, read_text=lambda path: json.dumps({"scripts": (scripts or {}).get(str(path))}))
    return [f"{call.folder}: {' '.join((call.program, *call.arguments))}" for call in calls]


@pytest.mark.parametrize(
    "launcher",
    [
        *("timeout -k 5 60", "timeout -s KILL 1m", "timeout --signal=KILL $LIMIT", "nice -n 5", "nice -5"),
        *("env -u X A=1", "sudo -u ci -E", "xargs -n 1 -I {}", "stdbuf -o L -eL", "xvfb-run -a -s '-ac x'"),
        *("dotenv -e f --", "dotenv -f f run", "cross-env A=1", "uv run --extra dev", "uv tool run"),
        *("pdm run", "pipenv run", "hatch -e ci run", "pixi run -e x", "conda run -n x", "direnv exec ."),
        *("mise exec --", "mise x python@3.12 --", "bundle exec", "npx -y", "pnpm exec", "pnpm dlx", "yarn"),
        *("pnpm --filter web exec", "bun x", "npm exec --", "coverage run -p -m", "python3.12 -X dev -um"),
        *("python -m coverage run --source app -m", "flock -w 5 /tmp/lock", "time -p", "! command"),
    ],
)
def test_a_launcher_is_seen_through(launcher):
    assert started(f"{launcher} pytest -q a.py") == [".: pytest -q a.py"]


@pytest.mark.parametrize(
    ("command", "calls"),
    [
        ('cd "my api" && pytest', ["my api: pytest"]),
        ("env -C api pytest; go test", ["api: pytest", ".: go test"]),
        ("uv --directory api run pytest", ["api: pytest"]),
        ("poetry -C ./api/ run pytest", ["api: pytest"]),
        ("pushd a; cd b; x; popd; y", ["a/b: x", ".: y"]),
        ("cd a && x && cd - && y", ["a: x", ".: y"]),
        ("(cd a; (cd b; x); y); z", ["a/b: x", "a: y", ".: z"]),
        ("echo $(cd a; x) && y", ["a: x", ".: echo $(cd a; x)", ".: y"]),
        ("cd a; bash -lc 'cd b; x'; y", ["a: bash -lc cd b; x", "a/b: x", "a: y"]),
        ("eval 'x 1'", [".: eval x 1", ".: x 1"]),
        ("pixi run 'x && y'", [".: pixi run x && y", ".: x", ".: y"]),
        ("uvx pytest==8.0", [".: pytest"]),
        ("python -mpytest -q", [".: pytest -q"]),
        ("command -v pytest", [".: command -v pytest"]),
        ("yarn add jest", [".: yarn add jest"]),
        ("npm test --prefix web -- a.js", ["web: tsc", "web: jest --ci a.js"]),
        ("cd web && pnpm test a.js", ["web: tsc", "web: jest --ci a.js"]),
        ("cd web && bun test", ["web: bun test"]),
        ("npm test", [".: npm test"]),
        ("cd web; npm run e2e", ["web: build", "web: cypress", "web: clean"]),
        ("hatch run +py=3.12 test:pytest", [".: pytest"]),
        ("cat <<END | sh\nx\nEND", [".: cat", ".: sh", ".: x"]),
    ],
)
def test_every_program_is_found_in_its_folder(command, calls):
    assert started(command, {"web/package.json": SCRIPTS}) == calls


@pytest.mark.parametrize(
    ("command", "script", "module"),
    [
        ("python -u tests/login.py x", "tests/login.py", None),
        ("python -W error -Wignore t.py", "t.py", None),
        ("node --import tsx x.ts", "x.ts", None),
        ("bash -euo pipefail t.sh", "t.sh", None),
        ("timeout 5 ./check.sh", "./check.sh", None),
        ("npx tsx a.ts", "a.ts", None),
        ("bundle exec ruby -Ilib -I test t.rb", "t.rb", None),
        ("uv run check.py", "check.py", None),
        ("coverage run 'my check.py'", "my check.py", None),
        ("deno run -A a.ts", "a.ts", None),
        ("bun a.ts", "a.ts", None),
        ("bun run a.ts", "a.ts", None),
        ("python -m unittest tests.test_a", None, "unittest"),
        ("uv run -m tests.Login", None, "tests.Login"),
        ("python -uc 'import a' b.py", None, None),
        ("node --test a.js", None, None),
        (".venv/bin/pytest a.py", None, None),
        ("go test ./a", None, None),
    ],
)
def test_the_file_or_module_that_is_run(command, script, module):
    (call,) = calls_in(command)
    assert (call.script, call.module) == (script, module)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_package_json_is_read_in_any_encoding(tmp_path, encoding):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": SCRIPTS}), encoding)
    assert [call.program for call in calls_in("npm test", tmp_path)] == ["tsc", "jest"]


@pytest.mark.parametrize("content", [b"\xff\x00", b"[]", b'{"scripts": []}', b'{"scripts": {"test": 1}}'])
def test_a_broken_package_json_holds_no_script(tmp_path, content):
    (tmp_path / "package.json").write_bytes(content)
    assert [call.program for call in calls_in("npm test", tmp_path)] == ["npm"]
