import pytest

from enforcer.runners.suites.results import Results
from tests.support.suites import require_runner, run, source_test, statuses

pytestmark = pytest.mark.slow

CART = """package cart
import "testing"
func TestPasses(t *testing.T) {}
func TestSkipped(t *testing.T) { t.Skip("later") }
func TestCases(t *testing.T) {
    t.Run("one item", func(t *testing.T) {})
    t.Run("none", func(t *testing.T) { t.Error("wrong total") })
}
func TestPanics(t *testing.T) { var m map[int]int; m[0] = 1 }
"""


@pytest.fixture
def shop(repo, monkeypatch):
    require_runner("go", monkeypatch)
    repo.write(
        {
            "api/go.mod": "module example.com/shop\ngo 1.21\n",
            "api/cart/cart_test.go": CART,
            "api/cart/later_test.go": 'package cart\nimport "testing"\nfunc TestAfter(t *testing.T) {}\n',
            "api/root_test.go": 'package shop\nimport "testing"\nfunc TestA(t *testing.T) { missing() }\n',
        }
    )
    return repo


def test_every_test_gets_its_result_despite_a_panic_and_a_broken_package(shop):
    result = run(shop, "cd api && go test -vet=off ./...")
    assert result.passed and statuses(result.tests) == {
        "api/*_test.go": "failed",
        "api/cart/cart_test.go::TestPasses": "passed",
        "api/cart/cart_test.go::TestSkipped": "skipped",
        "api/cart/cart_test.go::TestCases": "failed",
        "api/cart/cart_test.go::TestCases::one_item": "passed",
        "api/cart/cart_test.go::TestCases::none": "failed",
        "api/cart/cart_test.go::TestPanics": "failed",
        "api/cart/later_test.go::TestAfter": "passed",
    }, result.log
    results = Results(result.tests)
    assert "undefined: missing" in results.of(source_test("api/root_test.go::TestA"))[0].message
    assert results.of(source_test("api/cart/cart_test.go::TestAbsent")) == []
    assert len(results.named("TestCases/one item")) == 1
    assert "--- FAIL: TestCases" in result.log and '"Action"' not in result.log


def test_only_the_wanted_tests_run(shop):
    result = run(shop, "cd api && go test -vet=off ./...", ["api/cart/cart_test.go::TestPasses"])
    assert statuses(result.tests) == {"api/cart/cart_test.go::TestPasses": "passed"}
