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
    return features(login={"passes": True}) | {"evidence/login/shot.png": picture()}
