import jsonschema
import pytest

from enforcer.core.config import parse_config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.runners.spec import VerifySpec, parse_spec

SCHEMA = jsonschema.Draft202012Validator(VerifySpec.model_json_schema())


@pytest.mark.parametrize(
    "data",
    [
        {"run": "pytest", "locks": ["tests/a.py"], "timeout": 120},
        {"run": {"command": "app --bad", "exit": 2, "contains": "usage"}, "locks": "tests"},
        {"http": "/health"},
        {"http": ["/a", {"url": "/b", "method": "POST", "body": {"a": 1}, "json": {"ok": True}}]},
        {"file": ["README.md", {"path": ["*.md"], "absent": "TODO"}]},
        {"unchanged": "LICENSE"},
        {"unchanged": {"only": [], "dependencies": True}},
        {"browser": [{"open": "/"}, {"click": "Go"}, {"press": "Enter"}, {"text": "Hi"}]},
    ],
)
def test_the_model_and_its_schema_accept_each_form(data):
    assert parse_spec(data).runner in data
    SCHEMA.validate(data)


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        ({"locks": ["a"]}, "verify: needs exactly one of run, tests, http"),
        ({"run": "a", "file": "b"}, "it has run and file"),
        ({"command": "a"}, "unknown key `command` (the keys are run,"),
        ({"run": " "}, "is empty"),
        ({"run": ["a"]}, "verify.run: should be text or an object"),
        ({"run": "a", "timeout": 0}, "verify.timeout"),
        ({"run": "a", "timeout": True}, "verify.timeout"),
        ({"http": []}, "verify.http"),
        ({"http": {"url": "/", "staus": 200}}, "did you mean `status`?"),
        ({"file": {"path": "a", "exists": False, "contains": "b"}}, "has no text to check"),
        ({"unchanged": {}}, "needs `paths`"),
        ({"browser": [{"open": "/"}]}, "need an assertion"),
        ({"browser": [{"absent": "x"}]}, "must be `open`"),
        ({"browser": [{"open": "/", "text": "x"}]}, "verify.browser.1: needs exactly one"),
        ({"browser": [{"open": "/"}, {"visible": {}}]}, "verify.browser.2.visible: needs exactly one"),
    ],
)
def test_a_malformed_check_names_its_fault(data, problem):
    with pytest.raises(DocumentError) as raised:
        parse_spec(data)
    assert problem in raised.value.problem


@pytest.mark.parametrize(
    ("text", "problem"),
    [("[verify]\ntimeout = 0", "above 0"), ('[verify.server]\nrun = "a"\nurl = "localhost"', "http://")],
)
def test_settings_that_could_never_work_are_refused(text, problem):
    with pytest.raises(EnforcerError, match=problem):
        parse_config(text.encode())
