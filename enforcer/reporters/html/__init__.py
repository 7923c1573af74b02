"""One self-contained page for a reviewer. It loads nothing, and runs only its own filter script."""

import base64
import hashlib
import re
from contextlib import nullcontext
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from enforcer import __version__
from enforcer.check.report import Report
from enforcer.core.catalogue import RULES
from enforcer.core.text import counted, one_line, printable
from enforcer.reporters import blocks, history, phrases, words
from enforcer.reporters.grouping import group
from enforcer.reporters.html import chart, rows
from enforcer.reporters.html.media import Gallery


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_finalize,
    )
    environment.filters |= {"prose": _prose, "counted": counted, "one_line": one_line, "short": _short}
    environment.globals |= {"phrases": phrases, "history": history, "words": words}
    environment.globals |= {"blocks": blocks, "group": group, "rules": RULES}
    return environment


def render(report: Report) -> str:
    style, script = _asset("page.css"), _asset("filter.js")
    # Reading artifacts starts git again, and leaving the block ends it.
    with report.snapshot.repository if report.snapshot else nullcontext():
        sections = rows.sections(report, Gallery(report.snapshot))
    template = _templates().get_template("page.html")
    page = template.render(
        report=report,
        audit=report.history is not None,
        sections=sections,
        charts=chart.charts(report),
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; img-src data:; media-src data:; base-uri 'none'; form-action 'none'; "
        f"style-src '{_digest(style)}'; script-src '{_digest(script)}'",
    )
    # The page may be printed in a CI log, where a line that starts with two colons is a command.
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1&#58;:", page)


def _asset(name: str) -> str:
    return files(__name__).joinpath("templates", name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _finalize(value: object) -> object:
    return printable(value) if type(value) is str else value


def _prose(text: str) -> Markup:
    """Escaped text, with its backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _short(name: str) -> str:
    return name[:7] if re.fullmatch(r"[0-9a-f]{40,64}", name) else name
