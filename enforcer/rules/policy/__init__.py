"""`policy-loosened`: the configuration, the signers, and the hooks and workflows that run Enforcer."""
