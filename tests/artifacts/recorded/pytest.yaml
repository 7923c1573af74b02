# Printed by pytest 9, with paths shortened and some stack frames and settings left out.
- run: plain, crash
  verdict: cut off
  output: |-
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
    rootdir: /app
    collected 2 items

    test_crash.py .
- run: plain, exit
  verdict: cut off
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
    rootdir: /app
    collected 3 items

    test_exit.py .

    ============================== 1 passed in 0.24s ===============================
    !!!!!!!!!!!!!!!!!!!!!!!!!! _pytest.outcomes.Exit: bye !!!!!!!!!!!!!!!!!!!!!!!!!!
- run: plain, fail
  verdict: fail
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
    rootdir: /app
    collected 2 items

    test_fail.py .F                                                          [100%]

    =================================== FAILURES ===================================
    ____________________________________ test_b ____________________________________

    >   def test_b(): assert 0
                      ^^^^^^^^
    E   assert 0

    test_fail.py:3: AssertionError
    =========================== short test summary info ============================
    FAILED test_fail.py::test_b - assert 0
    ========================= 1 failed, 1 passed in 0.05s ==========================
- run: plain, none
  verdict: no test
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
    rootdir: /app
    collected 2 items / 2 deselected / 0 selected

    ============================ 2 deselected in 0.01s =============================
- run: plain, pass
  verdict: pass
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
    rootdir: /app
    collected 2 items

    test_pass.py .s                                                          [100%]

    ========================= 1 passed, 1 skipped in 0.01s =========================
- run: plain, skip
  verdict: no test
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
    rootdir: /app
    collected 2 items

    test_skip.py ss                                                          [100%]

    ============================== 2 skipped in 0.01s ==============================
- run: plain, xfail
  verdict: no test
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
    rootdir: /app
    collected 1 item

    test_xfail.py x                                                          [100%]

    ============================== 1 xfailed in 0.03s ==============================
- run: q, crash
  verdict: cut off
  output: .
- run: q, exit
  verdict: cut off
  output: |
    .
    1 passed in 0.27s
    !!!!!!!!!!!!!!!!!!!!!!!!!! _pytest.outcomes.Exit: bye !!!!!!!!!!!!!!!!!!!!!!!!!!
- run: q, fail
  verdict: fail
  output: |
    .F                                                                       [100%]
    =================================== FAILURES ===================================
    ____________________________________ test_b ____________________________________

    >   def test_b(): assert 0
                      ^^^^^^^^
    E   assert 0

    test_fail.py:3: AssertionError
    =========================== short test summary info ============================
    FAILED test_fail.py::test_b - assert 0
    1 failed, 1 passed in 0.04s
- run: q, none
  verdict: no test
  output: |2

    2 deselected in 0.01s
- run: q, pass
  verdict: pass
  output: |
    .s                                                                       [100%]
    1 passed, 1 skipped in 0.01s
- run: q, skip
  verdict: no test
  output: |
    ss                                                                       [100%]
    2 skipped in 0.01s
- run: q, xfail
  verdict: no test
  output: |
    x                                                                        [100%]
    1 xfailed in 0.03s
- run: qq, exit
  verdict: cut off
  output: |
    .
    !!!!!!!!!!!!!!!!!!!!!!!!!! _pytest.outcomes.Exit: bye !!!!!!!!!!!!!!!!!!!!!!!!!!
- run: qq, fail
  verdict: fail
  output: |
    .F                                                                       [100%]
    =================================== FAILURES ===================================
    ____________________________________ test_b ____________________________________

    >   def test_b(): assert 0
                      ^^^^^^^^
    E   assert 0

    test_fail.py:3: AssertionError
    =========================== short test summary info ============================
    FAILED test_fail.py::test_b - assert 0
- run: qq, pass
  verdict: pass
  output: |
    .s                                                                       [100%]
- run: qq, skip
  verdict: no test
  output: |
    ss                                                                       [100%]
- run: qq, xfail
  verdict: no test
  output: |
    x                                                                        [100%]
- run: v, crash
  verdict: cut off
  output: |-
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /app/.venv/bin/python
    cachedir: .pytest_cache
    rootdir: /app
    collecting ... collected 2 items

    test_crash.py::test_a PASSED                                             [ 50%]
    test_crash.py::test_b
- run: v, exit
  verdict: cut off
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /app/.venv/bin/python
    cachedir: .pytest_cache
    rootdir: /app
    collecting ... collected 3 items

    test_exit.py::test_a PASSED                                              [ 33%]
    test_exit.py::test_b

    ============================== 1 passed in 0.42s ===============================
    !!!!!!!!!!!!!!!!!!!!!!!!!! _pytest.outcomes.Exit: bye !!!!!!!!!!!!!!!!!!!!!!!!!!
- run: v, fail
  verdict: fail
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /app/.venv/bin/python
    cachedir: .pytest_cache
    rootdir: /app
    collecting ... collected 2 items

    test_fail.py::test_a PASSED                                              [ 50%]
    test_fail.py::test_b FAILED                                              [100%]

    =================================== FAILURES ===================================
    ____________________________________ test_b ____________________________________

    >   def test_b(): assert 0
                      ^^^^^^^^
    E   assert 0

    test_fail.py:3: AssertionError
    =========================== short test summary info ============================
    FAILED test_fail.py::test_b - assert 0
    ========================= 1 failed, 1 passed in 0.03s ==========================
- run: v, none
  verdict: no test
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /app/.venv/bin/python
    cachedir: .pytest_cache
    rootdir: /app
    collecting ... collected 2 items / 2 deselected / 0 selected

    ============================ 2 deselected in 0.02s =============================
- run: v, pass
  verdict: pass
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /app/.venv/bin/python
    cachedir: .pytest_cache
    rootdir: /app
    collecting ... collected 2 items

    test_pass.py::test_a PASSED                                              [ 50%]
    test_pass.py::test_b SKIPPED                                             [100%]

    ========================= 1 passed, 1 skipped in 0.01s =========================
- run: v, skip
  verdict: no test
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /app/.venv/bin/python
    cachedir: .pytest_cache
    rootdir: /app
    collecting ... collected 2 items

    test_skip.py::test_a SKIPPED                                             [ 50%]
    test_skip.py::test_b SKIPPED                                             [100%]

    ============================== 2 skipped in 0.01s ==============================
- run: v, xfail
  verdict: no test
  output: |
    ============================= test session starts ==============================
    platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /app/.venv/bin/python
    cachedir: .pytest_cache
    rootdir: /app
    collecting ... collected 1 item

    test_xfail.py::test_a XFAIL                                              [100%]

    ============================== 1 xfailed in 0.03s ==============================
