"""The decomposition gate's figures in docs/gates.md are the ones that the labelled requests give."""

from pathlib import Path

import pytest
import yaml

from enforcer.rules.gates.verdicts import run_gates
from enforcer.rules.lint.request import split_request
from enforcer.traces.model import Step, Trace
from tests.support.places import ROOT

HERE = Path(__file__).parent


def fails(request, plan):
    subs = (Step("sub", f"s{number}", text) for number, text in enumerate(plan, 1))
    return run_gates(Trace((Step("goal", text=request), *subs)), "").verdicts[0].state == "fail"


@pytest.mark.parametrize(("group", "title"), [("tuning", "Used for tuning"), ("held_out", "Held out")])
def test_the_documented_figures(group, title):
    cases = yaml.safe_load((HERE / "requests.yaml").read_text())[group]
    hits = sum(fails(case["request"], case["faulty"]) for case in cases)
    alarms = sum(fails(case["request"], case["sound"]) for case in cases)
    counted = sum(len(split_request(case["request"])) == case["things"] for case in cases)
    row = f"| {title} | {len(cases)} | {hits} | {alarms} | {counted} |"
    print(row)
    assert row in (ROOT / "docs/gates.md").read_text(encoding="utf-8")
