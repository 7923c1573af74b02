"""GitHub's published OpenAPI description, which the fake's requests and replies are held to."""

import json
from functools import cache

from jsonschema import Draft4Validator, validators

from tests.support.places import ROOT

TOOLS = ROOT / ".tools"
DESCRIPTION = TOOLS / "api.github.com.json"
_FILLERS = {"string": "x", "integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}


@cache
def _document():
    return json.loads(DESCRIPTION.read_bytes())


def _resolve(node):
    while "$ref" in node:
        path = node["$ref"].split("/")[1:]
        node = _document()
        for key in path:
            node = node[key]
    return node


def _nullable(keyword):
    """OpenAPI 3.0 says `nullable` where JSON Schema would list null."""

    def check(validator, value, instance, schema):
        if instance is not None or not schema.get("nullable"):
            yield from Draft4Validator.VALIDATORS[keyword](validator, value, instance, schema)

    return check


_Validator = validators.extend(
    Draft4Validator,
    {
        "$ref": lambda validator, ref, instance, _: validator.descend(instance, _resolve({"$ref": ref})),
        **{keyword: _nullable(keyword) for keyword in ("type", "enum", "allOf", "anyOf", "oneOf")},
    },
)


def _problems(schema, value):
    return [f"{error.json_path}: {error.message[:200]}" for error in _Validator(schema).iter_errors(value)]


class Operation:
    def __init__(self, method, template):
        self._operation = _document()["paths"][template][method.lower()]

    @property
    def open_to_apps(self):
        return self._operation["x-github"]["enabledForGitHubApps"]

    def request_problems(self, query, body):
        parameters = map(_resolve, self._operation.get("parameters", []))
        known = {item["name"]: _resolve(item["schema"]) for item in parameters if item["in"] == "query"}
        problems = [f"unknown parameter {name}" for name in query.keys() - known.keys()]
        for name in query.keys() & known.keys():
            is_number = known[name].get("type") == "integer" and query[name].isdecimal()
            problems += _problems(known[name], int(query[name]) if is_number else query[name])
        expected = self._operation.get("requestBody")
        if body is None:
            return problems + ["no body"] * bool(expected and expected.get("required"))
        if expected is None:
            return [*problems, "unexpected body"]
        schema = expected["content"]["application/json"]["schema"]
        return problems + _problems({**schema, "additionalProperties": False}, body)

    def reply(self, status, data):
        """The reply, with the required fields that the fake leaves out filled in, and its faults."""
        response = self._operation["responses"].get(str(status))
        if response is None:
            # Any operation can refuse a token or fail, and the description lists that for few of them.
            return data, [] if status >= 400 else [f"undocumented status {status}"]
        schema = _resolve(response).get("content", {}).get("application/json", {}).get("schema")
        if schema is None:
            return data, [] if data is None or status >= 400 else ["unexpected content"]
        problems = []
        data = _complete(schema, data, problems)
        return data, problems + _problems(schema, data)


def _complete(schema, value, problems):
    schema = _flattened(schema)
    if isinstance(value, list):
        return [_complete(schema["items"], item, problems) for item in value]
    if not isinstance(value, dict):
        return value
    known = schema.get("properties", {})
    problems += [f"invented field {name}" for name in value.keys() - known.keys()]
    filled = {name: _filler(known[name]) for name in schema.get("required", []) if name not in value}
    return filled | {name: _complete(known.get(name, {}), item, problems) for name, item in value.items()}


def _filler(schema):
    schema = _flattened(schema)
    if schema.get("nullable"):
        return None
    if "enum" in schema:
        return schema["enum"][0]
    return _complete(schema, _FILLERS[schema.get("type", "object")], [])


def _flattened(schema):
    schema = _resolve(schema)
    for choice in ("oneOf", "anyOf"):
        if choice in schema:
            return _flattened(schema[choice][0])
    return schema
