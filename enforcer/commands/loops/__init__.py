"""Running an agent in a plan-act-observe loop, over a loop file or over the contract."""
