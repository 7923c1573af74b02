import base64
import re

import pytest

from enforcer.core.git import Repository
from enforcer.core.masking import mask
from enforcer.runners.model import untrusted_environment

JWT = "eyJhbGciOiJFUzI1NiJ9.eyJhdWQiOiJtYWRlLXVwIn0.c2ln-bmF0_dXJl"


@pytest.mark.parametrize("token", [f"ghs_15368_{JWT}", "ghs_" + "a1" * 18, "ghp_" + "a1" * 18])
def test_a_github_token_is_masked_whole_and_kept_from_a_replay(monkeypatch, token):
    assert mask(f"cloning with {token} now") == "cloning with *** now"
    monkeypatch.setenv("HARMLESS", token)
    assert "HARMLESS" not in untrusted_environment()


KEY = "Zq81made7Up4Value92xKf03Lm"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ('{"access_token": "X", "expires_in": 3600}', '{"access_token": "***", "expires_in": 3600}'),
        ("{'apiKey': 'X', 'key': 'colour'}", "{'apiKey': '***', 'key': 'colour'}"),
        (r'{"text": "{\"password\":\"X\"}"}', r'{"text": "{\"password\":\"***\"}"}'),
        ('{"password": 48151623, "total_tokens": 12}', '{"password": "***", "total_tokens": 12}'),
        (
            '{"credentials": {"a": ["X"], "type": "service1"}}',
            '{"credentials": {"a": ["***"], "type": "service1"}}',
        ),
        ('{"value": "X", "name": "X-Api-Key"}', '{"value": "***", "name": "X-Api-Key"}'),
        ('{"cookies": [{"name": "a", "path": "/", "value": "X"}]}', None),
        ("> Cookie: theme=dark; sid=X\n> Accept: */*", "> Cookie: ***\n> Accept: */*"),
        ("< set-cookie: a=X; HttpOnly", "< set-cookie: ***"),
        ("> Authorization: Basic X==", "> Authorization: Basic ***"),
        ("curl -H 'X-Api-Key: X' -u me:X localhost", None),
        ("GET /a?page=2&api_key=X&q=1", None),
        ("DB_PASS=X run --client-secret X --port 8080", None),
        ("[('x-auth-token', 'X')]", None),
        ('<input name="csrf_token" type="hidden" value="X"><password>X</password>', None),
        ("postgres://app:X@db/app", None),
        ('{"token": "X"}\nwelcome, X', None),
    ],
)
def test_what_stands_beside_a_secret_name_is_masked(text, masked):
    given = re.sub(r"\bX\b(?!-)", KEY, text)
    assert mask(given) == (masked or given.replace(KEY, "***"))


@pytest.mark.parametrize(
    "text",
    [
        "test_password_reset: FAILED",
        "tests/test_token.py::test_expiry PASSED",
        "invalid token: it has expired",
        '{"token_type": "bearer", "has_password": true, "passes": 3, "key": "Enter"}',
        'curl -H "Authorization: Bearer $API_TOKEN" -H "X-Api-Key: ${KEY}" localhost:8080',
        "SECRET_KEY=test-secret pytest -k token",
        "token = make_token(user)",
        "postgres on localhost:54321 answered true in development, for 3600000 ms",
    ],
)
def test_ordinary_text_stays_readable(monkeypatch, text):
    ordinary = {
        "DB_PASSWORD": "postgres",
        "AUTH_PORT": "54321",
        "AUTH_HOST": "localhost:54321",
        "USE_AUTH": "true",
    }
    for name, value in (ordinary | {"TOKEN_TTL": "3600000", "SECRET_KEY": "development"}).items():
        monkeypatch.setenv(name, value)
    assert mask(text) == text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"assert '{KEY[:9]}...{KEY[-7:]}' == ''", "assert '***...***' == ''"),
        (f"FAILED test_a[{KEY[:6]}…", "FAILED test_a[***…"),
        (f"| {KEY[:13]}\n| {KEY[13:]}", "| ***\n| ***"),
        (base64.b64encode(KEY.encode()).decode(), "***="),
    ],
)
def test_a_value_that_a_runner_shortened_or_encoded_is_masked(monkeypatch, text, masked):
    monkeypatch.setenv("SHOP_TOKEN", KEY)
    assert mask(text) == masked


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("path", [".env", "apps/web/.env.local", "deploy/prod.env"])
def test_the_projects_env_files_are_read_as_people_save_them(repo, path, encoding):
    lines = [
        "export STRIPE_KEY='p@ss w&rd 1' # live",
        "PORT=8080",
        "DATABASE_URL=mysql://app:sw0rdfish@db/shop",
    ]
    repo.write({".gitignore": ".env*\n*.env\n", path: "\r\n".join(lines).encode(encoding)})
    Repository.discover(repo.root)
    assert mask("p@ss w&rd 1, p%40ss+w%26rd+1, sw0rdfish, db/shop, 8080") == "***, ***, ***, db/shop, 8080"
