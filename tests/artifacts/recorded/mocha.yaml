# Printed by Mocha, with paths shortened and some stack frames and settings left out.
- run: dot, fail
  verdict: fail
  output: |2+


      .!

      1 passing (3ms)
      1 failing

      1) breaks:
         Error: no
          at Context.<anonymous> (fail.test.js:3:28)



- run: dot, none
  verdict: no test
  output: |2+



      0 passing (1ms)

- run: dot, pass
  verdict: pass
  output: |2+


      .,

      1 passing (2ms)
      1 pending

- run: dot, skip
  verdict: no test
  output: |2+


      ,

      0 passing (2ms)
      1 pending

- run: json-stream, crash
  verdict: cut off
  output: |
    ["start",{"total":2}]
    ["pass",{"title":"adds","fullTitle":"adds","file":"/app/crash.test.js","duration":0,"currentRetry":0,"speed":"fast"}]
- run: json-stream, fail
  verdict: fail
  output: |
    ["start",{"total":2}]
    ["pass",{"title":"adds","fullTitle":"adds","file":"/app/fail.test.js","duration":0,"currentRetry":0,"speed":"fast"}]
    ["fail",{"title":"breaks","fullTitle":"breaks","file":"/app/fail.test.js","duration":0,"currentRetry":0,"err":"no","stack":"Error: no\n    at Context.<anonymous> (fail.test.js:3:28)\n    at process.processImmediate (node:internal/timers:483:21)"}]
    ["end",{"suites":0,"tests":2,"passes":1,"pending":0,"failures":1,"start":"2026-12-25T10:09:25.556Z","end":"2026-12-25T10:09:25.560Z","duration":4}]
- run: json-stream, none
  verdict: no test
  output: |
    ["start",{"total":2}]
    ["end",{"suites":0,"tests":0,"passes":0,"pending":0,"failures":0,"start":"2026-12-25T10:09:27.375Z","end":"2026-12-25T10:09:27.375Z","duration":0}]
- run: json-stream, pass
  verdict: pass
  output: |
    ["start",{"total":2}]
    ["pass",{"title":"adds","fullTitle":"adds","file":"/app/pass.test.js","duration":0,"currentRetry":0,"speed":"fast"}]
    ["end",{"suites":0,"tests":2,"passes":1,"pending":1,"failures":0,"start":"2026-12-25T10:09:25.201Z","end":"2026-12-25T10:09:25.204Z","duration":3}]
- run: json-stream, skip
  verdict: no test
  output: |
    ["start",{"total":1}]
    ["end",{"suites":0,"tests":1,"passes":0,"pending":1,"failures":0,"start":"2026-12-25T10:09:25.845Z","end":"2026-12-25T10:09:25.847Z","duration":2}]
- run: json, fail
  verdict: fail
  output: |-
    {
      "stats": {
        "suites": 0,
        "tests": 2,
        "passes": 1,
        "pending": 0,
        "failures": 1,
        "start": "2026-12-25T10:09:23.163Z",
        "end": "2026-12-25T10:09:23.165Z",
        "duration": 2
      },
      "tests": [
        {
          "title": "adds",
          "fullTitle": "adds",
          "file": "/app/fail.test.js",
          "duration": 0,
          "currentRetry": 0,
          "speed": "fast",
          "err": {}
        },
        {
          "title": "breaks",
          "fullTitle": "breaks",
          "file": "/app/fail.test.js",
          "duration": 0,
          "currentRetry": 0,
          "err": {
            "stack": "Error: no\n    at Context.<anonymous> (fail.test.js:3:28)\n    at process.processImmediate (node:internal/timers:483:21)",
            "message": "no"
          }
        }
      ],
      "pending": [],
      "failures": [
        {
          "title": "breaks",
          "fullTitle": "breaks",
          "file": "/app/fail.test.js",
          "duration": 0,
          "currentRetry": 0,
          "err": {
            "stack": "Error: no\n    at Context.<anonymous> (fail.test.js:3:28)\n    at process.processImmediate (node:internal/timers:483:21)",
            "message": "no"
          }
        }
      ],
      "passes": [
        {
          "title": "adds",
          "fullTitle": "adds",
          "file": "/app/fail.test.js",
          "duration": 0,
          "currentRetry": 0,
          "speed": "fast",
          "err": {}
        }
      ]
    }
- run: json, none
  verdict: no test
  output: |-
    {
      "stats": {
        "suites": 0,
        "tests": 0,
        "passes": 0,
        "pending": 0,
        "failures": 0,
        "start": "2026-12-25T10:09:24.901Z",
        "end": "2026-12-25T10:09:24.901Z",
        "duration": 0
      },
      "tests": [],
      "pending": [],
      "failures": [],
      "passes": []
    }
- run: json, pass
  verdict: pass
  output: |-
    {
      "stats": {
        "suites": 0,
        "tests": 2,
        "passes": 1,
        "pending": 1,
        "failures": 0,
        "start": "2026-12-25T10:09:22.848Z",
        "end": "2026-12-25T10:09:22.849Z",
        "duration": 1
      },
      "tests": [
        {
          "title": "adds",
          "fullTitle": "adds",
          "file": "/app/pass.test.js",
          "duration": 0,
          "currentRetry": 0,
          "speed": "fast",
          "err": {}
        },
        {
          "title": "later",
          "fullTitle": "later",
          "file": "/app/pass.test.js",
          "currentRetry": 0,
          "err": {}
        }
      ],
      "pending": [
        {
          "title": "later",
          "fullTitle": "later",
          "file": "/app/pass.test.js",
          "currentRetry": 0,
          "err": {}
        }
      ],
      "failures": [],
      "passes": [
        {
          "title": "adds",
          "fullTitle": "adds",
          "file": "/app/pass.test.js",
          "duration": 0,
          "currentRetry": 0,
          "speed": "fast",
          "err": {}
        }
      ]
    }
- run: json, skip
  verdict: no test
  output: |-
    {
      "stats": {
        "suites": 0,
        "tests": 1,
        "passes": 0,
        "pending": 1,
        "failures": 0,
        "start": "2026-12-25T10:09:23.414Z",
        "end": "2026-12-25T10:09:23.414Z",
        "duration": 0
      },
      "tests": [
        {
          "title": "later",
          "fullTitle": "later",
          "file": "/app/skip.test.js",
          "currentRetry": 0,
          "err": {}
        }
      ],
      "pending": [
        {
          "title": "later",
          "fullTitle": "later",
          "file": "/app/skip.test.js",
          "currentRetry": 0,
          "err": {}
        }
      ],
      "failures": [],
      "passes": []
    }
- run: spec, fail
  verdict: fail
  output: |2+


      ✔ adds
      1) breaks

      1 passing (3ms)
      1 failing

      1) breaks:
         Error: no
          at Context.<anonymous> (fail.test.js:3:28)



- run: spec, none
  verdict: no test
  output: |2+


      0 passing (2ms)

- run: spec, pass
  verdict: pass
  output: |2+


      ✔ adds
      - later

      1 passing (3ms)
      1 pending

- run: spec, skip
  verdict: no test
  output: |2+


      - later

      0 passing (3ms)
      1 pending

- run: tap, fail
  verdict: fail
  output: |
    ok 1 adds
    not ok 2 breaks
      no
      Error: no
          at Context.<anonymous> (fail.test.js:3:28)
    # tests 2
    # pass 1
    # fail 1
    1..2
- run: tap, none
  verdict: no test
  output: |
    # tests 0
    # pass 0
    # fail 0
    1..0
- run: tap, pass
  verdict: pass
  output: |
    ok 1 adds
    ok 2 later # SKIP -
    # tests 1
    # pass 1
    # fail 0
    1..2
- run: tap, skip
  verdict: no test
  output: |
    ok 1 later # SKIP -
    # tests 0
    # pass 0
    # fail 0
    1..1
- run: xunit, fail
  verdict: fail
  output: |
    <testsuite name="Mocha Tests" tests="2" failures="0" errors="1" skipped="0" timestamp="Fri, 25 Dec 2026 10:09:27 GMT" time="0.003">
    <testcase classname="" name="adds" file="/app/fail.test.js" time="0"/>
    <testcase classname="" name="breaks" file="/app/fail.test.js" time="0"><failure>no
    Error: no
        at Context.&#x3C;anonymous&#x3E; (fail.test.js:3:28)
    </testsuite>
- run: xunit, none
  verdict: no test
  output: |
    <testsuite name="Mocha Tests" tests="0" failures="0" errors="0" skipped="0" timestamp="Fri, 25 Dec 2026 10:09:29 GMT" time="0.001">
    </testsuite>
- run: xunit, pass
  verdict: pass
  output: |
    <testsuite name="Mocha Tests" tests="2" failures="0" errors="0" skipped="1" timestamp="Fri, 25 Dec 2026 10:09:27 GMT" time="0.001">
    <testcase classname="" name="adds" file="/app/pass.test.js" time="0.001"/>
    <testcase classname="" name="later" file="/app/pass.test.js" time="0"><skipped/></testcase>
    </testsuite>
- run: xunit, skip
  verdict: no test
  output: |
    <testsuite name="Mocha Tests" tests="1" failures="0" errors="0" skipped="1" timestamp="Fri, 25 Dec 2026 10:09:28 GMT" time="0.001">
    <testcase classname="" name="later" file="/app/skip.test.js" time="0"><skipped/></testcase>
    </testsuite>
