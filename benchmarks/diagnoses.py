"""What is said about each bundled mistake, with hints on and off"""

import re
from collections import Counter

from benchmarks.timing import bundled_suites, header, row
from grader.judge.judge import Judge

KINDS = [
    "how the result relates to the right one, or which input is misread, ignored or special",
    "the wrong type, key or shape",
    "the exception with its line, or the broken property",
    "that the result is always too high, or always too low",
    "only which values differ",
]


def kind(check):
    if check.example is None:
        return KINDS[4]
    if check.message != check.example.problem:
        return KINDS[3] if re.search("too (high|low) wherever", check.message) else KINDS[0]
    if re.search(r"has wrong values: |is [-+.\w]+, but should be [-+.\w]+\.$", check.message):
        return KINDS[4]
    return KINDS[1] if re.search("should be (an? |u?int|float)|the key", check.message) else KINDS[2]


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
