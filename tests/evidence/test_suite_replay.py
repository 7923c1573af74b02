"""Replay with a real pytest suite: the levels, and what it exposes."""

import pytest

from tests.support.repo import feature, rules
from tests.support.shop import (
    COUPON,
    SHOP,
    SUITE,
    TESTS,
    TOTAL,
    entries,
    found,
    levels,
    merge,
    module,
    prove,
    start,
)
from tests.support.suites import require_runner
from tests.support.verifying import LIST, invoke

pytestmark = pytest.mark.slow

FAKES = {
    "imports": "from shop import total",
    "has": "assert hasattr(shop, 'total')",
    "searches": "assert 'sum(prices)' in open('shop.py').read()",
    "calls": "shop.total([1])",
    "something": "assert shop.total([1]) is not None",
}


def test_hollow_tests_show_and_a_whole_list_costs_four_runs(repo, tmp_path):
    hook = f"def pytest_sessionstart():\n    open({str(tmp_path / 'runs')!r}, 'a').write('x')\n"
    start(repo, {LIST: [*entries(), *map(feature, ("nothing", *FAKES))], "conftest.py": hook})
    fakes = (
        f"\n\ndef test_{name}():\n    {body}\n" for name, body in {"nothing": "assert shop", **FAKES}.items()
    )
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, COUPON, *fakes)})
    invoke(repo, "verify", "--suite")
    report = repo.check(replay="new")
    assert levels(report) == ["sensitive"] * 2 + ["none"] + ["discriminating"] * 5
    assert found(report) == [
        *(("verification-shallow", "error", name) for name in sorted(FAKES)),
        ("verification-vacuous", "error", "nothing"),
    ]
    assert (tmp_path / "runs").read_text() == "x" * 5


def test_where_sensitive_is_demanded_a_shallow_test_is_one_error(repo):
    start(repo, evidence='level = "sensitive"')
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, "\n\ndef test_cart_2():\n    assert shop.coupon\n")})
    invoke(repo, "verify", "--suite")
    report = repo.check(replay="new")
    assert (found(report), report.contracts[0].proven) == ([("verification-shallow", "error", "cart-2")], 1)


def test_what_set_up_builds_is_built_again_from_the_emptied_work(repo):
    start(
        repo,
        {".gitignore": "shop.py\n__pycache__\n", "source.py": ""},
        verify=f'{SUITE}\nsetup = "cp source.py shop.py"',
    )
    repo.write({"source.py": SHOP})
    prove(repo)
    assert levels(repo.check(replay="new")) == ["sensitive"] * 2


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"shop.py": SHOP.replace("// 10", "// 5")}, "test_cart_2_coupon failed"),
        ({"shop.py": SHOP.replace("return price -", "__import__('pytest').xfail('no'); return")}, "skipped"),
        ({"conftest.py": "def pytest_collection_modifyitems(items):\n    del items[1:]\n"}, "did not run"),
    ],
)
def test_old_passes_stay_true(repo, change, said):
    start(repo)
    prove(repo)
    merge(repo)
    repo.commit(change)
    report = repo.check(replay="new")
    assert found(report) == [("verification-failed", "error", "cart-2")]
    assert said in report.findings[0].message and report.findings[0].log


def test_an_owners_test_that_the_source_makes_xfail_is_no_pass(repo):
    always = "\n\ndef test_never_here():\n    __import__('pytest').skip()\n"
    start(repo, {LIST: entries(verify=f"pytest {TESTS}"), TESTS: module(TOTAL, COUPON, always)}, verify="")
    repo.write({"shop.py": SHOP.replace("return price -", "__import__('pytest').xfail('no'); return")})
    invoke(repo, "verify", "cart-1")
    assert rules(repo.check(replay="new")) == ["verification-failed"]
    repo.write({"shop.py": SHOP})
    assert levels(repo.check(replay="new")) == ["sensitive"]


def test_an_edited_test_of_the_owners_must_pass_as_it_was_locked_too(repo):
    start(repo, {TESTS: module(TOTAL, COUPON)})
    prove(repo)
    merge(repo)
    repo.write({TESTS: module(TOTAL, COUPON.replace("    assert", "    shop.open_up()\n    assert"))})
    opening = "\n\ndef open_up():\n    globals()['coupon'] = lambda price: 90\n"
    repo.write({"shop.py": SHOP + opening})
    assert found(repo.check(replay="new")) == [("verification-edited", "warning", "cart-2")]
    repo.write({"shop.py": SHOP.replace("// 10", "// 5") + opening})
    assert rules(repo.check(replay="new")) == ["verification-failed"]


def test_shards_share_out_the_tests(repo, tmp_path):
    hook = f"def pytest_runtest_call(item):\n    open({str(tmp_path / 'seen')!r}, 'a').write(item.name)\n"
    start(repo, {"conftest.py": hook})
    prove(repo)
    merge(repo)
    (tmp_path / "seen").unlink()
    assert levels(repo.check(replay="new", shard=(2, 2))) == ["recorded", "replayed"]
    assert (tmp_path / "seen").read_text() == "test_cart_2_coupon"


def test_a_check_that_cannot_start_is_one_finding_and_the_rest_still_run(repo):
    start(
        repo,
        {
            LIST: [
                *entries(),
                feature("own", verify="python -c 'import shop; print(shop.coupon(100))' | grep 90"),
            ],
            ".gitignore": "run.sh\n__pycache__\n",
        },
        verify='suite = "sh run.sh --junitxml={report}"',
    )
    repo.write({"run.sh": 'python -m pytest -p no:cacheprovider "$@"'})
    prove(repo, "--all")
    (repo.root / "run.sh").unlink()
    report = repo.check(replay="new")
    assert rules(report) == ["verification-failed"] and "also stops cart-2" in report.findings[0].message
    assert levels(report)[2] == "sensitive"


def test_a_large_file_that_cannot_be_fetched_does_not_fail_replay(repo):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 9\n"
    start(
        repo,
        {
            LIST: entries(verify="grep -q coupon shop.py"),
            "big.bin": pointer,
            ".gitattributes": "*.bin filter=lfs\n",
        },
    )
    prove(repo, "cart-1")
    for setting, value in (("smudge", "false"), ("clean", "cat"), ("required", "true")):
        repo.git("config", f"filter.lfs.{setting}", value)
    assert levels(repo.check(replay="new")) == ["discriminating"]


def test_a_command_is_no_way_around_the_test_that_names_a_criterion(repo):
    start(repo, {TESTS: module(TOTAL, COUPON)})
    repo.write({"shop.py": SHOP.replace("// 10", "// 5")})
    invoke(repo, "verify", "cart-2", "--", "grep -q coupon shop.py")
    assert found(repo.check(replay="new")) == [("verification-failed", "error", "cart-2")]
    assert invoke(repo, "verify", "--suite").exit_code == 1


def test_a_test_that_the_base_skips_too_is_no_failure_and_no_proof(repo, monkeypatch):
    skip = "    if 'NO_DB' in os.environ and '2' in item.name:\n        pytest.skip()\n"
    start(repo, {"conftest.py": f"import os, pytest\ndef pytest_runtest_setup(item):\n{skip}"})
    prove(repo)
    merge(repo)
    repo.commit(
        {TESTS: module(TOTAL, COUPON, "\n\ndef test_cart_1_later():\n    __import__('pytest').skip()\n")}
    )
    monkeypatch.setenv("NO_DB", "1")
    report = repo.check(replay="new")
    assert (found(report), levels(report)) == ([], ["replayed", "recorded"])
    assert "cart-2 could not be replayed" in report.notices[0]
    repo.write({TESTS: module(TOTAL, COUPON + "    assert shop.coupon(0) == 0\n")})
    repo.git("reset", "-q", "main")
    assert found(repo.check(replay="new")) == [("verification-edited", "warning", "cart-2")]


def test_a_test_that_asserts_nothing_is_shallow_even_where_the_work_mends_a_crash(repo):
    start(repo, {"shop.py": "def total(prices):\n    return prices[0]\n"})
    repo.write({"shop.py": SHOP, TESTS: module("\n\ndef test_cart_1():\n    shop.total([])\n")})
    invoke(repo, "verify", "--suite")
    [finding] = repo.check(replay="new").findings
    assert finding.rule == "verification-shallow" and "asserts nothing" in finding.message


def test_a_suite_that_is_made_to_run_nothing_fails_its_old_passes(repo):
    start(repo)
    prove(repo)
    merge(repo)
    repo.commit({"shop.py": "", "conftest.py": "collect_ignore = ['tests']\n"})
    assert found(repo.check(replay="new")) == [("verification-failed", "error", f"cart-{n}") for n in (1, 2)]


def test_tests_in_the_works_own_file_are_judged_by_the_emptied_copies(repo, monkeypatch):
    require_runner("cargo", monkeypatch)
    crate = '[package]\nname = "shop"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'
    files = {"Cargo.toml": crate, "src/lib.rs": "", ".gitignore": "target\nCargo.lock\n"}
    start(repo, files, verify='suite = "cargo test"')
    tests = "#[test]\nfn cart_1() { assert_eq!(double(2), 4); }\n#[test]\nfn cart_2() { assert!(true); }\n"
    repo.write({"src/lib.rs": "pub fn double(n: i32) -> i32 { n * 2 }\n" + tests})
    assert invoke(repo, "verify", "--suite").exit_code == 0
    report = repo.check(replay="new")
    assert (levels(report), report.notices) == (["sensitive", "discriminating"], ())
    assert found(report) == [("verification-shallow", "error", "cart-2")]


def test_a_test_that_is_edited_and_moved_out_of_the_run_is_missed(repo):
    start(repo)
    prove(repo)
    merge(repo)
    aside = TOTAL.replace("total():", "sum():") + "    assert shop.total([]) == 0\n"
    repo.commit({TESTS: module(COUPON), "tests/aside.py": module(aside)})
    assert ("verification-failed", "error", "cart-1") in found(repo.check(replay="new"))
