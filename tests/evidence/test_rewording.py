"""An entry with no id keeps its test and its check when a person rewords it."""

import pytest

from enforcer.contracts.discovery import ContractReader
from enforcer.core.config import Config
from enforcer.evidence.names import tag
from tests.support import shop
from tests.support.people import at_a_terminal
from tests.support.verifying import LIST, invoke

CLAIMS = ["The total is teh sum of the prices", "A coupon takes a tenth off"]
BROKEN = shop.SHOP.replace("sum(prices)", "0")
SHAPES = {
    LIST: lambda claims: [
        {"description": each, "steps": ["Open: the cart"], "passes": False} for each in claims
    ],
    "TODO.md": lambda claims: "".join(f"- [ ] {each}\n" for each in claims),
}


def start(repo, path, is_named=True):
    repo.write({path: SHAPES[path](CLAIMS)})
    policy = f'[contracts]\nchecklists = ["/TODO.md"]\n[verify]\n{shop.SUITE}\n'
    repo.commit({"enforcer.toml": policy, "shop.py": "", "conftest.py": "", ".gitignore": "__pycache__\n"})
    contract = ContractReader(Config()).read(
        path, repo.read(path).encode(), None if path == LIST else "checklist"
    )
    first, second = (tag(contract, entry) for entry in contract.criteria)
    tests = shop.TOTAL.replace("cart_1", first if is_named else "the"), shop.COUPON.replace("cart_2", second)
    repo.write({"shop.py": shop.SHOP, shop.TESTS: shop.module(*tests)})
    if not is_named:
        assert (
            invoke(repo, "verify", "#1", "--", f"python -m pytest {shop.TESTS}::test_the_total").exit_code
            == 0
        )
    assert invoke(repo, "verify", "--suite").exit_code == 0
    repo.commit()


def reword(repo, path, old, new, *options):
    repo.write({path: repo.read(path).replace(old, new)})
    result = at_a_terminal(repo, "amend", "--reason", "A typo", *options)
    assert "Recorded" in result.stdout, result.stdout + result.stderr
    repo.commit()


@pytest.mark.parametrize(("path", "is_named"), [(LIST, True), (LIST, False), ("TODO.md", True)])
def test_its_check_still_proves_it_and_still_fails_it(repo, path, is_named):
    start(repo, path, is_named)
    reword(repo, path, "teh", "the")
    reword(repo, path, "the prices", "all prices")
    assert invoke(repo, "verify", "#1").exit_code == 0
    repo.commit()
    assert invoke(repo, "done", "--rerun").exit_code == 0
    repo.commit({"shop.py": BROKEN})
    assert invoke(repo, "done", "--rerun").exit_code == 1


def test_attesting_the_new_wording_does_not_hide_a_later_failure(repo):
    start(repo, LIST)
    reword(repo, LIST, "teh", "the")
    reword(repo, LIST, "teh", "the", "--attest", "#1")
    assert invoke(repo, "done").exit_code == 0
    repo.commit({"shop.py": BROKEN})
    assert "verification-failed" in invoke(repo, "done").output


def test_a_log_for_the_new_wording_does_not_hide_its_failing_test(repo):
    start(repo, LIST)
    reword(repo, LIST, "teh", "the")
    repo.write({"log.txt": "=== 1 passed in 0.3s ===\n"})
    assert invoke(repo, "attach", "#1", "log.txt").exit_code == 0
    repo.commit()
    assert invoke(repo, "done", "--rerun").exit_code == 0
    repo.commit({"shop.py": BROKEN})
    done = invoke(repo, "done", "--rerun")
    assert done.exit_code == 1 and "verification-failed" in done.output


def test_a_new_entry_does_not_get_the_test_of_one_that_was_deleted(repo):
    start(repo, "TODO.md")
    reword(repo, "TODO.md", f"- [x] {CLAIMS[0]}\n", "")
    repo.commit({"TODO.md": repo.read("TODO.md") + "- [ ] Invoices export as PDF\n"})
    assert "No test names #2" in invoke(repo, "verify", "--suite").output
