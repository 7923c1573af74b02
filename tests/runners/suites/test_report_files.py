import pytest

from enforcer.core.config import SuiteCommand
from tests.support.suites import require_runner, run, statuses

SUREFIRE = """<testsuite name="com.shop.CartTest">
<testcase classname="com.shop.CartTest" name="adds"><flakyFailure message="slow"/></testcase>
<testcase classname="com.shop.CartTest$Empty" name="isFree"><error message="boom"/></testcase>
<testcase classname="com.shop.Elsewhere" name="ships"><skipped/></testcase>
</testsuite>"""
TRX = """<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testId="1" testName="Adds" outcome="Passed"/>
<UnitTestResult testId="2" testName="Shop.CartTests.Rounds(price: 1.5)" outcome="NotExecuted"/>
</Results><TestDefinitions><UnitTest id="1"><TestMethod className="Shop.CartTests, Shop" name="Adds"/></UnitTest>
</TestDefinitions><ResultSummary outcome="Completed"/></TestRun>"""
JAVA = "src/test/java/com/shop/CartTest.java"


def test_a_suites_report_in_latin_1_names_its_tests(repo):
    report = '<?xml version="1.0" encoding="ISO-8859-1"?><testsuite><testcase name="café total"/></testsuite>'
    repo.write({"junit": report.encode("latin-1")})
    assert statuses(run(repo, ("cp junit {report}",)).tests) == {"café total": "passed"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_junit_and_trx_are_placed_among_the_projects_files(repo, encoding):
    repo.write({JAVA: "", "old/com/other/CartTest.java": "", "Shop/CartTests.cs": ""})
    repo.write({"junit": SUREFIRE.encode(encoding), "trx": TRX.replace("\n", "\r\n").encode(encoding)})
    commands = (
        SuiteCommand("mkdir -p a/target; cp junit a/target/TEST-1.xml; exit 1", "**/target/TEST-*.xml"),
        "mkdir {report} && cp trx {report}/run.trx",
    )
    result = run(repo, commands)
    assert result.passed and statuses(result.tests) == {
        f"{JAVA}::CartTest::adds": "flaky",
        f"{JAVA}::CartTest$Empty::isFree": "failed",
        "com::shop::Elsewhere::ships": "skipped",
        "Shop/CartTests.cs::CartTests::Adds": "passed",
        "Shop/CartTests.cs::CartTests::Rounds(price: 1.5)": "skipped",
    }


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (SuiteCommand("true", "old.xml"), "exited with 0 before it reported its tests"),
        ("head -c 90 old.xml > {report}", "its report is truncated"),
        ("echo fine > {report}", "its report is not JUnit"),
        ("cp old.xml {report}; sleep 60", "timed out"),
        ("sed s/Completed/Aborted/ trx > {report}", "the run failed outside any test"),
        ("make test", "calls no test runner that Enforcer knows: have it write JUnit or TRX to {report}"),
    ],
)
def test_only_a_whole_and_fresh_report_counts(repo, command, cause):
    repo.write({"old.xml": SUREFIRE, "trx": TRX})
    result = run(repo, command, timeout=1 if "sleep" in str(command) else 60)
    assert not result.passed and not result.judged and cause in result.detail


def test_pytest_behind_a_script_or_a_cleared_environment(repo):
    cart = "import pytest\nclass TestCart:\n    def test_a(self): pass\ndef test_b(): pytest.xfail()\n"
    repo.write({"api/tests/test_cart.py": cart, "api/tests/test_broken.py": "import missing\n"})
    result = run(repo, "cd api && python -I -m pytest --continue-on-collection-errors --junitxml={report}")
    assert statuses(result.tests) == {
        "api/tests/test_broken.py": "failed",
        "api/tests/test_cart.py::TestCart::test_a": "passed",
        "api/tests/test_cart.py::test_b": "skipped",
    }


def test_nodes_own_junit_report_of_an_empty_file_is_no_pass(repo, monkeypatch):
    require_runner("node", monkeypatch)
    repo.write({"empty.test.js": ""})
    result = run(repo, "sh -c 'node --test --test-reporter=junit' > {report}")
    assert statuses(result.tests) == {"empty.test.js": "skipped"}
