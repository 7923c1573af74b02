"""The decomposition gate's figures in benchmarks/README.md are the ones that the labelled requests give."""

from pathlib import Path

import yaml

from enforcer.rules.gates.verdicts import run_gates
from enforcer.rules.lint.request import split_request
from enforcer.traces.model import Step, Trace
from tests.support.places import ROOT

HERE = Path(__file__).parent


def fails(request, plan):
    subs = (Step("sub", f"s{number}", text) for number, text in enumerate(plan, 1))
    return run_gates(Trace((Step("goal", text=request), *subs)), "").verdicts[0].state == "fail"


def figures(group):
    """Requests, faulty plans caught, sound plans refused, and requests split into the right number of parts."""
    cases = yaml.safe_load((HERE / "requests.yaml").read_text())[group]
    hits = sum(fails(case["request"], case["faulty"]) for case in cases)
    alarms = sum(fails(case["request"], case["sound"]) for case in cases)
    counted = sum(len(split_request(case["request"])) == case["things"] for case in cases)
    return len(cases), hits, alarms, counted


def test_the_requests_that_it_was_tuned_on():
    assert figures("tuning") == (40, 39, 3, 37)


def test_the_documented_figures():
    count, hits, alarms, counted = figures("held_out")
    page = " ".join((ROOT / "benchmarks/README.md").read_text(encoding="utf-8").split())
    result = f"caught {hits} faulty plans and refused {alarms} sound ones"
    print(result)
    assert f"On {count} model-labelled requests" in page and result in page
    assert counted == 31
