"""A browser step in words. Reports use this too, so it loads neither pydantic nor Playwright."""

import json


def in_words(step: object) -> str:
    """Such as `click button "Save"`. The step is as its author wrote it, and may be malformed."""
    if not isinstance(step, dict):
        return _argument(step)
    return ", ".join(f"{verb} {_argument(given)}" for verb, given in step.items())


def _argument(given: object) -> str:
    if not isinstance(given, dict):
        return json.dumps(given, ensure_ascii=False)
    rest, words = dict(given), []
    if "role" in rest and "name" in rest:
        words = [str(rest.pop("role")), _argument(rest.pop("name"))]
    # In this form, masking knows the value of a field that is labelled as a password.
    return " ".join([*words, *(f"{key}={_argument(value)}" for key, value in rest.items())])
