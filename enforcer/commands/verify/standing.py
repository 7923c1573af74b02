"""Whether the receipt on disk already says what a new run found."""

from collections.abc import Mapping
from typing import Any

from enforcer.commands.verify.choosing import Checks, saved_receipt
from enforcer.contracts.identity import has_fingerprint
from enforcer.evidence.plans import TestPlan
from enforcer.evidence.receipts import Receipt


def standing_receipt(checks: Checks, plan: TestPlan, facts: Mapping[str, Any]) -> Receipt | None:
    """A failure stands only for the suite, where a list that is half done has a hundred of them."""
    contract, criterion, index = plan.contract, plan.criterion, checks.planner.index
    passed = facts["result"] == "pass"
    if criterion.passing != passed or not (passed or plan.check.uses_suite):
        return None
    receipt = saved_receipt(checks.repository, contract, criterion)
    if receipt is None or not has_fingerprint(contract, criterion, receipt.fingerprint):
        return None
    wanted = {**facts, "contract": contract.key}
    # Formatting a test file changes its hash, and nothing that was proven.
    tests = [[(test.id, test.digest) for test in each] for each in (receipt.tests, wanted.pop("tests"))]
    files = receipt.artifacts | receipt.logs
    is_whole = bool(files) and all(index.hash(path) == recorded for path, recorded in files.items())
    is_same = tests[0] == tests[1] and all(getattr(receipt, name) == value for name, value in wanted.items())
    return receipt if is_same and is_whole else None
