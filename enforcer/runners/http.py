"""The `http` runner: status, body and JSON. The requests of a list share their cookies."""

import json
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from enforcer.core.masking import MASK, is_secret_name, mask, secrets_in
from enforcer.core.network import NetworkError
from enforcer.core.text import one_line
from enforcer.runners.model import Observation, Pace, RunResult, Site, patience, result_of, set_apart
from enforcer.runners.server import absolute_url
from enforcer.runners.spec import HttpSpec, observe_text

if TYPE_CHECKING:
    from enforcer.core.network import HttpClient, Response

_SHOWN_CHARACTERS = 20_000


def run(requests: list[HttpSpec], site: Site) -> RunResult:
    from enforcer.core.network import HttpClient

    client = HttpClient(patience(site.timeout, site.pace.step, spare=2))
    slowest = 0.0
    log, observations, secrets = "", [], set[str]()
    for request in requests:
        name = f"{request.method.upper()} {request.url}"
        started = time.monotonic()
        try:
            response = _send(client, request, absolute_url(request.url, site))
        except NetworkError as error:
            detail = f"{name} got no answer: the server {error}"
            return RunResult(False, detail, log, judged=False, timed_out="timed out" in str(error))
        slowest = max(slowest, time.monotonic() - started)
        log += f"{name} -> {response.status} {response.content_type}\n"
        secrets |= secrets_in(json.dumps([request.headers, request.body, {"cookies": client.cookies}]))
        secrets |= secrets_in(response.text)
        log += set_apart(mask(response.text, secrets)[:_SHOWN_CHARACTERS])
        observations += _observe(name, request, response)
        if not all(observation.held for observation in observations):
            break
    return replace(result_of(observations, log), pace=Pace(step=slowest))


def _send(client: "HttpClient", request: HttpSpec, url: str) -> "Response":
    headers, body = {name.title(): value for name, value in request.headers.items()}, request.body
    if body is not None and not isinstance(body, str):
        body = json.dumps(body)
        headers.setdefault("Content-Type", "application/json")
    wants_redirect = 300 <= (request.status or 0) < 400
    content = None if body is None else body.encode()
    return client.send(url, request.method.upper(), headers, content, follow=not wants_redirect)


def _observe(name: str, request: HttpSpec, response: "Response") -> list[Observation]:
    held = response.status == request.status if request.status else 200 <= response.status < 300
    instead = "" if held else f", not {request.status or '2xx'}"
    observations = [Observation(held, f"{name} answered {response.status}{instead}")]
    observations += observe_text("the body", response.text, request)
    if "expected_json" in request.model_fields_set:
        try:
            differences = list(_differences(request.expected_json, json.loads(response.text), "$"))
        except (ValueError, RecursionError):
            differences = ["the body is not JSON"]
        observations += [Observation(False, difference) for difference in differences]
        observations += [] if differences else [Observation(True, "the JSON has the expected values")]
    return observations


def _differences(expected: Any, actual: Any, place: str) -> Iterator[str]:
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            if key in actual:
                yield from _differences(value, actual[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is missing"
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (wanted, found) in enumerate(zip(expected, actual, strict=True)):
            yield from _differences(wanted, found, f"{place}[{index}]")
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        is_secret = any(map(is_secret_name, re.split(r"[.\[]", place)))
        texts = (json.dumps(each, ensure_ascii=False) for each in (actual, expected))
        found, wanted = (
            MASK if is_secret and text.startswith('"') else one_line(mask(text)) for text in texts
        )
        yield f"{place} is {found}, not {wanted}"
