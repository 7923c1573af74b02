"""Starting `offline.py`, and reading what the model was sent."""

import json
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from tests.support.places import ROOT
from tests.support.tools import require_namespace


class Session(NamedTuple):
    code: int
    output: str
    # The text of each request, less what the one before it held. So `sent[n + 1]` answers reply `n`.
    sent: list[str]


def run_offline(job):
    command = [*require_namespace("n"), sys.executable, "-m", "tests.support.real_agents.offline"]
    result = subprocess.run(command, input=json.dumps(job), cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout)
    texts = [Counter(), *(Counter(_texts(request)) for request in found["requests"])]
    return Session(
        found["code"], found["output"], ["\n".join(now - before) for before, now in pairwise(texts)]
    )


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
