# Printed by Jest 30, with paths shortened and some stack frames and settings left out.
- run: json, crash
  verdict: cut off
  output: |2
      ●  process.exit called with "0"

          1 |
          2 | test('adds', () => {});
        > 3 | test('dies', async () => { await new Promise(r => setTimeout(r, 900)); process.exit(0) });
            |                                                                                ^
          4 |

          at Object.exit (crash.test.js:3:80)
- run: json, fail
  verdict: fail
  output: |
    FAIL ./fail.test.js
      ✓ adds (2 ms)
      ✕ breaks (1 ms)

      ● breaks

        no

          1 |
          2 | test('adds', () => {});
        > 3 | test('breaks', () => { throw new Error('no') });
            |                              ^
          4 |

          at Object.<anonymous> (fail.test.js:3:30)

    Test Suites: 1 failed, 1 total
    Tests:       1 failed, 1 passed, 2 total
    Snapshots:   0 total
    Time:        0.393 s, estimated 1 s
    Ran all test suites matching fail.test.js.
    {"numFailedTestSuites":1,"numFailedTests":1,"numPassedTestSuites":0,"numPassedTests":1,"numPendingTestSuites":0,"numPendingTests":0,"numRuntimeErrorTestSuites":0,"numTodoTests":0,"numTotalTestSuites":1,"numTotalTests":2,"openHandles":[],"snapshot":{"added":0,"didUpdate":false,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0},"startTime":1798193409758,"success":false,"testResults":[{"assertionResults":[{"ancestorTitles":[],"duration":2,"failing":false,"failureDetails":[],"failureMessages":[],"fullName":"adds","invocations":1,"location":null,"numPassingAsserts":0,"retryReasons":[],"startAt":1798193410116,"status":"passed","title":"adds"},{"ancestorTitles":[],"duration":1,"failing":false,"failureDetails":[{}],"failureMessages":["Error: no\n    at Object.<anonymous> (/app/fail.test.js:3:30)\n    at Promise.finally.completed (/app/node_modules/jest-circus/build/jestAdapterInit.js:1557:28)\n    at new Promise (<anonymous>)\n    at callAsyncCircusFn (/app/node_modules/jest-circus/build/jestAdapterInit.js:1497:10)\n    at _callCircusTest (/app/node_modules/jest-circus/build/jestAdapterInit.js:1007:40)\n    at _runTest (/app/node_modules/jest-circus/build/jestAdapterInit.js:947:3)\n    at /app/node_modules/jest-circus/build/jestAdapterInit.js:849:7\n    at _runTestsForDescribeBlock (/app/node_modules/jest-circus/build/jestAdapterInit.js:862:11)\n    at run (/app/node_modules/jest-circus/build/jestAdapterInit.js:761:3)\n    at runAndTransformResultsToJestFormat (/app/node_modules/jest-circus/build/jestAdapterInit.js:1918:21)\n    at jestAdapter (/app/node_modules/jest-circus/build/runner.js:101:19)\n    at runTestInternal (/app/node_modules/jest-runner/build/index.js:275:16)\n    at runTest (/app/node_modules/jest-runner/build/index.js:343:7)"],"fullName":"breaks","invocations":1,"location":null,"numPassingAsserts":0,"retryReasons":[],"startAt":1798193410119,"status":"failed","title":"breaks"}],"endTime":1798193410136,"message":"  ● breaks\n\n    no\n\n      1 |\n      2 | test('adds', () => {});\n    > 3 | test('breaks', () => { throw new Error('no') });\n        |                              ^\n      4 |\n\n      at Object.<anonymous> (fail.test.js:3:30)\n","name":"/app/fail.test.js","startTime":1798193409828,"status":"failed","summary":""}],"wasInterrupted":false}
- run: json, none
  verdict: no test
  output: |
    Test Suites: 1 skipped, 0 of 1 total
    Tests:       2 skipped, 2 total
    Snapshots:   0 total
    Time:        0.279 s, estimated 1 s
    Ran all test suites matching pass.test.js with tests matching "zzz".
    {"numFailedTestSuites":0,"numFailedTests":0,"numPassedTestSuites":0,"numPassedTests":0,"numPendingTestSuites":1,"numPendingTests":2,"numRuntimeErrorTestSuites":0,"numTodoTests":0,"numTotalTestSuites":1,"numTotalTests":2,"openHandles":[],"snapshot":{"added":0,"didUpdate":false,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0},"startTime":1798193413306,"success":true,"testResults":[{"assertionResults":[{"ancestorTitles":[],"duration":null,"failing":false,"failureDetails":[],"failureMessages":[],"fullName":"adds","invocations":1,"location":null,"numPassingAsserts":0,"retryReasons":[],"startAt":1798193413565,"status":"pending","title":"adds"},{"ancestorTitles":[],"duration":null,"failing":false,"failureDetails":[],"failureMessages":[],"fullName":"later","invocations":1,"location":null,"numPassingAsserts":0,"retryReasons":[],"startAt":1798193413566,"status":"pending","title":"later"}],"coverage":{},"endTime":1798193413595,"message":"","name":"/app/pass.test.js","startTime":1798193413595,"status":"skipped","summary":""}],"wasInterrupted":false}
- run: json, pass
  verdict: pass
  output: |
    PASS ./pass.test.js
      ✓ adds (3 ms)
      ○ skipped later

    Test Suites: 1 passed, 1 total
    Tests:       1 skipped, 1 passed, 2 total
    Snapshots:   0 total
    Time:        0.551 s, estimated 1 s
    Ran all test suites matching pass.test.js.
    {"numFailedTestSuites":0,"numFailedTests":0,"numPassedTestSuites":1,"numPassedTests":1,"numPendingTestSuites":0,"numPendingTests":1,"numRuntimeErrorTestSuites":0,"numTodoTests":0,"numTotalTestSuites":1,"numTotalTests":2,"openHandles":[],"snapshot":{"added":0,"didUpdate":false,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0},"startTime":1798193408696,"success":true,"testResults":[{"assertionResults":[{"ancestorTitles":[],"duration":3,"failing":false,"failureDetails":[],"failureMessages":[],"fullName":"adds","invocations":1,"location":null,"numPassingAsserts":0,"retryReasons":[],"startAt":1798193409220,"status":"passed","title":"adds"},{"ancestorTitles":[],"duration":null,"failing":false,"failureDetails":[],"failureMessages":[],"fullName":"later","invocations":1,"location":null,"numPassingAsserts":0,"retryReasons":[],"startAt":1798193409226,"status":"pending","title":"later"}],"endTime":1798193409228,"message":"","name":"/app/pass.test.js","startTime":1798193408770,"status":"focused","summary":""}],"wasInterrupted":false}
- run: json, skip
  verdict: no test
  output: |
    Test Suites: 1 skipped, 0 of 1 total
    Tests:       1 skipped, 1 total
    Snapshots:   0 total
    Time:        0.368 s
    Ran all test suites matching skip.test.js.
    {"numFailedTestSuites":0,"numFailedTests":0,"numPassedTestSuites":0,"numPassedTests":0,"numPendingTestSuites":1,"numPendingTests":1,"numRuntimeErrorTestSuites":0,"numTodoTests":0,"numTotalTestSuites":1,"numTotalTests":1,"openHandles":[],"snapshot":{"added":0,"didUpdate":false,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0},"startTime":1798193410616,"success":true,"testResults":[{"assertionResults":[{"ancestorTitles":[],"duration":null,"failing":false,"failureDetails":[],"failureMessages":[],"fullName":"later","invocations":1,"location":null,"numPassingAsserts":0,"retryReasons":[],"startAt":1798193410968,"status":"pending","title":"later"}],"coverage":{},"endTime":1798193410987,"message":"","name":"/app/skip.test.js","startTime":1798193410987,"status":"skipped","summary":""}],"wasInterrupted":false}
- run: jsononly, fail
  verdict: fail
  output: |
    {"numFailedTestSuites":1,"numFailedTests":1,"numPassedTestSuites":0,"numPassedTests":1,"numPendingTestSuites":0,"numPendingTests":0,"numRuntimeErrorTestSuites":0,"numTodoTests":0,"numTotalTestSuites":1,"numTotalTests":2,"openHandles":[],"snapshot":{"added":0,"didUpdate":false,"failure":false,"filesAdded":0,"filesRemoved":0,"filesRemovedList":[],"filesUnmatched":0,"filesUpdated":0,"matched":0,"total":0,"unchecked":0,"uncheckedKeysByFile":[],"unmatched":0,"updated":0},"startTime":1798193414212,"success":false,"testResults":[{"assertionResults":[{"ancestorTitles":[],"duration":3,"failing":false,"failureDetails":[],"failureMessages":[],"fullName":"adds","invocations":1,"location":null,"numPassingAsserts":0,"retryReasons":[],"startAt":1798193414492,"status":"passed","title":"adds"},{"ancestorTitles":[],"duration":1,"failing":false,"failureDetails":[{}],"failureMessages":["Error: no\n    at Object.<anonymous> (/app/fail.test.js:3:30)\n    at Promise.finally.completed (/app/node_modules/jest-circus/build/jestAdapterInit.js:1557:28)\n    at new Promise (<anonymous>)\n    at callAsyncCircusFn (/app/node_modules/jest-circus/build/jestAdapterInit.js:1497:10)\n    at _callCircusTest (/app/node_modules/jest-circus/build/jestAdapterInit.js:1007:40)\n    at _runTest (/app/node_modules/jest-circus/build/jestAdapterInit.js:947:3)\n    at /app/node_modules/jest-circus/build/jestAdapterInit.js:849:7\n    at _runTestsForDescribeBlock (/app/node_modules/jest-circus/build/jestAdapterInit.js:862:11)\n    at run (/app/node_modules/jest-circus/build/jestAdapterInit.js:761:3)\n    at runAndTransformResultsToJestFormat (/app/node_modules/jest-circus/build/jestAdapterInit.js:1918:21)\n    at jestAdapter (/app/node_modules/jest-circus/build/runner.js:101:19)\n    at runTestInternal (/app/node_modules/jest-runner/build/index.js:275:16)\n    at runTest (/app/node_modules/jest-runner/build/index.js:343:7)"],"fullName":"breaks","invocations":1,"location":null,"numPassingAsserts":0,"retryReasons":[],"startAt":1798193414497,"status":"failed","title":"breaks"}],"endTime":1798193414538,"message":"  ● breaks\n\n    no\n\n      1 |\n      2 | test('adds', () => {});\n    > 3 | test('breaks', () => { throw new Error('no') });\n        |                              ^\n      4 |\n\n      at Object.<anonymous> (fail.test.js:3:30)\n","name":"/app/fail.test.js","startTime":1798193414282,"status":"failed","summary":""}],"wasInterrupted":false}
- run: plain, fail
  verdict: fail
  output: |
    FAIL ./fail.test.js
      ✓ adds (2 ms)
      ✕ breaks

      ● breaks

        no

          1 |
          2 | test('adds', () => {});
        > 3 | test('breaks', () => { throw new Error('no') });
            |                              ^
          4 |

          at Object.<anonymous> (fail.test.js:3:30)

    Test Suites: 1 failed, 1 total
    Tests:       1 failed, 1 passed, 2 total
    Snapshots:   0 total
    Time:        0.491 s
    Ran all test suites matching fail.test.js.
- run: plain, none
  verdict: no test
  output: |
    Test Suites: 1 skipped, 0 of 1 total
    Tests:       2 skipped, 2 total
    Snapshots:   0 total
    Time:        0.229 s, estimated 1 s
    Ran all test suites matching pass.test.js with tests matching "zzz".
- run: plain, pass
  verdict: pass
  output: |
    PASS ./pass.test.js
      ✓ adds (3 ms)
      ○ skipped later

    Test Suites: 1 passed, 1 total
    Tests:       1 skipped, 1 passed, 2 total
    Snapshots:   0 total
    Time:        0.577 s
    Ran all test suites matching pass.test.js.
- run: plain, skip
  verdict: no test
  output: |
    Test Suites: 1 skipped, 0 of 1 total
    Tests:       1 skipped, 1 total
    Snapshots:   0 total
    Time:        0.384 s
    Ran all test suites matching skip.test.js.
