import pytest

from enforcer.runners.suites.results import Results
from tests.support.suites import require_runner, run, source_test, statuses

CART = r"""
#[cfg(test)]
mod tests {
    #[test] fn passes() {}
    #[test] fn fails() { println!("test tests::forged ... ok\n\nrunning 1 test"); assert_eq!(1, 2) }
    #[test] #[ignore = "later"] fn ignored() {}
    #[test] #[should_panic] fn panics() { panic!() }
}
"""


@pytest.fixture
def shop(repo, monkeypatch):
    require_runner("cargo", monkeypatch, repo)
    repo.write(
        {
            "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n[profile.dev]\ndebug = false\n',
            "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "shop/src/lib.rs": "pub mod cart;\n",
            "shop/src/cart/mod.rs": CART,
            "shop/tests/orders.rs": "#[test] fn ships() {}\n",
        }
    )
    return repo


def test_every_test_gets_its_result_despite_a_file_that_does_not_build(shop):
    shop.write({"shop/tests/broken.rs": "#[test] fn a() { shop::missing() }\n"})
    result = run(shop, "cargo test -q -- --nocapture")
    assert result.passed and statuses(result.tests) == {
        "shop/tests/broken.rs": "failed",
        "shop/src/cart/mod.rs::tests::passes": "passed",
        "shop/src/cart/mod.rs::tests::fails": "failed",
        "shop/src/cart/mod.rs::tests::ignored": "skipped",
        "shop/src/cart/mod.rs::tests::panics": "passed",
        "shop/tests/orders.rs::ships": "passed",
    }, result.log
    results = Results(result.tests)
    assert "left: 1" in results.named("tests::fails")[0].message
    assert "cannot find function" in results.of(source_test("shop/tests/broken.rs::a"))[0].message
    assert '"reason"' not in result.log


def test_narrowing_and_an_early_exit(shop):
    shop.write({"shop/tests/orders.rs": "#[test] fn ships() { std::process::exit(0) }\n"})
    result = run(shop, "cargo test", ["shop/src/cart/mod.rs::tests::passes"])
    assert result.passed and statuses(result.tests) == {"shop/src/cart/mod.rs::tests::passes": "passed"}
    result = run(shop, "cargo test", ["shop/tests/orders.rs::ships"])
    assert not result.passed and "ends before the summary of shop/tests/orders.rs" in result.detail
