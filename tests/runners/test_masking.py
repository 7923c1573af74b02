import pytest

from enforcer.runners.environment import untrusted_environment
from enforcer.runners.masking import mask

JWT = "eyJhbGciOiJFUzI1NiJ9.eyJhdWQiOiJtYWRlLXVwIn0.c2ln-bmF0_dXJl"


@pytest.mark.parametrize("token", [f"ghs_15368_{JWT}", "ghs_" + "a1" * 18, "ghp_" + "a1" * 18])
def test_a_github_token_is_masked_whole_and_kept_from_a_replay(monkeypatch, token):
    assert mask(f"cloning with {token} now") == "cloning with *** now"
    monkeypatch.setenv("HARMLESS", token)
    assert "HARMLESS" not in untrusted_environment()
