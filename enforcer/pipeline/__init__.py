"""The steps of a check, in the order that `enforcer.check` runs them."""
