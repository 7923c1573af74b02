"""A small project with a real pytest suite, whose tests name its criteria."""

from tests.support.repo import feature
from tests.support.verifying import LIST, invoke

SUITE = 'suite = "python -m pytest -p no:cacheprovider --junitxml={report}"'
TESTS = "tests/test_shop.py"
SHOP = "def total(prices):\n    return sum(prices)\n\n\ndef coupon(price):\n    return price - price // 10\n"
TOTAL = "\n\ndef test_cart_1_total():\n    assert shop.total([2, 3]) == 5\n"
COUPON = "\n\ndef test_cart_2_coupon():\n    assert shop.coupon(100) == 90\n"


def module(*tests):
    return "import shop\n" + "".join(tests)


def entries(**fields):
    """`fields` are those of cart-1."""
    return [feature("cart-1", **fields), feature("cart-2")]


def start(repo, files=(), evidence="", verify=SUITE):
    """The list and an empty shop on main, and a branch to work on."""
    config = f"[evidence]\n{evidence}\n[verify]\n{verify}\n"
    usual = {"shop.py": "", "conftest.py": "", ".gitignore": "__pycache__\n.pytest_cache\n"}
    repo.commit({LIST: entries(), "enforcer.toml": config, **usual, **dict(files)})
    repo.branch()


def prove(repo, *arguments):
    """Both features, built, verified and committed."""
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, COUPON)})
    result = invoke(repo, "verify", *(arguments or ["--suite"]))
    assert result.exit_code == 0, result.output
    repo.commit()


def merge(repo):
    repo.git("branch", "-f", "main")


def found(report):
    return sorted((finding.rule, finding.severity, finding.criterion) for finding in report.findings)


def levels(report):
    return [proof.level for proof in report.contracts[0].proofs.values()]
