import pytest

from enforcer.core.masking import mask
from enforcer.runners.steps import in_words


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"open": "/cart"}, 'open "/cart"'),
        ({"click": {"name": "Empty cart", "role": "button"}}, 'click button "Empty cart"'),
        ({"count": {"role": "listitem", "equals": 3}}, 'count role="listitem" equals=3'),
        ("reload", '"reload"'),
    ],
)
def test_a_step_reads_without_braces(step, words):
    assert in_words(step) == words


@pytest.mark.parametrize("field", [{"label": "Password"}, {"role": "textbox", "name": "Password"}])
def test_a_typed_password_is_still_masked(field):
    assert mask(in_words({"fill": field | {"value": "hunter2"}})).endswith('"Password" value="***"')
