"""What is said about each bundled mistake, with hints on and off"""

import re
from collections import Counter

from benchmarks.timing import bundled_suites, header, row
from grader.judge.judge import Judge

KINDS = [
    "a diagnosis",
    "a wrong type, key or shape",
    "an exception or a broken property",
    "only which values differ",
]


def kind(check):
    if check.example is None:
        return KINDS[3]
    if check.message != check.example.problem:
        return KINDS[0]
    if re.search(r"has wrong values: |is [-+.\w]+, but should be [-+.\w]+\.$", check.message):
        return KINDS[3]
    return (
        KINDS[1]
        if (check.example.path and "should be" in check.message) or "key" in check.message
        else KINDS[2]
    )


def main():
    counts, hinted, total = Counter(), 0, 0
    with Judge() as judge:
        for suite in bundled_suites():
            for mistake in suite.mistakes:
                upload = suite.read_sources(suite.spoiled(mistake))
                total += 1
                hinted += any(
                    check.message.startswith(mistake.hint) for check in judge.grade(suite, upload).checks
                )
                if not mistake.slow:
                    checks = judge.grade(suite, upload, hints=False).checks
                    kinds = [
                        kind(c) for c in checks if c.function == mistake.function and c.verdict != "passed"
                    ]
                    counts[min(kinds, key=KINDS.index)] += 1
    print(f"{hinted} of {total} mistakes get their own hint. With hints off, those that are not loops get:\n")
    header("At best", "Mistakes", "Share")
    for name in KINDS:
        row(name, counts[name], f"{counts[name] / counts.total():.0%}")
