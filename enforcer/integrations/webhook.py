"""Sending findings to the webhook: one signed message, tried a bounded number of times."""

import hmac
import json
import os
import uuid
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from enforcer.check.report import Report
from enforcer.core.config import Config, WebhookSettings
from enforcer.core.masking import mask
from enforcer.reporters.json import as_data
from enforcer.reporters.phrases import tally


def webhook_of(config: Config) -> WebhookSettings | None:
    """The environment goes before the configuration."""
    url = os.environ.get("ENFORCER_WEBHOOK_URL")
    return replace(config.webhook or WebhookSettings(url), url=url) if url else config.webhook


def notify(config: Config, report: Report, event: str = "check") -> list[str]:
    """Returns warnings. No fault of the webhook changes a verdict."""
    if (webhook := webhook_of(config)) is None:
        return []
    return deliver(webhook, event, f"Enforcer {event}: {tally(report)}.", as_data(report))


def deliver(webhook: WebhookSettings, event: str, text: str, data: Mapping[str, object]) -> list[str]:
    """Returns warnings. Every attempt carries the same `delivery`, so that a receiver can drop repeats."""
    from enforcer.core.network import RETRY, NetworkError, post_json

    message = {
        "version": 1,
        "event": event,
        "delivery": str(uuid.uuid4()),
        "sent": datetime.now(UTC).isoformat(timespec="seconds"),
        "repository": os.environ.get("GITHUB_REPOSITORY"),
        "text": text,
        "data": data,
    }
    body = mask(json.dumps(message), by_name=False).encode()
    headers, warnings = {"X-Enforcer-Event": event}, []
    if secret := os.environ.get("ENFORCER_WEBHOOK_SECRET"):
        headers["X-Enforcer-Signature-256"] = (
            "sha256=" + hmac.digest(os.fsencode(secret), body, "sha256").hex()
        )
    else:
        warnings.append("Warning: the webhook's message is not signed; set ENFORCER_WEBHOOK_SECRET.")
    try:
        post_json(webhook.url, body, headers, webhook.timeout, RETRY.new(allowed_methods={"POST"}))
    except NetworkError as error:
        return [f"Warning: the webhook {error}. The verdict stands."]
    return warnings
