"""What needs a person, in the order in which they should read it. The comment and the HTML page both follow this."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from enforcer.amendments.ledger import Statement
from enforcer.check.report import AmendmentReport, Report, RequestReport
from enforcer.contracts.model import Criterion, Terms
from enforcer.core.catalogue import RULES, Family, Severity
from enforcer.core.findings import Change, Finding
from enforcer.core.text import counted
from enforcer.evidence.levels import Proof
from enforcer.reporters import phrases

# With more topics of one kind than this, only the examples are unfolded.
MOST_UNFOLDED, EXAMPLES = 12, 5
# The gravest first. Those before "replay" change what "done" means.
_FAMILIES: tuple[Family, ...] = ("lost", "deletion", "edit", "list", "policy", "lock", "replay", "pass")
_CHANGING = _FAMILIES[: _FAMILIES.index("replay")]
# What an amendment does, by the aspect that it changes.
_DEEDS: dict[str, tuple[str, Family]] = {
    "contract": ("List deleted", "lost"),
    "wording": ("Reworded", "edit"),
    "skip": ("Skipped", "deletion"),
    "policy": ("Setting changed", "policy"),
    "test": ("Test changed", "lock"),
    "file": ("File changed", "lock"),
    "trusted check": ("Check trusted", "pass"),
    "existing": ("Said to have existed before", "pass"),
    "accepted": ("Accepted without evidence", "pass"),
    "attested": ("Attested", "pass"),
}
_REMOVALS: dict[str, tuple[str, Family]] = {
    "wording": ("Dropped", "deletion"),
    "test": ("Test deleted", "lock"),
    "file": ("File deleted", "lock"),
}


@dataclass
class Topic:
    """All that there is to say of one criterion, one amended change or one request."""

    # A note has none.
    label: str = ""
    claim: str = ""
    # Our own word for what happened, such as "Dropped".
    deed: str = ""
    family: Family | None = None
    # The amendment's or the request's file.
    file: str | None = None
    criterion: Criterion | None = None
    proof: Proof | None = None
    findings: list[Finding] = field(default_factory=list)
    change: Change | None = None
    # Each is a heading and its text.
    facts: list[tuple[str, str]] = field(default_factory=list)
    # What `review` prints of it at a terminal.
    screen: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        """In our own words, which need no escaping."""
        if self.findings:
            return self.findings[0].rule
        return phrases.kind(self.proof) if self.proof else self.deed.lower()

    @property
    def caveats(self) -> list[str]:
        """Those that its findings do not already tell."""
        proof = self.proof or Proof()
        told = "\n".join([*self.screen, *(found.message for found in self.findings)])
        remark = None if proof.remark and proof.remark in told else proof.remark
        suspects = tuple(found for found in proof.suspects if found.message not in told)
        return phrases.caveats(replace(proof, remark=remark, suspects=suspects))


class Agenda(NamedTuple):
    errors: list[Topic]
    changes: list[Topic]
    requests: list[Topic]
    weak: list[Topic]
    warnings: list[Topic]
    passes: list[Topic]
    notes: list[Topic]

    @property
    def for_a_person(self) -> dict[str, list[Topic]]:
        return {
            "Errors": self.errors,
            "Changed requirements and tests": self.changes,
            "Requests waiting for a person": self.requests,
            "Weak passes": self.weak,
            "Warnings": self.warnings,
        }

    @property
    def summary(self) -> str:
        """What a count of errors does not tell: a dropped requirement is no error once it is approved."""
        dropped = sum(topic.deed == "Dropped" for topic in self.changes)
        counts = (
            (dropped, "dropped requirement", ""),
            (len(self.changes) - dropped, "other change" if dropped else "change", ""),
            (len(self.requests), "request", ""),
            (len(self.weak), "weak pass", "weak passes"),
        )
        return ", ".join(counted(*count) for count in counts if count[0])


def is_weak(proof: Proof) -> bool:
    """Whether a person should look at the pass, though no error may demand it."""
    rests_on_files = proof.new and proof.level == "attached" and not proof.awaits_replay
    is_doubted = proof.suspects or proof.lacks_check or proof.caveat or rests_on_files
    return bool(is_doubted) and phrases.source(proof) != phrases.PERSONAL


def urgency(proof: Proof) -> tuple[bool, int, bool, bool, int]:
    """Sorts the passes that most need a look first."""
    rank = phrases.KINDS.index(phrases.kind(proof))
    return not proof.suspects, -proof.gravity, not is_weak(proof), not phrases.caveats(proof), rank


def agenda(report: Report, failing: tuple[Severity, ...] = ("error",)) -> Agenda:
    """An audit tells its history by commit, so of one this has only what stands today."""
    is_audit = report.history is not None
    findings = [found for found in report.findings if not (is_audit and found.commit)]
    notes = [found for found in findings if found.severity == "note" and "note" not in failing]
    others = [found for found in findings if found.severity != "note" or "note" in failing]
    criteria = _Criteria(report)
    requests = [_request(asked, criteria) for asked in report.requests]
    result = Agenda([], [], requests, [], [], [], [Topic(findings=[found]) for found in notes])
    for topic in criteria.gather(others, with_passes=not is_audit):
        is_refuted = any(found.family == "replay" for found in topic.findings)
        if is_refuted and topic.proof and topic.proof.awaits_replay:
            # Another job replayed it, and handed on only its errors.
            topic.proof = replace(topic.proof, level="none", proven=False)
        if any(found.severity in failing for found in topic.findings):
            result.errors.append(topic)
        elif any(found.family in _CHANGING or found.puts_work_away for found in topic.findings):
            result.changes.append(topic)
        elif topic.proof and (is_weak(topic.proof) or not topic.proof.proven):
            result.weak.append(topic)
        else:
            (result.warnings if topic.findings else result.passes).append(topic)
    for amendment in report.amendments:
        result.changes.extend(_amended(amendment, change, criteria) for change in amendment.changes)
    for topics in (result.errors, result.changes):
        topics.sort(key=_gravity)
    for topics in (result.weak, result.passes):
        topics.sort(key=lambda topic: urgency(topic.proof or Proof()))
    return result


def folded(topics: list[Topic]) -> Iterator[tuple[Topic, str | None]]:
    """Each topic, with its kind if it is folded away. Many of one kind must not hide the only one of another."""
    totals, seen = Counter(topic.kind for topic in topics), Counter[str]()
    for topic in topics:
        seen[topic.kind] += 1
        yield (
            topic,
            topic.kind if totals[topic.kind] > MOST_UNFOLDED and seen[topic.kind] > EXAMPLES else None,
        )


def _gravity(topic: Topic) -> tuple[bool, int, bool]:
    """An edit in the commit that passes its entry is the strongest sign of a cheat."""
    families = {topic.family, *(found.family for found in topic.findings)}
    rank = next((at for at, family in enumerate(_FAMILIES) if family in families), len(_FAMILIES))
    is_suspect = bool(topic.proof and topic.proof.suspects)
    return not any(found.with_pass for found in topic.findings), rank, not is_suspect


def identity(finding: Finding) -> Finding:
    """A pass's own copy of a finding has neither the policy's severity nor the host's line number."""
    return replace(finding, severity="error", line=None, commit=None)


class _Criteria:
    def __init__(self, report: Report) -> None:
        self._contracts = report.contracts
        self._by_label: dict[str | None, list[tuple[str, Criterion]]] = defaultdict(list)
        for entry in report.contracts:
            for criterion in entry.contract.criteria:
                self._by_label[criterion.label].append((entry.path, criterion))

    def short(self, name: str) -> str:
        """Without the list's path, where there is only one list."""
        return name.removeprefix(f"{self._contracts[0].path}:") if len(self._contracts) == 1 else name

    def find(self, label: str | None, path: str) -> tuple[str, Criterion] | None:
        """`path` may be a test's, and then the label must say which list is meant."""
        named = self._by_label.get(label, [])
        if any(entry.path == path for entry in self._contracts):
            named = [found for found in named if found[0] == path]
        return named[0] if len(named) == 1 else None

    def gather(self, findings: list[Finding], with_passes: bool) -> Iterator[Topic]:
        """A topic for each criterion that has findings or newly passes, and for each other finding."""
        topics: dict[tuple[str, int], Topic] = {}
        suspected: dict[object, tuple[str, Criterion]] = {}

        def about(path: str, criterion: Criterion) -> Topic:
            label = criterion.label
            label = f"{path}:{label}" if self._by_label[label][1:] else label
            blank = Topic(label, phrases.claim(criterion), criterion=criterion)
            return topics.setdefault((path, criterion.position), blank)

        for entry in self._contracts if with_passes else ():
            for position, proof in sorted(entry.proofs.items()):
                if proof.new or proof.suspects:
                    place = entry.path, entry.contract.criteria[position - 1]
                    about(*place).proof = proof
                    for found in proof.suspects:
                        suspected.setdefault(identity(found), place)
        for found in findings:
            if found.family == "deletion":
                # Without ids, its label now belongs to the entry that moved up.
                claim = (found.before or "").partition("\n")[0]
                yield Topic(found.criterion or found.path, claim, "Dropped", findings=[found])
            elif subject := suspected.get(identity(found)) or self.find(found.criterion, found.path):
                about(*subject).findings.append(found)
            else:
                gate = f"{RULES[found.rule].gate} gate" if found.rule.startswith("gate-") else ""
                yield Topic(found.criterion or found.path, deed=gate, findings=[found])
        yield from topics.values()


def _request(asked: RequestReport, criteria: _Criteria) -> Topic:
    facts = [("Reason", asked.reason), *([("Proposed", asked.proposed)] if asked.proposed else [])]
    return Topic(criteria.short(asked.about), asked.claim, "Request", file=asked.path, facts=facts)


def _amended(amendment: AmendmentReport, change: Change, criteria: _Criteria) -> Topic:
    """Shows the exact change, since this is what a reviewer is asked to approve."""
    deeds = _DEEDS | _REMOVALS if change.after is None else _DEEDS
    deed, family = deeds.get(change.aspect, ("Changed", "edit"))
    approval, when = phrases.approval(amendment), phrases.when(amendment)
    facts = [(f"Amendment of {when}, {approval}", amendment.reason)]
    topic = Topic(criteria.short(phrases.changed([change])), "", deed, family, amendment.path, facts=facts)
    statement = Statement.of(change) if family == "pass" else None
    if change.aspect == "wording":
        texts = (line.partition(": ") for line in (change.before or change.after or "").split("\n"))
        topic.claim = Terms(None, tuple((name, text) for name, _, text in texts)).claim
    elif statement:
        topic.claim = statement.text
    elif found := criteria.find(change.subject, change.contract):
        topic.claim = found[1].claim
    if change.aspect not in _DEEDS:
        topic.label += f" ({change.aspect})"
    # These hold only a hash or a fixed word.
    if not (statement or change.aspect in ("contract", "file", "skip")):
        topic.change = change
    return topic
