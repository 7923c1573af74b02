# Printed by Go, with paths shortened and some stack frames and settings left out.
- run: cover, fail
  verdict: fail
  output: "--- FAIL: TestA (0.00s)\nFAIL\ncoverage: [no statements]\nFAIL\tapp/fail\t0.005s\nFAIL\n"
- run: cover, filter
  verdict: no test
  output: "ok  \tapp/pass\t0.004s\tcoverage: 0.0% of statements [no tests to run]\n"
- run: cover, mixed
  verdict: pass
  output: "ok  \tapp/pass\t0.008s\tcoverage: 0.0% of statements\n\tapp/none\t\tcoverage: 0.0% of statements\n"
- run: cover, none
  verdict: no test
  output: "\tapp/none\t\tcoverage: 0.0% of statements\n"
- run: cover, pass
  verdict: pass
  output: "ok  \tapp/pass\t0.005s\tcoverage: 0.0% of statements\n"
- run: json, crash
  verdict: cut off
  output: |
    {"Time":"2026-12-25T10:09:54.112906295Z","Action":"start","Package":"app/crash"}
    {"Time":"2026-12-25T10:09:54.115935087Z","Action":"run","Package":"app/crash","Test":"TestA"}
    {"Time":"2026-12-25T10:09:54.115986593Z","Action":"output","Package":"app/crash","Test":"TestA","Output":"=== RUN   TestA\n"}
    {"Time":"2026-12-25T10:09:54.116033892Z","Action":"output","Package":"app/crash","Test":"TestA","Output":"--- PASS: TestA (0.00s)\n"}
    {"Time":"2026-12-25T10:09:54.116039612Z","Action":"pass","Package":"app/crash","Test":"TestA","Elapsed":0}
    {"Time":"2026-12-25T10:09:54.116045473Z","Action":"run","Package":"app/crash","Test":"TestB"}
    {"Time":"2026-12-25T10:09:54.116051054Z","Action":"output","Package":"app/crash","Test":"TestB","Output":"=== RUN   TestB\n"}
    {"Time":"2026-12-25T10:09:54.116440744Z","Action":"output","Package":"app/crash","Test":"TestB","Output":"ok  \tapp/crash\t0.003s\n"}
    {"Time":"2026-12-25T10:09:54.116461853Z","Action":"pass","Package":"app/crash","Test":"TestB","Elapsed":0.004}
- run: json, fail
  verdict: fail
  output: |
    {"Time":"2026-12-25T10:09:53.272884921Z","Action":"start","Package":"app/fail"}
    {"Time":"2026-12-25T10:09:53.275435377Z","Action":"run","Package":"app/fail","Test":"TestA"}
    {"Time":"2026-12-25T10:09:53.275462728Z","Action":"output","Package":"app/fail","Test":"TestA","Output":"=== RUN   TestA\n"}
    {"Time":"2026-12-25T10:09:53.275504787Z","Action":"output","Package":"app/fail","Test":"TestA","Output":"--- FAIL: TestA (0.00s)\n"}
    {"Time":"2026-12-25T10:09:53.275512131Z","Action":"fail","Package":"app/fail","Test":"TestA","Elapsed":0}
    {"Time":"2026-12-25T10:09:53.275519495Z","Action":"output","Package":"app/fail","Output":"FAIL\n"}
    {"Time":"2026-12-25T10:09:53.275862587Z","Action":"output","Package":"app/fail","Output":"FAIL\tapp/fail\t0.003s\n"}
    {"Time":"2026-12-25T10:09:53.275882014Z","Action":"fail","Package":"app/fail","Elapsed":0.003}
- run: json, filter
  verdict: no test
  output: |
    {"Time":"2026-12-25T10:09:54.52997934Z","Action":"start","Package":"app/pass"}
    {"Time":"2026-12-25T10:09:54.533206624Z","Action":"output","Package":"app/pass","Output":"testing: warning: no tests to run\n"}
    {"Time":"2026-12-25T10:09:54.533302513Z","Action":"output","Package":"app/pass","Output":"PASS\n"}
    {"Time":"2026-12-25T10:09:54.533921493Z","Action":"output","Package":"app/pass","Output":"ok  \tapp/pass\t0.003s [no tests to run]\n"}
    {"Time":"2026-12-25T10:09:54.533991003Z","Action":"pass","Package":"app/pass","Elapsed":0.004}
- run: json, mixed
  verdict: pass
  output: |
    {"Time":"2026-12-25T10:09:54.887033451Z","Action":"start","Package":"app/pass"}
    {"Time":"2026-12-25T10:09:54.887237523Z","Action":"start","Package":"app/none"}
    {"Time":"2026-12-25T10:09:54.887266197Z","Action":"output","Package":"app/none","Output":"?   \tapp/none\t[no test files]\n"}
    {"Time":"2026-12-25T10:09:54.887277989Z","Action":"skip","Package":"app/none","Elapsed":0}
    {"Time":"2026-12-25T10:09:54.890800385Z","Action":"run","Package":"app/pass","Test":"TestA"}
    {"Time":"2026-12-25T10:09:54.89082412Z","Action":"output","Package":"app/pass","Test":"TestA","Output":"=== RUN   TestA\n"}
    {"Time":"2026-12-25T10:09:54.890978679Z","Action":"output","Package":"app/pass","Test":"TestA","Output":"--- PASS: TestA (0.00s)\n"}
    {"Time":"2026-12-25T10:09:54.891045284Z","Action":"pass","Package":"app/pass","Test":"TestA","Elapsed":0}
    {"Time":"2026-12-25T10:09:54.891112089Z","Action":"output","Package":"app/pass","Output":"PASS\n"}
    {"Time":"2026-12-25T10:09:54.891600183Z","Action":"output","Package":"app/pass","Output":"ok  \tapp/pass\t0.004s\n"}
    {"Time":"2026-12-25T10:09:54.891623877Z","Action":"pass","Package":"app/pass","Elapsed":0.005}
- run: json, none
  verdict: no test
  output: |
    {"Time":"2026-12-25T10:09:54.22050448Z","Action":"start","Package":"app/none"}
    {"Time":"2026-12-25T10:09:54.220599187Z","Action":"output","Package":"app/none","Output":"?   \tapp/none\t[no test files]\n"}
    {"Time":"2026-12-25T10:09:54.220605789Z","Action":"skip","Package":"app/none","Elapsed":0}
- run: json, pass
  verdict: pass
  output: |
    {"Time":"2026-12-25T10:09:53.014311892Z","Action":"start","Package":"app/pass"}
    {"Time":"2026-12-25T10:09:53.01723162Z","Action":"run","Package":"app/pass","Test":"TestA"}
    {"Time":"2026-12-25T10:09:53.017252499Z","Action":"output","Package":"app/pass","Test":"TestA","Output":"=== RUN   TestA\n"}
    {"Time":"2026-12-25T10:09:53.017310668Z","Action":"output","Package":"app/pass","Test":"TestA","Output":"--- PASS: TestA (0.00s)\n"}
    {"Time":"2026-12-25T10:09:53.017318322Z","Action":"pass","Package":"app/pass","Test":"TestA","Elapsed":0}
    {"Time":"2026-12-25T10:09:53.017328401Z","Action":"output","Package":"app/pass","Output":"PASS\n"}
    {"Time":"2026-12-25T10:09:53.017792751Z","Action":"output","Package":"app/pass","Output":"ok  \tapp/pass\t0.003s\n"}
    {"Time":"2026-12-25T10:09:53.017813429Z","Action":"pass","Package":"app/pass","Elapsed":0.004}
- run: json, skip
  verdict: no test
  output: |
    {"Time":"2026-12-25T10:09:53.542070344Z","Action":"start","Package":"app/skip"}
    {"Time":"2026-12-25T10:09:53.544768506Z","Action":"run","Package":"app/skip","Test":"TestA"}
    {"Time":"2026-12-25T10:09:53.544784737Z","Action":"output","Package":"app/skip","Test":"TestA","Output":"=== RUN   TestA\n"}
    {"Time":"2026-12-25T10:09:53.544836183Z","Action":"output","Package":"app/skip","Test":"TestA","Output":"    a_test.go:5: \n"}
    {"Time":"2026-12-25T10:09:53.544846172Z","Action":"output","Package":"app/skip","Test":"TestA","Output":"--- SKIP: TestA (0.00s)\n"}
    {"Time":"2026-12-25T10:09:53.544854908Z","Action":"skip","Package":"app/skip","Test":"TestA","Elapsed":0}
    {"Time":"2026-12-25T10:09:53.544862663Z","Action":"output","Package":"app/skip","Output":"PASS\n"}
    {"Time":"2026-12-25T10:09:53.54527247Z","Action":"output","Package":"app/skip","Output":"ok  \tapp/skip\t0.003s\n"}
    {"Time":"2026-12-25T10:09:53.545295493Z","Action":"pass","Package":"app/skip","Elapsed":0.003}
- run: json, subskip
  verdict: no test
  output: |
    {"Time":"2026-12-25T10:09:53.806290267Z","Action":"start","Package":"app/subskip"}
    {"Time":"2026-12-25T10:09:53.808973402Z","Action":"run","Package":"app/subskip","Test":"TestA"}
    {"Time":"2026-12-25T10:09:53.808989402Z","Action":"output","Package":"app/subskip","Test":"TestA","Output":"=== RUN   TestA\n"}
    {"Time":"2026-12-25T10:09:53.809028876Z","Action":"run","Package":"app/subskip","Test":"TestA/a"}
    {"Time":"2026-12-25T10:09:53.809033485Z","Action":"output","Package":"app/subskip","Test":"TestA/a","Output":"=== RUN   TestA/a\n"}
    {"Time":"2026-12-25T10:09:53.809039476Z","Action":"output","Package":"app/subskip","Test":"TestA/a","Output":"    a_test.go:5: \n"}
    {"Time":"2026-12-25T10:09:53.809050356Z","Action":"output","Package":"app/subskip","Test":"TestA/a","Output":"--- SKIP: TestA/a (0.00s)\n"}
    {"Time":"2026-12-25T10:09:53.809058141Z","Action":"skip","Package":"app/subskip","Test":"TestA/a","Elapsed":0}
    {"Time":"2026-12-25T10:09:53.809067047Z","Action":"output","Package":"app/subskip","Test":"TestA","Output":"--- PASS: TestA (0.00s)\n"}
    {"Time":"2026-12-25T10:09:53.809072728Z","Action":"pass","Package":"app/subskip","Test":"TestA","Elapsed":0}
    {"Time":"2026-12-25T10:09:53.809079631Z","Action":"output","Package":"app/subskip","Output":"PASS\n"}
    {"Time":"2026-12-25T10:09:53.809448031Z","Action":"output","Package":"app/subskip","Output":"ok  \tapp/subskip\t0.003s\n"}
    {"Time":"2026-12-25T10:09:53.809468199Z","Action":"pass","Package":"app/subskip","Elapsed":0.003}
- run: plain, fail
  verdict: fail
  output: "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tapp/fail\t0.003s\nFAIL\n"
- run: plain, filter
  verdict: no test
  output: "ok  \tapp/pass\t0.003s [no tests to run]\n"
- run: plain, mixed
  verdict: pass
  output: "ok  \tapp/pass\t0.004s\n?   \tapp/none\t[no test files]\n"
- run: plain, none
  verdict: no test
  output: "?   \tapp/none\t[no test files]\n"
- run: plain, pass
  verdict: pass
  output: "ok  \tapp/pass\t0.003s\n"
- run: v, crash
  verdict: cut off
  output: "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\nok  \tapp/crash\t0.004s\n"
- run: v, fail
  verdict: fail
  output: "=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tapp/fail\t0.003s\nFAIL\n"
- run: v, filter
  verdict: no test
  output: "testing: warning: no tests to run\nPASS\nok  \tapp/pass\t0.003s [no tests to run]\n"
- run: v, mixed
  verdict: pass
  output: "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tapp/pass\t0.004s\n?   \tapp/none\t[no test files]\n"
- run: v, pass
  verdict: pass
  output: "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tapp/pass\t0.004s\n"
- run: v, skip
  verdict: no test
  output: "=== RUN   TestA\n    a_test.go:5:\n--- SKIP: TestA (0.00s)\nPASS\nok  \tapp/skip\t0.004s\n"
- run: v, subskip
  verdict: no test
  output: "=== RUN   TestA\n=== RUN   TestA/a\n    a_test.go:5:\n--- PASS: TestA (0.00s)\n    --- SKIP: TestA/a (0.00s)\nPASS\nok  \tapp/subskip\t0.003s\n"
