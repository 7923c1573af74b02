# Printed by node:test 20, with paths shortened and some stack frames and settings left out.
- run: dot, fail
  verdict: fail
  output: |
    .X

    Failed tests:

    ✖ breaks (0.415158ms)
      Error: no
          at TestContext.<anonymous> (/app/fail.test.js:3:30)
- run: dot, pass
  verdict: pass
  output: |
    ..
- run: junit, empty
  verdict: no test
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"/app/empty.test.js\" time=\"0.142995\" classname=\"test\"/>\n\t<!-- tests 1 -->\n\t<!-- suites 0 -->\n\t<!-- pass 1 -->\n\t<!-- fail 0 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 0 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 149.380148 -->\n</testsuites>\n"
- run: junit, fail
  verdict: fail
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"adds\" time=\"0.001622\" classname=\"test\"/>\n\t<testcase name=\"breaks\" time=\"0.000369\" classname=\"test\" failure=\"no\">\n\t\t<failure type=\"testCodeFailure\" message=\"no\">\n[Error [ERR_TEST_FAILURE]: no] {\n  code: 'ERR_TEST_FAILURE',\n  failureType: 'testCodeFailure',\n  cause: Error: no\n      at TestContext.&lt;anonymous> (/app/fail.test.js:3:30)\n}\n\t\t</failure>\n\t</testcase>\n\t<!-- tests 2 -->\n\t<!-- suites 0 -->\n\t<!-- pass 1 -->\n\t<!-- fail 1 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 0 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 179.649633 -->\n</testsuites>\n"
- run: junit, none
  verdict: no test
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"adds\" time=\"0.003142\" classname=\"test\">\n\t\t<skipped type=\"skipped\" message=\"test name does not match pattern\"/>\n\t</testcase>\n\t<testcase name=\"later\" time=\"0.000399\" classname=\"test\">\n\t\t<skipped type=\"skipped\" message=\"test name does not match pattern\"/>\n\t</testcase>\n\t<!-- tests 2 -->\n\t<!-- suites 0 -->\n\t<!-- pass 0 -->\n\t<!-- fail 0 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 2 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 237.842338 -->\n</testsuites>\n"
- run: junit, pass
  verdict: pass
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"adds\" time=\"0.003051\" classname=\"test\"/>\n\t<testcase name=\"later\" time=\"0.000302\" classname=\"test\">\n\t\t<skipped type=\"skipped\" message=\"true\"/>\n\t</testcase>\n\t<!-- tests 2 -->\n\t<!-- suites 0 -->\n\t<!-- pass 1 -->\n\t<!-- fail 0 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 1 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 141.374567 -->\n</testsuites>\n"
- run: junit, skip
  verdict: no test
  output: "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n\t<testcase name=\"later\" time=\"0.002455\" classname=\"test\">\n\t\t<skipped type=\"skipped\" message=\"true\"/>\n\t</testcase>\n\t<!-- tests 1 -->\n\t<!-- suites 0 -->\n\t<!-- pass 0 -->\n\t<!-- fail 0 -->\n\t<!-- cancelled 0 -->\n\t<!-- skipped 1 -->\n\t<!-- todo 0 -->\n\t<!-- duration_ms 186.103078 -->\n</testsuites>\n"
- run: spec, empty
  verdict: no test
  output: |
    ✔ /app/empty.test.js (147.92327ms)
    ℹ tests 1
    ℹ suites 0
    ℹ pass 1
    ℹ fail 0
    ℹ cancelled 0
    ℹ skipped 0
    ℹ todo 0
    ℹ duration_ms 156.373975
- run: spec, fail
  verdict: fail
  output: |
    ✔ adds (1.993804ms)
    ✖ breaks (0.405219ms)
      Error: no
          at TestContext.<anonymous> (/app/fail.test.js:3:30)

    ℹ tests 2
    ℹ suites 0
    ℹ pass 1
    ℹ fail 1
    ℹ cancelled 0
    ℹ skipped 0
    ℹ todo 0
    ℹ duration_ms 148.22802

    ✖ failing tests:

    test at fail.test.js:3:1
    ✖ breaks (0.405219ms)
      Error: no
          at TestContext.<anonymous> (/app/fail.test.js:3:30)
- run: spec, none
  verdict: no test
  output: |
    ﹣ adds (1.678003ms) # test name does not match pattern
    ﹣ later (0.163005ms) # test name does not match pattern
    ℹ tests 2
    ℹ suites 0
    ℹ pass 0
    ℹ fail 0
    ℹ cancelled 0
    ℹ skipped 2
    ℹ todo 0
    ℹ duration_ms 161.729585
- run: spec, pass
  verdict: pass
  output: |
    ✔ adds (1.729319ms)
    ﹣ later (0.161512ms) # SKIP
    ℹ tests 2
    ℹ suites 0
    ℹ pass 1
    ℹ fail 0
    ℹ cancelled 0
    ℹ skipped 1
    ℹ todo 0
    ℹ duration_ms 163.970731
- run: spec, skip
  verdict: no test
  output: |
    ﹣ later (4.638957ms) # SKIP
    ℹ tests 1
    ℹ suites 0
    ℹ pass 0
    ℹ fail 0
    ℹ cancelled 0
    ℹ skipped 1
    ℹ todo 0
    ℹ duration_ms 196.211256
- run: tap, empty
  verdict: no test
  output: |
    TAP version 13
    # Subtest: /app/empty.test.js
    ok 1 - /app/empty.test.js
      ---
      duration_ms: 146.874004
      ...
    1..1
    # tests 1
    # suites 0
    # pass 1
    # fail 0
    # cancelled 0
    # skipped 0
    # todo 0
    # duration_ms 155.346501
- run: tap, fail
  verdict: fail
  output: |
    TAP version 13
    # Subtest: adds
    ok 1 - adds
      ---
      duration_ms: 2.204359
      ...
    # Subtest: breaks
    not ok 2 - breaks
      ---
      duration_ms: 0.46411
      location: '/app/fail.test.js:3:1'
      failureType: 'testCodeFailure'
      error: 'no'
      code: 'ERR_TEST_FAILURE'
      stack: |-
        TestContext.<anonymous> (/app/fail.test.js:3:30)
        Test.runInAsyncScope (node:async_hooks:206:9)
        Test.run (node:internal/test_runner/test:796:25)
        Test.processPendingSubtests (node:internal/test_runner/test:526:18)
        Test.postRun (node:internal/test_runner/test:889:19)
        Test.run (node:internal/test_runner/test:835:12)
        async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
      ...
    1..2
    # tests 2
    # suites 0
    # pass 1
    # fail 1
    # cancelled 0
    # skipped 0
    # todo 0
    # duration_ms 183.833057
- run: tap, none
  verdict: no test
  output: |
    TAP version 13
    # Subtest: adds
    ok 1 - adds # SKIP test name does not match pattern
      ---
      duration_ms: 1.728737
      ...
    # Subtest: later
    ok 2 - later # SKIP test name does not match pattern
      ---
      duration_ms: 0.199314
      ...
    1..2
    # tests 2
    # suites 0
    # pass 0
    # fail 0
    # cancelled 0
    # skipped 2
    # todo 0
    # duration_ms 178.785785
- run: tap, pass
  verdict: pass
  output: |
    TAP version 13
    # Subtest: adds
    ok 1 - adds
      ---
      duration_ms: 2.61152
      ...
    # Subtest: later
    ok 2 - later # SKIP
      ---
      duration_ms: 0.24562
      ...
    1..2
    # tests 2
    # suites 0
    # pass 1
    # fail 0
    # cancelled 0
    # skipped 1
    # todo 0
    # duration_ms 200.40466
- run: tap, skip
  verdict: no test
  output: |
    TAP version 13
    # Subtest: later
    ok 1 - later # SKIP
      ---
      duration_ms: 2.346534
      ...
    1..1
    # tests 1
    # suites 0
    # pass 0
    # fail 0
    # cancelled 0
    # skipped 1
    # todo 0
    # duration_ms 153.461291
