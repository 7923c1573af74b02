"""JUnit XML, which any CI can show: one case for each criterion, and one for each finding.

Only a proven criterion passes, and a case fails only where the check does.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from enforcer.check.report import ContractReport, Report
from enforcer.contracts.model import Criterion
from enforcer.core.findings import Finding
from enforcer.core.text import listed, one_line, printable
from enforcer.reporters import blocks, phrases
from enforcer.reporters.alerts import describe

_LOG_LINES = 60
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> str:
    broken: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for finding in report.findings:
        if finding.severity == "error" and finding.criterion:
            broken[finding.path, finding.criterion].append(finding.rule)
    suites = [_suite(entry.path, _criteria(entry, broken)) for entry in report.contracts]
    suites.append(_suite("findings", map(_finding, report.findings)))
    if report.notices:
        SubElement(suites[-1], "system-out").text = _safe("\n".join(report.notices))
    return _document(suites)


def render_failure(cause: str, remedy: str) -> str:
    case = Element("testcase", classname="enforcer", name="could not check")
    SubElement(case, "error", message=_safe(cause)).text = _safe(f"{cause}\nFix: {remedy}")
    return _document([_suite("findings", [case])])


def _criteria(entry: ContractReport, broken: Mapping[tuple[str, str], list[str]]) -> Iterator[Element]:
    for criterion in entry.contract.criteria:
        case = _case(
            entry.path, f"{criterion.label}: {one_line(criterion.claim, 200)}", entry.path, criterion.line
        )
        if rules := broken.get((entry.path, criterion.label)):
            message = f"See its findings: {listed(list(dict.fromkeys(rules)))}."
            SubElement(case, "failure", message=message).text = message
        elif entry.is_proven(criterion):
            SubElement(case, "system-out").text = phrases.standing(entry.proofs[criterion.position])
        else:
            SubElement(case, "skipped", message=_why_not_proven(entry, criterion))
        yield case


def _why_not_proven(entry: ContractReport, criterion: Criterion) -> str:
    if proof := entry.proofs.get(criterion.position):
        return f"marked as passing: {phrases.standing(proof)}"
    if not entry.contract.has_statuses:
        return "locked"
    return "skipped" if criterion.state == "skip" else "not passing yet"


def _finding(finding: Finding) -> Element:
    subject = finding.criterion or phrases.place(finding)
    case = _case(f"{finding.path} findings", f"{finding.rule}: {subject}", finding.path, finding.line)
    outcome = SubElement(
        case,
        "failure" if finding.severity == "error" else "skipped",
        type=finding.rule,
        message=_safe(f"{finding.severity}: {one_line(phrases.statement(finding), 1000)}"),
    )
    outcome.text = _safe(f"{phrases.place(finding)}\n{describe(finding, _LOG_LINES)}")
    return case


def _case(group: str, name: str, path: str, line: int | None) -> Element:
    return Element(
        "testcase", classname=_safe(group), name=_safe(name), file=_safe(path), line=str(line or 1)
    )


def _suite(name: str, cases: Iterable[Element]) -> Element:
    suite = Element("testsuite", name=_safe(name))
    seen: defaultdict[tuple[str, str], int] = defaultdict(int)
    for case in cases:
        # GitLab shows only the first of the cases that share a name.
        key = (case.attrib["classname"], case.attrib["name"])
        seen[key] += 1
        if seen[key] > 1:
            case.attrib["name"] += f" ({seen[key]})"
        suite.append(case)
    return _with_counts(suite)


def _with_counts(element: Element) -> Element:
    for attribute, tag in {"tests": "testcase", **_COUNTED}.items():
        element.set(attribute, str(sum(1 for _ in element.iter(tag))))
    return element


def _document(suites: Iterable[Element]) -> str:
    root = Element("testsuites", name="Enforcer")
    root.extend(suites)
    indent(_with_counts(root))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}'


def _safe(text: str) -> str:
    """Beside what a terminal would obey, XML cannot hold these two."""
    return blocks.without_commands(printable(text)).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
