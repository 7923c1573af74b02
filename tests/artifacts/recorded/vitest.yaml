# Printed by Vitest 3.2, with paths shortened and some stack frames and settings left out.
- run: default, crash
  verdict: cut off
  output: |2

     RUN  v3.2.4 /app

    Killed
- run: default, fail
  verdict: fail
  output: |2+

     RUN  v3.2.4 /app

     ❯ fail.test.js (2 tests | 1 failed) 7ms
       ✓ adds 1ms
       × breaks 4ms
         → no

    ⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯

     FAIL  fail.test.js > breaks
    Error: no
     ❯ fail.test.js:3:30
          1| import {test} from 'vitest';
          2| test('adds', () => {});
          3| test('breaks', () => { throw new Error('no') });
           |                              ^
          4|

    ⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯


     Test Files  1 failed (1)
          Tests  1 failed | 1 passed (2)
       Start at  10:10:16
       Duration  445ms (transform 41ms, setup 0ms, collect 18ms, tests 7ms, environment 0ms, prepare 114ms)

- run: default, none
  verdict: no test
  output: |2+

     RUN  v3.2.4 /app

     ↓ pass.test.js (2 tests | 2 skipped)

     Test Files  1 skipped (1)
          Tests  2 skipped (2)
       Start at  10:10:21
       Duration  511ms (transform 59ms, setup 0ms, collect 24ms, tests 0ms, environment 0ms, prepare 143ms)

- run: default, pass
  verdict: pass
  output: |2+

     RUN  v3.2.4 /app

     ✓ pass.test.js (2 tests | 1 skipped) 3ms

     Test Files  1 passed (1)
          Tests  1 passed | 1 skipped (2)
       Start at  10:10:15
       Duration  414ms (transform 53ms, setup 0ms, collect 16ms, tests 3ms, environment 0ms, prepare 133ms)

- run: default, skip
  verdict: no test
  output: |2+

     RUN  v3.2.4 /app

     ↓ skip.test.js (1 test | 1 skipped)

     Test Files  1 skipped (1)
          Tests  1 skipped (1)
       Start at  10:10:17
       Duration  427ms (transform 77ms, setup 0ms, collect 18ms, tests 0ms, environment 0ms, prepare 148ms)

- run: dot, pass
  verdict: pass
  output: |2+

     RUN  v3.2.4 /app

    ·-

     Test Files  1 passed (1)
          Tests  1 passed | 1 skipped (2)
       Start at  10:10:48
       Duration  710ms (transform 62ms, setup 0ms, collect 29ms, tests 8ms, environment 0ms, prepare 129ms)

- run: json, fail
  verdict: fail
  output: |
    {"numTotalTestSuites":1,"numPassedTestSuites":0,"numFailedTestSuites":1,"numPendingTestSuites":0,"numTotalTests":2,"numPassedTests":1,"numFailedTests":1,"numPendingTests":0,"numTodoTests":0,"snapshot":{"added":0,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0,"didUpdate":false},"startTime":1798193432701,"success":false,"testResults":[{"assertionResults":[{"ancestorTitles":[],"fullName":"adds","status":"passed","title":"adds","duration":1.074752999999987,"failureMessages":[],"meta":{}},{"ancestorTitles":[],"fullName":"breaks","status":"failed","title":"breaks","duration":5.403368,"failureMessages":["Error: no\n    at /app/fail.test.js:3:30\n    at file:///app/node_modules/@vitest/runner/dist/chunk-hooks.js:155:11\n    at file:///app/node_modules/@vitest/runner/dist/chunk-hooks.js:752:26\n    at file:///app/node_modules/@vitest/runner/dist/chunk-hooks.js:1897:20\n    at new Promise (<anonymous>)\n    at runWithTimeout (file:///app/node_modules/@vitest/runner/dist/chunk-hooks.js:1863:10)\n    at runTest (file:///app/node_modules/@vitest/runner/dist/chunk-hooks.js:1574:12)\n    at processTicksAndRejections (node:internal/process/task_queues:95:5)\n    at runSuite (file:///app/node_modules/@vitest/runner/dist/chunk-hooks.js:1729:8)\n    at runFiles (file:///app/node_modules/@vitest/runner/dist/chunk-hooks.js:1787:3)"],"meta":{}}],"startTime":1798193433190,"endTime":1798193433196.4033,"status":"failed","message":"","name":"/app/fail.test.js"}]}
- run: json, none
  verdict: no test
  output: |
    {"numTotalTestSuites":1,"numPassedTestSuites":1,"numFailedTestSuites":0,"numPendingTestSuites":0,"numTotalTests":2,"numPassedTests":0,"numFailedTests":0,"numPendingTests":2,"numTodoTests":0,"snapshot":{"added":0,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0,"didUpdate":false},"startTime":1798193439599,"success":true,"testResults":[{"assertionResults":[{"ancestorTitles":[],"fullName":"adds","status":"skipped","title":"adds","failureMessages":[],"meta":{}},{"ancestorTitles":[],"fullName":"later","status":"skipped","title":"later","failureMessages":[],"meta":{}}],"startTime":1798193439599,"endTime":1798193439599,"status":"passed","message":"","name":"/app/pass.test.js"}]}
- run: json, pass
  verdict: pass
  output: |
    {"numTotalTestSuites":1,"numPassedTestSuites":1,"numFailedTestSuites":0,"numPendingTestSuites":0,"numTotalTests":2,"numPassedTests":1,"numFailedTests":0,"numPendingTests":1,"numTodoTests":0,"snapshot":{"added":0,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0,"didUpdate":false},"startTime":1798193431232,"success":true,"testResults":[{"assertionResults":[{"ancestorTitles":[],"fullName":"adds","status":"passed","title":"adds","duration":0.9915869999999813,"failureMessages":[],"meta":{}},{"ancestorTitles":[],"fullName":"later","status":"skipped","title":"later","failureMessages":[],"meta":{}}],"startTime":1798193431781,"endTime":1798193431781.9917,"status":"passed","message":"","name":"/app/pass.test.js"}]}
- run: json, skip
  verdict: no test
  output: |
    {"numTotalTestSuites":1,"numPassedTestSuites":1,"numFailedTestSuites":0,"numPendingTestSuites":0,"numTotalTests":1,"numPassedTests":0,"numFailedTests":0,"numPendingTests":1,"numTodoTests":0,"snapshot":{"added":0,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0,"didUpdate":false},"startTime":1798193434324,"success":true,"testResults":[{"assertionResults":[{"ancestorTitles":[],"fullName":"later","status":"skipped","title":"later","failureMessages":[],"meta":{}}],"startTime":1798193434324,"endTime":1798193434324,"status":"passed","message":"","name":"/app/skip.test.js"}]}
- run: junit, fail
  verdict: fail
  output: |
    <?xml version="1.0" encoding="UTF-8" ?>
    <testsuites name="vitest tests" tests="2" failures="1" errors="0" time="0.009726324">
        <testsuite name="fail.test.js" timestamp="2026-12-25T10:10:42.814Z" hostname="vm" tests="2" failures="1" errors="0" skipped="0" time="0.009726324">
            <testcase classname="fail.test.js" name="adds" time="0.00101948">
            </testcase>
            <testcase classname="fail.test.js" name="breaks" time="0.007536022">
                <failure message="no" type="Error">
    Error: no
     ❯ fail.test.js:3:30
                </failure>
            </testcase>
        </testsuite>
    </testsuites>
- run: junit, none
  verdict: no test
  output: |
    <?xml version="1.0" encoding="UTF-8" ?>
    <testsuites name="vitest tests" tests="2" failures="0" errors="0" time="0">
        <testsuite name="pass.test.js" timestamp="2026-12-25T10:10:47.573Z" hostname="vm" tests="2" failures="0" errors="0" skipped="2" time="0">
            <testcase classname="pass.test.js" name="adds" time="0">
                <skipped/>
            </testcase>
            <testcase classname="pass.test.js" name="later" time="0">
                <skipped/>
            </testcase>
        </testsuite>
    </testsuites>
- run: junit, pass
  verdict: pass
  output: |
    <?xml version="1.0" encoding="UTF-8" ?>
    <testsuites name="vitest tests" tests="2" failures="0" errors="0" time="0.002618023">
        <testsuite name="pass.test.js" timestamp="2026-12-25T10:10:41.418Z" hostname="vm" tests="2" failures="0" errors="0" skipped="1" time="0.002618023">
            <testcase classname="pass.test.js" name="adds" time="0.001052211">
            </testcase>
            <testcase classname="pass.test.js" name="later" time="0">
                <skipped/>
            </testcase>
        </testsuite>
    </testsuites>
- run: junit, skip
  verdict: no test
  output: |
    <?xml version="1.0" encoding="UTF-8" ?>
    <testsuites name="vitest tests" tests="1" failures="0" errors="0" time="0">
        <testsuite name="skip.test.js" timestamp="2026-12-25T10:10:43.865Z" hostname="vm" tests="1" failures="0" errors="0" skipped="1" time="0">
            <testcase classname="skip.test.js" name="later" time="0">
                <skipped/>
            </testcase>
        </testsuite>
    </testsuites>
- run: tap, none
  verdict: no test
  output: |
    TAP version 13
    1..1
    ok 1 - pass.test.js # SKIP {
        1..2
        ok 1 - adds # SKIP
        ok 2 - later # SKIP
    }
- run: verbose, crash
  verdict: cut off
  output: |2

     RUN  v3.2.4 /app

     ✓ crash.test.js > adds 2ms
    Killed
- run: verbose, fail
  verdict: fail
  output: |2+

     RUN  v3.2.4 /app

     ✓ fail.test.js > adds 2ms
     × fail.test.js > breaks 4ms
       → no

    ⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯

     FAIL  fail.test.js > breaks
    Error: no
     ❯ fail.test.js:3:30
          1| import {test} from 'vitest';
          2| test('adds', () => {});
          3| test('breaks', () => { throw new Error('no') });
           |                              ^
          4|

    ⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯


     Test Files  1 failed (1)
          Tests  1 failed | 1 passed (2)
       Start at  10:10:24
       Duration  407ms (transform 57ms, setup 0ms, collect 19ms, tests 7ms, environment 0ms, prepare 104ms)

- run: verbose, none
  verdict: no test
  output: |2+

     RUN  v3.2.4 /app

     ↓ pass.test.js > adds
     ↓ pass.test.js > later

     Test Files  1 skipped (1)
          Tests  2 skipped (2)
       Start at  10:10:29
       Duration  402ms (transform 56ms, setup 0ms, collect 16ms, tests 0ms, environment 0ms, prepare 133ms)

- run: verbose, pass
  verdict: pass
  output: |2+

     RUN  v3.2.4 /app

     ✓ pass.test.js > adds 2ms
     ↓ pass.test.js > later

     Test Files  1 passed (1)
          Tests  1 passed | 1 skipped (2)
       Start at  10:10:22
       Duration  554ms (transform 69ms, setup 0ms, collect 23ms, tests 3ms, environment 0ms, prepare 177ms)

- run: verbose, skip
  verdict: no test
  output: |2+

     RUN  v3.2.4 /app

     ↓ skip.test.js > later

     Test Files  1 skipped (1)
          Tests  1 skipped (1)
       Start at  10:10:25
       Duration  990ms (transform 267ms, setup 0ms, collect 99ms, tests 0ms, environment 0ms, prepare 284ms)

...
