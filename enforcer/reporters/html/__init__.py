"""One self-contained page for a reviewer. It loads nothing, and runs only its own filter script."""

import base64
import hashlib
import io
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Literal, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from enforcer import __version__
from enforcer.artifacts import kind_of
from enforcer.check.report import ContractReport, Report, Revision
from enforcer.contracts.edits import steps_of
from enforcer.contracts.model import Criterion
from enforcer.core import limits
from enforcer.core.catalogue import RULES
from enforcer.core.documents.encoding import decode
from enforcer.core.findings import Finding
from enforcer.core.git import Snapshot
from enforcer.core.git.repository import is_oversized, lfs_object
from enforcer.core.masking import mask
from enforcer.core.patterns import regex
from enforcer.core.text import counted, one_line, printable
from enforcer.evidence.levels import Proof
from enforcer.reporters import blocks, history, phrases, words
from enforcer.reporters.agenda import Topic, agenda, folded, is_weak
from enforcer.reporters.phrases import group

_PAGE_BYTES = 24 * limits.MEGABYTE
_VIDEO_BYTES = 4 * limits.MEGABYTE
_PICTURE_BYTES = 300_000
_PICTURE_SIZE = (1600, 4000)
_LOG_START, _LOG_END = 2000, 8000
_PICTURE_TYPES = {"PNG": "png", "JPEG": "jpeg", "GIF": "gif", "WEBP": "webp"}
_VIDEO_TYPES = {"webm": "webm", "mp4": "mp4", "m4v": "mp4"}
_COLOUR_CODE = regex(r"\x1b\[[0-9;?]*[A-Za-z]")

# In the order of the progress bar.
_BADGES = (*reversed(phrases.KINDS), "skipped", "open")

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 940, 34, 214
_MOST_CHARTS = 6
_MOST_DATES = 6


def render(report: Report) -> str:
    topics = agenda(report)
    sections = topics.for_a_person | {"Notes": topics.notes}
    if report.history is not None:
        return page(report, sections, "audit", history.headline(report), history.evidence_line(report))
    return page(
        report, sections, "check", phrases.tally(report), topics.summary and f"To review: {topics.summary}"
    )


def page(report: Report, sections: Mapping[str, list[Topic]], command: str, headline: str, lead: str) -> str:
    """`sections` have what needs a person. Every criterion of the report follows them."""
    style, script = _asset("page.css"), _asset("filter.js")
    told = [topic.proof for topics in sections.values() for topic in topics if topic.proof]
    identities = set(map(id, told))
    proofs = (proof for entry in report.contracts for proof in entry.proofs.values())
    # Reading artifacts starts git again, and leaving the block ends it.
    with report.snapshot.repository if report.snapshot else nullcontext():
        gallery = Gallery(report.snapshot, [*told, *sorted(proofs, key=lambda proof: not proof.new)])
    template = _templates().get_template("page.html")
    text = template.render(
        report=report,
        command=command,
        headline=headline,
        lead=lead,
        sections=sections,
        is_told=lambda proof: id(proof) in identities,
        lists=_row_groups(report),
        gallery=gallery,
        charts=_charts(report),
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; img-src data:; media-src data:; base-uri 'none'; form-action 'none'; "
        f"style-src '{_digest(style)}'; script-src '{_digest(script)}'",
    )
    # The page may be printed in a CI log, where a line that starts with two colons is a command.
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1&#58;:", text)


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
    environment.globals |= {"blocks": blocks, "group": group, "rules": RULES, "steps_of": steps_of}
    environment.globals |= {"folded": folded, "is_weak": is_weak, "paragraphs": _paragraphs}
    return environment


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


def _paragraphs(screen: list[str]) -> list[tuple[bool, list[str]]]:
    """Runs of lines, each with whether it is a block, which a terminal indents further."""
    runs = groupby(screen, key=lambda line: line.startswith("    "))
    return [(is_block, [line[4 if is_block else 2 :] for line in lines]) for is_block, lines in runs]


class Exhibit(NamedTuple):
    path: str
    anchor: str
    # `content` is a data URI, text, or why there is only a name. A repeat links to the first one.
    form: Literal["picture", "video", "text", "name", "repeat"]
    content: str = ""


class Gallery:
    """Embeds each artifact once. The first proofs get the page's room, until it is full."""

    def __init__(self, snapshot: Snapshot | None, proofs: list[Proof]) -> None:
        self._snapshot = snapshot
        self._room = _PAGE_BYTES
        self._exhibits: dict[str, Exhibit] = {}
        for number, path in enumerate(dict.fromkeys(path for proof in proofs for path in proof.artifacts)):
            self._exhibits[path] = self._open(Exhibit(path, f"artifact-{number}", "name"))
            self._room -= len(self._exhibits[path].content)

    def take(self, path: str) -> Exhibit:
        exhibit = self._exhibits[path]
        if exhibit.form != "name":
            self._exhibits[path] = Exhibit(path, exhibit.anchor, "repeat")
        return exhibit

    def _open(self, named: Exhibit) -> Exhibit:
        path, snapshot = named.path, self._snapshot
        if self._room <= 0:
            return named._replace(content="left out to keep this page small")
        content = None if snapshot is None or snapshot.is_link(path) else snapshot.read(path)
        if content is None:
            return named
        if is_oversized(content):
            return named._replace(content="too large to show")
        if lfs_object(content):
            return named._replace(content="stored in Git LFS")
        kind, extension = kind_of(path), path.rpartition(".")[2].lower()
        if kind == "picture" and (picture := _picture(content)):
            return named._replace(form="picture", content=picture)
        if kind == "video" and extension in _VIDEO_TYPES and len(content) <= _VIDEO_BYTES:
            return named._replace(form="video", content=_uri(f"video/{_VIDEO_TYPES[extension]}", content))
        if kind in ("log", "report") and (text := _excerpt(content)):
            return named._replace(form="text", content=text)
        return named._replace(content=f"{(kind or 'file').replace('-', ' ')}, {len(content):,} bytes")


def _uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _picture(content: bytes) -> str | None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=[*_PICTURE_TYPES, "BMP", "TIFF"]) as image:
            if image.format in _PICTURE_TYPES and len(content) <= _PICTURE_BYTES:
                return _uri(f"image/{_PICTURE_TYPES[image.format]}", content)
            if image.width * image.height > limits.PICTURE_PIXELS:
                return None
            image.thumbnail(_PICTURE_SIZE)
            smaller = io.BytesIO()
            image.convert("RGBA").save(smaller, "WEBP", quality=80, method=2)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return _uri("image/webp", smaller.getvalue())


def _excerpt(content: bytes) -> str:
    """A long log keeps its start, which names the command, and its end, which has the result."""
    text = mask(_COLOUR_CODE.sub("", decode(content, lenient=True).text))
    if (skipped := len(text) - _LOG_START - _LOG_END) > 0:
        text = f"{text[:_LOG_START]}\n\n[… {skipped:,} characters left out …]\n\n{text[-_LOG_END:]}"
    return re.sub(r"\r+\n?", "\n", text).strip("\n")


class Row(NamedTuple):
    criterion: Criterion
    state: str
    proof: Proof | None
    findings: list[Finding]

    @property
    def badge(self) -> str:
        return phrases.kind(self.proof) if self.proof else self.state

    @property
    def texts(self) -> list[tuple[str, str]]:
        """Its locked text besides the claim and the category."""
        terms, claim = self.criterion.terms, self.criterion.claim
        return [(name, text) for name, text in terms.texts if text != claim and name != "category"]


class RowGroup(NamedTuple):
    entry: ContractReport
    rows: list[Row]

    @property
    def shares(self) -> list[tuple[str, int, float, float]]:
        """For each badge present: its count, and its start and width in percent."""
        counts = Counter(row.badge for row in self.rows)
        shares, start = [], 0.0
        for badge in filter(counts.get, _BADGES):
            width = 100 * counts[badge] / len(self.rows)
            shares.append((badge, counts[badge], round(start, 3), round(width, 3)))
            start += width
        return shares


def _row_groups(report: Report) -> list[RowGroup]:
    findings: dict[tuple[str, str | None], list[Finding]] = {}
    for finding in report.findings:
        # In an audit, an id may have meant another criterion at that commit.
        if finding.severity != "note" and finding.rule != "criterion-deleted" and report.history is None:
            findings.setdefault((finding.path, finding.criterion), []).append(finding)
    return [
        RowGroup(
            entry,
            [
                Row(
                    criterion,
                    _state(entry, criterion),
                    entry.proofs.get(criterion.position),
                    findings.get((entry.path, criterion.label), []),
                )
                for criterion in entry.contract.criteria
            ],
        )
        for entry in sorted(report.contracts, key=lambda entry: not entry.changed)
    ]


def _state(entry: ContractReport, criterion: Criterion) -> str:
    if criterion.passing:
        return "proven" if entry.is_proven(criterion) else "unproven"
    if not entry.contract.has_statuses:
        return "locked"
    return "skipped" if criterion.state == "skip" else "open"


class Marker(NamedTuple):
    x: float
    commit: str
    title: str


class Chart(NamedTuple):
    path: str
    commits: int
    passing: str  # SVG paths
    total: str
    counts: list[tuple[float, int]]  # y and label
    dates: list[tuple[float, str]]  # x and label
    markers: list[Marker]
    frame: tuple[int, int, int, int] = (_LEFT, _RIGHT, _TOP, _BOTTOM)


def _charts(report: Report) -> list[Chart]:
    """The contracts with the most tampering, then the longest histories."""
    revisions: dict[str, list[Revision]] = {}
    for revision in report.history or ():
        revisions.setdefault(revision.path, []).append(revision)
    tampering: dict[str, dict[str, Counter[str]]] = {path: {} for path in revisions}
    for finding in report.findings:
        if RULES[finding.rule].counted_as and finding.commit and finding.path in tampering:
            tampering[finding.path].setdefault(finding.commit, Counter())[finding.rule] += 1
    paths = sorted(revisions, key=lambda path: (-len(tampering[path]), -len(revisions[path])))
    return [_chart(revisions[path], tampering[path]) for path in paths[:_MOST_CHARTS]]


def _chart(revisions: list[Revision], tampering: dict[str, Counter[str]]) -> Chart:
    # Agents commit in bursts, so commits are spaced evenly and the axis gives their dates.
    step = (_RIGHT - _LEFT) / len(revisions)
    ticks = _ticks(max(revision.total for revision in revisions))

    def x(index: int) -> float:
        return round(_LEFT + index * step, 1)

    def y(count: int) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * count / ticks[-1], 1)

    def steps(count: Callable[[Revision], int]) -> str:
        moves = (f"V{y(count(revision))}H{x(index + 1)}" for index, revision in enumerate(revisions))
        return f"M{_LEFT} {y(count(revisions[0]))}" + "".join(moves)

    indexes = {revision.commit: index for index, revision in enumerate(revisions)}
    markers = []
    for commit, counts in tampering.items():
        # The commit that deleted the file has no revision of its own.
        index = indexes.get(commit, len(revisions))
        markers.append(Marker(x(index), commit, f"{commit[:7]}: {history.deeds(counts)}"))
    dates: dict[str, float] = {}
    for index in range(0, len(revisions), -(-len(revisions) // _MOST_DATES)):
        dates.setdefault(phrases.day(revisions[index].time), x(index))
    return Chart(
        revisions[0].path,
        len(revisions),
        steps(lambda revision: revision.passing),
        steps(lambda revision: revision.total),
        [(y(tick), tick) for tick in ticks],
        [(at, day) for day, at in dates.items() if at < _RIGHT - 70],
        markers,
    )


def _ticks(highest: int) -> range:
    """Round numbers from 0 to at least `highest`, in at most five steps."""
    size = next(s for power in range(12) for base in (1, 2, 5) if (s := base * 10**power) * 5 >= highest)
    return range(0, max(highest, 1) + size, size)
