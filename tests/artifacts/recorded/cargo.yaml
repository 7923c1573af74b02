# Printed by Cargo 1.95, with paths shortened and some stack frames and settings left out.
- run: plain, fail
  verdict: fail
  output: |2
        Finished `test` profile [unoptimized + debuginfo] target(s) in 0.02s
         Running unittests src/lib.rs (target/debug/deps/app-71ce70495b798487)

    running 1 test
    test fail_a ... FAILED

    failures:

    ---- fail_a stdout ----

    thread 'fail_a' (4353) panicked at src/lib.rs:2:21:
    explicit panic
    stack backtrace:
       0: __rustc::rust_begin_unwind
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
       1: core::panicking::panic_fmt
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
       2: core::panicking::panic
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:150:5
       3: app::fail_a
                 at ./src/lib.rs:2:21
       4: app::fail_a::{{closure}}
                 at ./src/lib.rs:2:20
       5: core::ops::function::FnOnce::call_once
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
       6: <fn() -> core::result::Result<(), alloc::string::String> as core::ops::function::FnOnce<()>>::call_once
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
    note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.


    failures:
        fail_a

    test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.14s

    error: test failed, to rerun pass `--lib`
- run: plain, none
  verdict: no test
  output: |2+
        Finished `test` profile [unoptimized + debuginfo] target(s) in 0.01s
         Running unittests src/lib.rs (target/debug/deps/app-71ce70495b798487)

    running 0 tests

    test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 5 filtered out; finished in 0.00s

- run: plain, pass
  verdict: pass
  output: |2+
       Compiling app v0.1.0 (/app)
        Finished `test` profile [unoptimized + debuginfo] target(s) in 0.36s
         Running unittests src/lib.rs (target/debug/deps/app-71ce70495b798487)

    running 1 test
    test pass_a ... ok

    test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.00s

- run: q, crash
  verdict: cut off
  output: |2-

    running 2 tests
    .
- run: q, fail
  verdict: fail
  output: |2

    running 1 test
    fail_a --- FAILED

    failures:

    ---- fail_a stdout ----

    thread 'fail_a' (4418) panicked at src/lib.rs:2:21:
    explicit panic
    stack backtrace:
       0: __rustc::rust_begin_unwind
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
       1: core::panicking::panic_fmt
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
       2: core::panicking::panic
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:150:5
       3: app::fail_a
                 at ./src/lib.rs:2:21
       4: app::fail_a::{{closure}}
                 at ./src/lib.rs:2:20
       5: core::ops::function::FnOnce::call_once
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
       6: <fn() -> core::result::Result<(), alloc::string::String> as core::ops::function::FnOnce<()>>::call_once
                 at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
    note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.


    failures:
        fail_a

    test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.13s

    error: test failed, to rerun pass `--lib`
- run: q, none
  verdict: no test
  output: |2+

    running 0 tests

    test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 5 filtered out; finished in 0.00s

- run: q, pass
  verdict: pass
  output: |2+

    running 1 test
    .
    test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.00s

- run: q, skip
  verdict: no test
  output: |2+

    running 1 test
    i
    test result: ok. 0 passed; 0 failed; 1 ignored; 0 measured; 4 filtered out; finished in 0.00s

...
