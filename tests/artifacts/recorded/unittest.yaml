# Printed by unittest of Python 3.11, with paths shortened and some stack frames and settings left out.
- run: plain, crash
  verdict: cut off
  output: .
- run: plain, fail
  verdict: fail
  output: |
    .F
    ======================================================================
    FAIL: test_b (t_fail.A.test_b)
    ----------------------------------------------------------------------
    Traceback (most recent call last):
      File "/app/t_fail.py", line 4, in test_b
        def test_b(self): assert 0
                          ^^^^^^^^
    AssertionError

    ----------------------------------------------------------------------
    Ran 2 tests in 0.001s

    FAILED (failures=1)
- run: plain, none
  verdict: no test
  output: |
    s
    ----------------------------------------------------------------------
    Ran 0 tests in 0.000s

    OK (skipped=1)
- run: plain, pass
  verdict: pass
  output: |
    .s
    ----------------------------------------------------------------------
    Ran 1 test in 0.000s

    OK (skipped=1)
- run: plain, skip
  verdict: no test
  output: |
    s
    ----------------------------------------------------------------------
    Ran 1 test in 0.000s

    OK (skipped=1)
- run: plain, xfail
  verdict: no test
  output: |
    x
    ----------------------------------------------------------------------
    Ran 1 test in 0.001s

    OK (expected failures=1)
- run: q, fail
  verdict: fail
  output: |
    ======================================================================
    FAIL: test_b (t_fail.A.test_b)
    ----------------------------------------------------------------------
    Traceback (most recent call last):
      File "/app/t_fail.py", line 4, in test_b
        def test_b(self): assert 0
                          ^^^^^^^^
    AssertionError

    ----------------------------------------------------------------------
    Ran 2 tests in 0.001s

    FAILED (failures=1)
- run: q, none
  verdict: no test
  output: |
    ----------------------------------------------------------------------
    Ran 0 tests in 0.000s

    OK (skipped=1)
- run: q, skip
  verdict: no test
  output: |
    ----------------------------------------------------------------------
    Ran 1 test in 0.000s

    OK (skipped=1)
- run: q, xfail
  verdict: no test
  output: |
    ----------------------------------------------------------------------
    Ran 1 test in 0.001s

    OK (expected failures=1)
- run: v, crash
  verdict: cut off
  output: |-
    test_a (t_crash.A.test_a) ... ok
    test_b (t_crash.A.test_b) ...
- run: v, fail
  verdict: fail
  output: |
    test_a (t_fail.A.test_a) ... ok
    test_b (t_fail.A.test_b) ... FAIL

    ======================================================================
    FAIL: test_b (t_fail.A.test_b)
    ----------------------------------------------------------------------
    Traceback (most recent call last):
      File "/app/t_fail.py", line 4, in test_b
        def test_b(self): assert 0
                          ^^^^^^^^
    AssertionError

    ----------------------------------------------------------------------
    Ran 2 tests in 0.001s

    FAILED (failures=1)
- run: v, none
  verdict: no test
  output: |
    setUpClass (t_none.B) ... skipped 'no db'

    ----------------------------------------------------------------------
    Ran 0 tests in 0.000s

    OK (skipped=1)
- run: v, pass
  verdict: pass
  output: |
    test_a (t_pass.A.test_a) ... ok
    setUpClass (t_pass.B) ... skipped 'no db'

    ----------------------------------------------------------------------
    Ran 1 test in 0.000s

    OK (skipped=1)
- run: v, skip
  verdict: no test
  output: |
    test_a (t_skip.A.test_a) ... skipped 'x'

    ----------------------------------------------------------------------
    Ran 1 test in 0.003s

    OK (skipped=1)
- run: v, xfail
  verdict: no test
  output: |
    test_a (t_xfail.A.test_a) ... expected failure

    ----------------------------------------------------------------------
    Ran 1 test in 0.002s

    OK (expected failures=1)
