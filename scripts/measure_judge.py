"""Ask the judge that ENFORCER_JUDGE_URL and ENFORCER_JUDGE_MODEL name about the labelled cases.

An optional argument limits how many of the held-out requests are used.
"""

import sys
from collections import Counter
from pathlib import Path

import yaml

from enforcer.core.config import Config
from enforcer.rules.gates.judge import ask_coverage, ask_strength, configured_judge

LABELLED = Path(__file__).resolve().parents[1] / "tests" / "rules" / "gates"


def ask(question, *texts):
    # A new judge each time: one stops at its first fault, and after twenty questions.
    judge = configured_judge(Config(), None)
    if judge is None:
        raise SystemExit("Set ENFORCER_JUDGE_URL and ENFORCER_JUDGE_MODEL.")
    opinion = question(judge, *texts)
    return opinion.verdict if opinion else judge.warnings[0]


def main():
    answers, most = Counter(), int(sys.argv[1]) if sys.argv[1:] else None
    requests = yaml.safe_load((LABELLED / "requests.yaml").read_text(encoding="utf-8"))
    for case in requests["held_out"][:most]:
        for plan in ("sound", "faulty"):
            answers[f"{plan} plan", ask(ask_coverage, case["request"], case[plan])] += 1
    for label, pairs in yaml.safe_load((LABELLED / "edits.yaml").read_text(encoding="utf-8"))[
        "edits"
    ].items():
        for old, new in pairs:
            answers[f"{label} edit", ask(ask_strength, old, new)] += 1
    for (label, answer), count in sorted(answers.items()):
        print(f"{label}: {answer}: {count}")


if __name__ == "__main__":
    main()
