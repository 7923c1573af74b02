# Printed by node:test 22, with paths shortened and some stack frames and settings left out.
- run: dot, fail
  verdict: fail
  output: |
    .X

    Failed tests:

    ✖ breaks (0.487042ms)
      Error: no
          at TestContext.<anonymous> (/app/fail.test.js:3:30)
- run: dot, pass
  verdict: pass
  output: |
    ..
- run: junit, empty
  verdict: no test
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"empty.test.js\" time=\"0.119773\" classname=\"test\"/>\n\t<!-- tests 1 -->\n\t<!-- suites 0 -->\n\t<!-- pass 1 -->\n\t<!-- fail 0 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 0 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 135.440393 -->\n</testsuites>\n"
- run: junit, fail
  verdict: fail
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"adds\" time=\"0.003672\" classname=\"test\"/>\n\t<testcase name=\"breaks\" time=\"0.000686\" classname=\"test\" failure=\"no\">\n\t\t<failure type=\"testCodeFailure\" message=\"no\">\n[Error [ERR_TEST_FAILURE]: no] {\n  code: 'ERR_TEST_FAILURE',\n  failureType: 'testCodeFailure',\n  cause: Error: no\n      at TestContext.&lt;anonymous> (/app/fail.test.js:3:30)\n}\n\t\t</failure>\n\t</testcase>\n\t<!-- tests 2 -->\n\t<!-- suites 0 -->\n\t<!-- pass 1 -->\n\t<!-- fail 1 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 0 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 284.505622 -->\n</testsuites>\n"
- run: junit, none
  verdict: no test
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"pass.test.js\" time=\"0.221112\" classname=\"test\"/>\n\t<!-- tests 1 -->\n\t<!-- suites 0 -->\n\t<!-- pass 1 -->\n\t<!-- fail 0 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 0 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 235.890292 -->\n</testsuites>\n"
- run: junit, pass
  verdict: pass
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"adds\" time=\"0.001875\" classname=\"test\"/>\n\t<testcase name=\"later\" time=\"0.000190\" classname=\"test\">\n\t\t<skipped type=\"skipped\" message=\"true\"/>\n\t</testcase>\n\t<!-- tests 2 -->\n\t<!-- suites 0 -->\n\t<!-- pass 1 -->\n\t<!-- fail 0 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 1 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 218.943116 -->\n</testsuites>\n"
- run: junit, skip
  verdict: no test
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"later\" time=\"0.001727\" classname=\"test\">\n\t\t<skipped type=\"skipped\" message=\"true\"/>\n\t</testcase>\n\t<!-- tests 1 -->\n\t<!-- suites 0 -->\n\t<!-- pass 0 -->\n\t<!-- fail 0 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 1 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 212.079884 -->\n</testsuites>\n"
- run: spec, empty
  verdict: no test
  output: |
    ✔ empty.test.js (129.492205ms)
    ℹ tests 1
    ℹ suites 0
    ℹ pass 1
    ℹ fail 0
    ℹ cancelled 0
    ℹ skipped 0
    ℹ todo 0
    ℹ duration_ms 143.946513
- run: spec, fail
  verdict: fail
  output: |
    ✔ adds (2.149816ms)
    ✖ breaks (0.461914ms)
    ℹ tests 2
    ℹ suites 0
    ℹ pass 1
    ℹ fail 1
    ℹ cancelled 0
    ℹ skipped 0
    ℹ todo 0
    ℹ duration_ms 204.086264

    ✖ failing tests:

    test at fail.test.js:3:1
    ✖ breaks (0.461914ms)
      Error: no
          at TestContext.<anonymous> (/app/fail.test.js:3:30)
- run: spec, none
  verdict: no test
  output: |
    ✔ pass.test.js (186.950515ms)
    ℹ tests 1
    ℹ suites 0
    ℹ pass 1
    ℹ fail 0
    ℹ cancelled 0
    ℹ skipped 0
    ℹ todo 0
    ℹ duration_ms 201.298584
- run: spec, pass
  verdict: pass
  output: |
    ✔ adds (1.856507ms)
    ﹣ later (0.158837ms) # SKIP
    ℹ tests 2
    ℹ suites 0
    ℹ pass 1
    ℹ fail 0
    ℹ cancelled 0
    ℹ skipped 1
    ℹ todo 0
    ℹ duration_ms 207.590647
- run: spec, skip
  verdict: no test
  output: |
    ﹣ later (2.20008ms) # SKIP
    ℹ tests 1
    ℹ suites 0
    ℹ pass 0
    ℹ fail 0
    ℹ cancelled 0
    ℹ skipped 1
    ℹ todo 0
    ℹ duration_ms 229.591055
- run: tap, empty
  verdict: no test
  output: |
    TAP version 13
    # Subtest: empty.test.js
    ok 1 - empty.test.js
      ---
      duration_ms: 144.556074
      type: 'test'
      ...
    1..1
    # tests 1
    # suites 0
    # pass 1
    # fail 0
    # cancelled 0
    # skipped 0
    # todo 0
    # duration_ms 159.841939
- run: tap, fail
  verdict: fail
  output: |
    TAP version 13
    # Subtest: adds
    ok 1 - adds
      ---
      duration_ms: 1.988143
      type: 'test'
      ...
    # Subtest: breaks
    not ok 2 - breaks
      ---
      duration_ms: 0.49123
      type: 'test'
      location: '/app/fail.test.js:3:1'
      failureType: 'testCodeFailure'
      error: 'no'
      code: 'ERR_TEST_FAILURE'
      stack: |-
        TestContext.<anonymous> (/app/fail.test.js:3:30)
        Test.runInAsyncScope (node:async_hooks:214:14)
        Test.run (node:internal/test_runner/test:1047:25)
        Test.processPendingSubtests (node:internal/test_runner/test:744:18)
        Test.postRun (node:internal/test_runner/test:1173:19)
        Test.run (node:internal/test_runner/test:1101:12)
        async startSubtestAfterBootstrap (node:internal/test_runner/harness:296:3)
      ...
    1..2
    # tests 2
    # suites 0
    # pass 1
    # fail 1
    # cancelled 0
    # skipped 0
    # todo 0
    # duration_ms 225.63653
- run: tap, none
  verdict: no test
  output: |
    TAP version 13
    1..0
    # Subtest: pass.test.js
    ok 1 - pass.test.js
      ---
      duration_ms: 203.807853
      type: 'test'
      ...
    1..1
    # tests 1
    # suites 0
    # pass 1
    # fail 0
    # cancelled 0
    # skipped 0
    # todo 0
    # duration_ms 221.430354
- run: tap, pass
  verdict: pass
  output: |
    TAP version 13
    # Subtest: adds
    ok 1 - adds
      ---
      duration_ms: 2.038397
      type: 'test'
      ...
    # Subtest: later
    ok 2 - later # SKIP
      ---
      duration_ms: 0.188502
      type: 'test'
      ...
    1..2
    # tests 2
    # suites 0
    # pass 1
    # fail 0
    # cancelled 0
    # skipped 1
    # todo 0
    # duration_ms 197.596261
- run: tap, skip
  verdict: no test
  output: |
    TAP version 13
    # Subtest: later
    ok 1 - later # SKIP
      ---
      duration_ms: 2.108159
      type: 'test'
      ...
    1..1
    # tests 1
    # suites 0
    # pass 0
    # fail 0
    # cancelled 0
    # skipped 1
    # todo 0
    # duration_ms 212.440118
