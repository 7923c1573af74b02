"""Past a limit, the installed command refuses by name, within a cap on memory and CPU time."""

import json
import struct
import subprocess
import zipfile
import zlib

import pytest

from enforcer.core import limits
from tests.support.repo import PASSING_LOG, feature

pytestmark = pytest.mark.slow

resource = pytest.importorskip("resource", reason="needs POSIX resource limits")

LIST = "feature_list.json"
MEMORY_BYTES = 512 * limits.MEGABYTE
CPU_SECONDS = 20
DEEP = 200_000


def capped(repo, *arguments):
    """The exit code and all that was printed. The caps hold for git too."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    result = subprocess.run(
        ["enforcer", *arguments], cwd=repo.root, preexec_fn=cap, capture_output=True, text=True, timeout=600
    )
    assert "Enforcer crashed" not in result.stderr and "Traceback" not in result.stderr, result.stderr
    return result.returncode, result.stdout + result.stderr


def refusal(repo, *options):
    code, output = capped(repo, "check", "--format", "json", *options)
    assert code == 1, output
    (finding,) = (found for found in json.loads(output)["findings"] if found["severity"] == "error")
    return f"{finding['rule']}: {finding['message']}"


def sparse(repo, path, size):
    repo.write({path: PASSING_LOG})
    with (repo.root / path).open("r+b") as file:
        file.truncate(size)


@pytest.fixture
def flipped(repo):
    repo.commit({LIST: [feature("a")]})
    repo.write({LIST: [feature("a", passes=True)]})
    return repo


def test_an_honest_pass_fits_under_the_caps(flipped):
    flipped.write({"evidence/a.txt": PASSING_LOG})
    assert capped(flipped, "check")[0] == 0


@pytest.mark.parametrize("size", [limits.CONTRACT_BYTES + 1, 2 * MEMORY_BYTES])
def test_a_huge_contract(flipped, size):
    sparse(flipped, LIST, size)
    message = refusal(flipped)
    assert message.startswith("contract-unreadable") and "over the limit of 64 MB" in message


def test_a_huge_artifact(flipped):
    sparse(flipped, "evidence/a.txt", 2 * MEMORY_BYTES)
    assert refusal(flipped) == (
        "evidence-invalid: Marked as passing, but evidence/a.txt is over the limit of 256 MB."
    )


def test_a_huge_artifact_in_the_index(flipped):
    sparse(flipped, "evidence/a.txt", limits.ARTIFACT_BYTES + 1)
    flipped.git("-c", "core.looseCompression=1", "add", "--all")
    assert "evidence/a.txt is over the limit of 256 MB" in refusal(flipped, "--staged")


def entry_with(depth):
    return json.dumps([feature("a", design="?")]).replace('"?"', "[" * depth + '"x"' + "]" * depth)


@pytest.mark.parametrize(
    ("path", "depth"),
    [(path, depth) for path in (LIST, "feature_list.yaml") for depth in (limits.NESTING + 10, DEEP)],
)
def test_deep_nesting(repo, path, depth):
    repo.commit({path: entry_with(limits.NESTING - 2)})
    repo.write({path: entry_with(depth)})
    message = refusal(repo)
    assert message.startswith("contract-unreadable")
    # Newer builds of libyaml reach a limit of their own first.
    assert "nested more than 100 deep" in message or "maximum nesting depth" in message


def test_deep_nesting_in_the_configuration(repo):
    repo.commit({LIST: [feature("a")], "enforcer.toml": "version = " + "[" * DEEP})
    code, output = capped(repo, "check")
    assert code == 2 and "enforcer.toml is not valid TOML" in output


@pytest.mark.parametrize("level", ["[{0}, {0}, {0}]", "{{<<: {{a: {0}}}, b: {0}, c: {0}}}"])
def test_yaml_aliases_that_multiply(repo, level):
    entry = "- id: a\n  description: It works\n  passes: false\n"
    repo.commit({"features.yaml": entry})
    levels = "".join(f"  n{n}: &n{n} {level.format(f'*n{n - 1}')}\n" for n in range(1, 40))
    repo.write({"features.yaml": f"{entry}  n0: &n0 x\n{levels}"})
    message = refusal(repo)
    assert message.startswith("contract-unreadable") and "aliases expand past 64 MB" in message


def png_claiming(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(1000))) + chunk(b"IEND", b"")


@pytest.mark.parametrize("side", [10_001, 100_000])
def test_a_huge_picture(flipped, side):
    flipped.write({"evidence/a.png": png_claiming(side)})
    assert refusal(flipped) == (
        "evidence-invalid: Marked as passing, but evidence/a.png is a picture over the limit of 100,000,000 pixels."
    )


def test_a_browser_trace_that_unpacks_to_too_much(flipped):
    (flipped.root / "evidence").mkdir()
    with (
        zipfile.ZipFile(
            flipped.root / "evidence/a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("trace.trace", "w") as member,
    ):
        for _ in range(limits.ARTIFACT_BYTES // limits.MEGABYTE + 1):
            member.write(bytes(limits.MEGABYTE))
    assert "evidence/a.zip unpacks to over the limit of 256 MB" in refusal(flipped)


def test_a_test_report_whose_entities_multiply(flipped):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    report = f'<!DOCTYPE t [<!ENTITY e0 "x">{entities}]><testsuite><testcase name="&e11;"/></testsuite>'
    flipped.write({"evidence/a.xml": report})
    assert refusal(flipped).startswith("evidence-invalid")


def test_a_long_trace(repo):
    path = ".enforcer/traces/run.trace"
    repo.commit()
    repo.write({path: "GOAL Send it\nSUB s1: Send it\n" + "ACT s1: try\n" * 10 * limits.TRACE_LINES})
    code, output = capped(repo, "gate", path)
    assert code == 2 and "over the limit of 100,000 lines" in output
    assert "over the limit of 100,000 lines" in refusal(repo)


def test_a_huge_trace(repo):
    sparse(repo, "run.trace", 2 * MEMORY_BYTES)
    code, output = capped(repo, "gate", "run.trace")
    assert code == 2 and "over the limit of 64 MB" in output


def test_a_long_transcript(repo):
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "make"}}
    record = json.dumps({"type": "assistant", "message": {"content": [call] * 1000}})
    repo.write({"run.jsonl": f"{record}\n" * (limits.TRACE_LINES // 1000 + 1)})
    code, output = capped(repo, "gate", "run.jsonl")
    assert code == 2 and "over the limit of 100,000 steps" in output
