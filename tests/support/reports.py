"""Reports made by hand, for what a real check would be slow or unable to produce, and schema checks."""

import json

from jsonschema import Draft202012Validator

from enforcer.check.report import AmendmentReport, ContractReport, Report, RequestReport, Revision
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.core.documents.encoding import decode
from enforcer.core.findings import Change, Finding
from enforcer.evidence.levels import Proof, ShownTest
from tests.support.places import ROOT

HOSTILE = (
    "<img src=x onerror=alert(1)></script>\x1b[2J\r\n::error::forged ##[error]x \u202e\udcff [a](b) {0} `q`"
)


def schema_errors(name, data):
    schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
    return [error.message[:200] for error in Draft202012Validator(schema).iter_errors(data)]


def criterion(position, claim=None, state="open", notes=(), name=None):
    terms = Terms(
        name or f"f-{position}", (("description", claim or f"Feature {position} works"),), ("Try it",)
    )
    return Criterion(position, position + 1, (position,), terms, state, notes)


def contract_report(criteria, proofs=None, path="feature_list.json", **fields):
    contract = Contract(path, "feature-list", decode(b"[]"), tuple(criteria))
    return ContractReport(contract, proofs or {}, **fields)


def finding(number=1, rule="criterion-deleted", **fields):
    usual = {"path": "feature_list.json", "message": "It is gone.", "fix": "Restore it.", "line": number}
    return Finding(rule, **(usual | {"criterion": f"f-{number}"} | fields))


def hostile_report(audit=False):
    """Every place that can hold users' text holds the worst of it."""
    text, commit = HOSTILE, "a" * 40
    tests = (ShownTest(text, text, 1, text),)
    proof = Proof(
        "recorded",
        True,
        new=True,
        artifacts=(text,),
        check=text,
        agent_chosen=True,
        tests=tests,
        remark=text,
    )
    edit = Change(text, "test", text, "a\n::error::kept\n", f"a\n::error::kept\n{text}")
    found = Finding("criterion-edited", "::" + text, text, text, 1, 2, text, before="a", after=text, log=text)
    return Report(
        contracts=(contract_report([criterion(1, text, "pass", (text,), text)], {1: proof}, "::" + text),),
        findings=(found, Finding(**(vars(found) | {"commit": commit, "changes": (edit,)}))) * 6,
        amendments=(AmendmentReport(text, text, "review", text, text, (Change(*[text] * 5), edit), commit),),
        requests=(RequestReport(*[text] * 5),),
        notices=(text,),
        history=(Revision(commit, 10**15, text, text, "::" + text, 1, 1),) if audit else None,
    )
