# Printed by Playwright Test 1.56, with paths shortened and some stack frames and settings left out.
- run: json, fail
  verdict: fail
  output: |
    {"config": {"rootDir": "/app"}, "suites": [{"title": "fail.test.js", "file": "fail.test.js", "column": 0, "line": 0, "specs": [{"title": "adds", "ok": true, "tags": [], "tests": [{"timeout": 30000, "annotations": [], "expectedStatus": "passed", "projectId": "", "projectName": "", "results": [{"workerIndex": 0, "parallelIndex": 0, "status": "passed", "duration": 10, "errors": [], "stdout": [], "stderr": [], "retry": 0, "startTime": "2026-12-25T10:11:02.026Z", "annotations": [], "attachments": []}], "status": "expected"}], "id": "c3fa7b7922d07c77cad0-21a50915420ad48c8b2c", "file": "fail.test.js", "line": 2, "column": 1}, {"title": "breaks", "ok": false, "tags": [], "tests": [{"timeout": 30000, "annotations": [], "expectedStatus": "passed", "projectId": "", "projectName": "", "results": [{"workerIndex": 0, "parallelIndex": 0, "status": "failed", "duration": 3, "error": {"message": "Error: no", "stack": "Error: no\n    at /app/fail.test.js:3:30", "location": {"file": "/app/fail.test.js", "column": 30, "line": 3}, "snippet": "  1 | const {test} = require('@playwright/test');\n  2 | test('adds', () => {});\n> 3 | test('breaks', () => { throw new Error('no') });\n    |                              ^\n  4 |"}, "errors": [{"location": {"file": "/app/fail.test.js", "column": 30, "line": 3}, "message": "Error: no\n\n  1 | const {test} = require('@playwright/test');\n  2 | test('adds', () => {});\n> 3 | test('breaks', () => { throw new Error('no') });\n    |                              ^\n  4 |\n    at /app/fail.test.js:3:30"}], "stdout": [], "stderr": [], "retry": 0, "startTime": "2026-12-25T10:11:02.111Z", "annotations": [], "attachments": [], "errorLocation": {"file": "/app/fail.test.js", "column": 30, "line": 3}}], "status": "unexpected"}], "id": "c3fa7b7922d07c77cad0-374425745a23c2fc2b3e", "file": "fail.test.js", "line": 3, "column": 1}]}], "errors": [], "stats": {"startTime": "2026-12-25T10:11:00.912Z", "duration": 1265.335, "expected": 1, "skipped": 0, "unexpected": 1, "flaky": 0}}
- run: json, skip
  verdict: no test
  output: |
    {"config": {"rootDir": "/app"}, "suites": [{"title": "skip.test.js", "file": "skip.test.js", "column": 0, "line": 0, "specs": [{"title": "later", "ok": true, "tags": [], "tests": [{"timeout": 30000, "annotations": [{"type": "skip", "location": {"file": "/app/skip.test.js", "line": 2, "column": 6}}], "expectedStatus": "skipped", "projectId": "", "projectName": "", "results": [{"workerIndex": -1, "parallelIndex": -1, "status": "skipped", "duration": 0, "errors": [], "stdout": [], "stderr": [], "retry": 0, "startTime": "2026-12-25T10:11:03.798Z", "annotations": [], "attachments": []}], "status": "skipped"}], "id": "7b8dc64991d7ed82d7df-c6eb1815e57dca1d7024", "file": "skip.test.js", "line": 2, "column": 6}]}], "errors": [], "stats": {"startTime": "2026-12-25T10:11:03.754Z", "duration": 45.955000000000155, "expected": 0, "skipped": 1, "unexpected": 0, "flaky": 0}}
- run: junit, fail
  verdict: fail
  output: |
    <testsuites id="" name="" tests="2" failures="1" skipped="0" errors="0" time="1.247968">
    <testsuite name="fail.test.js" timestamp="2026-12-25T10:11:07.411Z" hostname="" tests="2" failures="1" skipped="0" time="0.011" errors="0">
    <testcase name="adds" classname="fail.test.js" time="0.008">
    </testcase>
    <testcase name="breaks" classname="fail.test.js" time="0.003">
    <failure message="fail.test.js:3:1 breaks" type="FAILURE">
    <![CDATA[  fail.test.js:3:1 › breaks ────────────────────────────────────────────────────────────────────────

        Error: no

          1 | const {test} = require('@playwright/test');
          2 | test('adds', () => {});
        > 3 | test('breaks', () => { throw new Error('no') });
            |                              ^
          4 |
            at /app/fail.test.js:3:30
    ]]>
    </failure>
    </testcase>
    </testsuite>
    </testsuites>
- run: junit, pass
  verdict: pass
  output: |
    <testsuites id="" name="" tests="2" failures="0" skipped="1" errors="0" time="0.9424409999999998">
    <testsuite name="pass.test.js" timestamp="2026-12-25T10:11:05.084Z" hostname="" tests="2" failures="0" skipped="1" time="0.006" errors="0">
    <testcase name="adds" classname="pass.test.js" time="0.006">
    </testcase>
    <testcase name="later" classname="pass.test.js" time="0">
    <properties>
    <property name="skip" value="">
    </property>
    </properties>
    <skipped>
    </skipped>
    </testcase>
    </testsuite>
    </testsuites>
- run: junit, skip
  verdict: no test
  output: |
    <testsuites id="" name="" tests="1" failures="0" skipped="1" errors="0" time="0.04016100000000006">
    <testsuite name="skip.test.js" timestamp="2026-12-25T10:11:10.062Z" hostname="" tests="1" failures="0" skipped="1" time="0" errors="0">
    <testcase name="later" classname="skip.test.js" time="0">
    <properties>
    <property name="skip" value="">
    </property>
    </properties>
    <skipped>
    </skipped>
    </testcase>
    </testsuite>
    </testsuites>
- run: list, fail
  verdict: fail
  output: |2

    Running 2 tests using 1 worker

      ✓  1 fail.test.js:2:1 › adds (10ms)
      ✘  2 fail.test.js:3:1 › breaks (2ms)


      1) fail.test.js:3:1 › breaks ─────────────────────────────────────────────────────────────────────

        Error: no

          1 | const {test} = require('@playwright/test');
          2 | test('adds', () => {});
        > 3 | test('breaks', () => { throw new Error('no') });
            |                              ^
          4 |
            at /app/fail.test.js:3:30

      1 failed
        fail.test.js:3:1 › breaks ──────────────────────────────────────────────────────────────────────
      1 passed (1.0s)
- run: list, pass
  verdict: pass
  output: |2

    Running 2 tests using 1 worker

      ✓  1 pass.test.js:2:1 › adds (31ms)
      -  2 pass.test.js:3:6 › later

      1 skipped
      1 passed (1.3s)
- run: list, skip
  verdict: no test
  output: |2

    Running 1 test using 1 worker

      -  1 skip.test.js:2:6 › later

      1 skipped
