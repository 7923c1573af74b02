"""The loop language: `*.loop` files, and the defaults in `loop.config` or `.looprc`."""
