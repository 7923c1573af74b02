import pytest

from enforcer.core import processes
from enforcer.core.calls import calls_in, edited
from enforcer.core.windows import for_cmd, with_local_paths


@pytest.mark.parametrize(
    ("script", "on_windows", "elsewhere"),
    [
        (
            "python3 -m venv .venv && (cd api && ../.venv/bin/pip install -e '.[dev]')",
            "python -m venv .venv && (cd api && ../.venv/Scripts/pip install -e '.[dev]')",
            None,
        ),
        (r".venv\Scripts\pytest.exe -q", ".venv/Scripts/pytest -q", ".venv/bin/pytest -q"),
        ("'my api/venv/bin/python3' a.py", "'my api/venv/Scripts/python' a.py", None),
        (r".\mvnw test", "./mvnw test", "./mvnw test"),
        ("environments/Scripts/up env/Scripts/up.sh", "environments/Scripts/up env/Scripts/up.sh", None),
        (r"pytest tests\unit", "pytest tests/unit", None),
        (r"grep 'a\b' src/bin/main.rs python3", r"grep 'a\b' src/bin/main.rs python3", None),
    ],
)
def test_one_command_names_the_programs_of_each_system(script, on_windows, elsewhere):
    assert with_local_paths(script, on_windows=True) == on_windows
    assert with_local_paths(script, on_windows=False) == (elsewhere or script)


def test_a_command_that_was_written_on_windows_runs_here(tmp_path):
    (program := tmp_path / ".venv/bin/greet").parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\necho hello\n")
    program.chmod(0o755)
    assert processes.run(r".venv\Scripts\greet.exe", cwd=tmp_path).output == "hello\n"


@pytest.mark.parametrize(
    ("script", "program"),
    [
        (r".venv\Scripts\pytest.exe -q", "pytest"),
        (r".\.venv\Scripts\python.exe -m pytest", "pytest"),
        (r"cd web && node_modules\.bin\vitest.cmd run", "vitest"),
        (r"C:\Python312\python.exe -m pytest", "pytest"),
        (r"g\it.exe commit", "git"),
    ],
)
def test_a_program_is_known_by_its_windows_path(script, program):
    assert [call.program for call in calls_in(script)] == [program]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("pip install -e '.[dev]' 'pip>=25'", 'pip install -e ".[dev]" "pip>=25"'),
        ("./mvnw test > /dev/null; echo 2", r".\mvnw test > NUL& echo 2"),
        ("(cd ./web && npm ci) && pytest", r"(pushd . && cd .\web && npm ci && popd) && pytest"),
        ("A=\"$PWD/x\" curl $URL/a '$5'", 'set "A=%CD%/x" && curl %URL%/a "$5"'),
        ("dir 'a b\\'", 'dir "a b\\\\"'),
        ("""jest -t 'says "a|b"'""", 'jest -t "says ""a|b"""'),
    ],
)
def test_without_gits_shell_a_command_is_respelled_for_cmd(script, expected):
    assert for_cmd(script) == expected


def test_the_bar_in_a_filter_is_no_pipe():
    (call,) = calls_in("npx jest")
    script = edited("npx jest", [call.add("--testNamePattern=(?:a|b)$")])
    assert script == "npx jest '--testNamePattern=(?:a|b)$'"
    assert for_cmd(script) == 'npx jest "--testNamePattern=(?:a|b)$"'
