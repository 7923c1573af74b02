"""The direct way into our dataclasses must never accept what pydantic refuses, or build anything else."""

import json
import subprocess
import sys
import tomllib
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from enforcer.amendments.format import Amendment, Request
from enforcer.core.config import Config
from enforcer.core.documents.stored import build_exactly
from enforcer.evidence.receipts import Receipt
from tests.support.shop import SHOP, prove, start

NOW = "2026-01-02T03:04:05Z"
TEST = {"id": "t.py::test_a", "file": "f", "digest": "d", "marks": "a b", "obstacles": ["is skipped"]}
CHANGE = {"contract": "c", "aspect": "wording", "subject": "a", "before": None, "after": "x"}
SAMPLES = {
    Receipt: {
        "version": 2,
        "contract": "c",
        "criterion": "a",
        "fingerprint": "f",
        "source": "suite",
        "result": "pass",
    }
    | {
        "recorded_at": NOW,
        "seconds": 1,
        "verification": {"suite": True},
        "tests": [TEST],
        "logs": {"p": "h"},
    },
    Amendment: {"reason": "r", "author": "a", "created_at": NOW, "confirmed": True, "changes": [CHANGE]},
    Request: {"version": 2, "reason": "r", "created_at": NOW, "step": None, "drop": False},
    Config: tomllib.loads(
        'version = 1\n[rules]\nx = "off"\n[verify]\nsuite = ["a", {run = "b"}]\ntimeout = 5\n'
        '[verify.server]\nrun = "s"\nurl = "http://x"\n[contracts]\ninclude = ["p"]\n'
    ),
}
ADAPTERS = {shape: TypeAdapter(shape) for shape in SAMPLES}
ODD = [
    None,
    True,
    0,
    1,
    -1,
    1.0,
    3,
    "",
    " ",
    "x",
    "1",
    "pass",
    NOW[:-1],
    "2026-13-01T00:00:00Z",
    [],
    ["x"],
    [1],
    {},
    {"x": "y"},
]


def places(data, path=()):
    children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, value in children:
        yield (*path, key)
        yield from places(value, (*path, key))


@pytest.mark.parametrize("shape", SAMPLES, ids=lambda shape: shape.__name__)
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_it_agrees_with_pydantic(shape, data):
    sample = json.loads(json.dumps(SAMPLES[shape]))
    assert build_exactly(shape, sample) is not None
    *parents, key = data.draw(st.sampled_from(list(places(sample))))
    holder = sample
    for parent in parents:
        holder = holder[parent]
    action = data.draw(st.sampled_from(["set", "set", "drop", "rename"]))
    if action == "set":
        holder[key] = data.draw(st.sampled_from(ODD))
    elif action == "drop" or isinstance(holder, list):
        del holder[key]
    else:
        holder["unknown"] = holder.pop(key)
    if (built := build_exactly(shape, sample)) is not None:
        assert asdict(built) == asdict(ADAPTERS[shape].validate_json(json.dumps(sample)))


def test_a_commit_with_a_policy_and_receipts_does_not_load_pydantic(repo):
    start(repo)
    prove(repo)
    repo.stage({"shop.py": SHOP + "# tidy\n"})
    code = "import sys; from enforcer.check import check\n"
    code += "print(check(staged=True).contracts[0].proven, 'pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=repo.root, text=True).split() == [
        "2",
        "False",
    ]
