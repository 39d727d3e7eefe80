"""Whether the verdict on vectorization flips while every core is busy"""

import os
import subprocess
import sys
from collections import Counter

from benchmarks.timing import header, row
from grader.course.catalog import find_assignment
from grader.judge.judge import Judge
from grader.judge.suite import load_suite

REPEATS = 200
STYLES = {
    "broadcasting": "np.linalg.norm(P[:, None] - Q, axis=-1)",
    "expanded square": "np.sqrt((P**2).sum(1)[:, None] - 2 * P @ Q.T + (Q**2).sum(1))",
    "tiling": "np.hypot(*(np.repeat(P, len(Q), 0) - np.tile(Q, (len(P), 1))).T).reshape(len(P), -1)",
    "scipy": "scipy.spatial.distance.cdist(P, Q)",
    "loop over the coordinates": "np.sqrt(sum(np.subtract.outer(P[:, i], Q[:, i]) ** 2 for i in range(2)))",
    "loop over P": "np.array([np.linalg.norm(Q - p, axis=1) for p in P])",
    "two loops": "[[np.linalg.norm(p - q) for q in Q] for p in P]",
    "apply_along_axis": "np.apply_along_axis(np.linalg.norm, 2, P[:, None] - Q)",
    "np.vectorize": "np.vectorize(math.hypot)(*(P[:, None] - Q).transpose(2, 0, 1))",
}


def main():
    suite = load_suite(find_assignment("foundations/vectorize"))
    spin = [sys.executable, "-c", "import time\nend = time.time() + 900\nwhile time.time() < end: pass"]
    load = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    header("`pairwise_distances` by", f"Verdicts in {REPEATS} runs")
    try:
        with Judge() as judge:
            for style, code in STYLES.items():
                source = (
                    f"import math, numpy as np, scipy.spatial\ndef pairwise_distances(P, Q): return {code}"
                )
                upload = suite.read_sources({"vectorize.py": source})
                checks = (check for _ in range(REPEATS) for check in judge.grade(suite, upload).checks)
                verdicts = Counter(
                    check.verdict for check in checks if check.function == "pairwise_distances"
                )
                row(style, ", ".join(f"{count} `{verdict}`" for verdict, count in verdicts.items()))
    finally:
        for process in load:
            process.kill()
            process.wait()
