"""Report in, text out. Each format is a module with `render(report) -> str`, imported when asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from enforcer.core.masking import mask

if TYPE_CHECKING:
    from enforcer.check.report import Report

FORMATS = {
    "text": "enforcer.reporters.text",
    "json": "enforcer.reporters.json",
    "markdown": "enforcer.reporters.markdown",
    "github": "enforcer.reporters.annotations",
    "sarif": "enforcer.reporters.sarif",
    "html": "enforcer.reporters.html",
    "gitlab": "enforcer.reporters.code_quality",
    "junit": "enforcer.reporters.junit",
}


def render(report: "Report", format_name: str) -> str:
    rendered: str = import_module(FORMATS[format_name]).render(report)
    return mask(rendered, by_name=False)


def render_failure(cause: str, remedy: str, format_name: str) -> str | None:
    """For a run that could not check. None where the format has no way to say so."""
    writer = getattr(import_module(FORMATS[format_name]), "render_failure", None)
    return writer(mask(cause), remedy) if writer else None
