"""`enforcer doctor`: which guards can really fire. It changes nothing, and uses no network."""
