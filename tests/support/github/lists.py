"""Small contracts for the tests of the Action."""

from tests.support.repo import feature, picture

LIST = "feature_list.json"


def features(**changes):
    """Three open features, with these fields changed: `features(login={"passes": True})`."""
    names = ("login", "search", "export")
    return {LIST: {"features": [feature(name, **changes.get(name, {})) for name in names]}}


def softened(limit="900 ms", **changes):
    return features(login={"steps": ["Open login", f"Verify that login answers within {limit}"]}, **changes)


def proven():
    """One pass, with its work and a check that fails without that."""
    passed = features(login={"passes": True, "verify": {"run": "grep -q welcome login.txt"}})
    return self_reported() | passed | {"login.txt": "welcome\n"}


def self_reported():
    return features(login={"passes": True}) | {"evidence/login/shot.png": picture()}
