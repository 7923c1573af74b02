"""Sending findings to the webhook, where one is configured."""

import os
from dataclasses import replace

from enforcer.check.report import Report
from enforcer.core.config import Config
from enforcer.core.config.services import WebhookSettings


def webhook_of(config: Config) -> WebhookSettings | None:
    """The environment goes before the configuration."""
    url = os.environ.get("ENFORCER_WEBHOOK_URL")
    return replace(config.webhook or WebhookSettings(url), url=url) if url else config.webhook


def notify(config: Config, report: Report, event: str = "check") -> list[str]:
    """Returns warnings. No fault of the webhook changes a verdict."""
    if (webhook := webhook_of(config)) is None:
        return []
    from enforcer.integrations.webhook.delivery import deliver
    from enforcer.reporters import json, phrases

    return deliver(webhook, event, f"Enforcer {event}: {phrases.tally(report)}.", json.as_data(report))
