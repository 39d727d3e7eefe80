"""Whole commands, from a cold start"""

import base64
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import header, median_ms, row
from grader.course.catalog import bundled_root
from tests.server.services import eventually
from tests.server.stack import GRADER, is_healthy, stop

BAYES = bundled_root() / "reference/rpz/bayes/bayes.py"


def main():
    imports = median_ms(lambda: _run([sys.executable, "-c", "import matplotlib.pyplot, scipy.stats"]), 3)
    print(f"Python needs {imports / 1000:.2f} s just to import matplotlib and scipy.stats.\n")
    header("Command", "Time", "Against that")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bayes.py").write_text(
            BAYES.read_text().replace("argmin", "argmax").replace('"Sigma"]', '"Mean"]')
        )
        commands = {
            "`check rpz/bayes`, passing": (0, "check", "rpz/bayes", BAYES),
            "`check rpz/bayes`, failing": (1, "check", "rpz/bayes", folder / "bayes.py"),
            "`check rpz/bayes`, a 10 MB notebook": (0, "check", "rpz/bayes", _notebook(folder)),
            "`check` of one 50 MB result": (0, "check", *_large_result(folder)),
            "`template rpz/bayes`": (0, "template", "rpz/bayes", folder / "template"),
            "`points rpz/bayes`": (0, "points", "rpz/bayes", "--at", "2026-10-10"),
            "`verify rpz/bayes`": (0, "verify", "rpz/bayes"),
            "`verify rpz`, 11 labs": (0, "verify", "rpz"),
        }
        for title, (status, *words) in commands.items():
            ms = median_ms(
                lambda words=words, status=status: _run([*GRADER, *words], status),
                1 if "verify" in words else 3,
            )
            row(title, f"{ms / 1000:.2f} s", f"{ms / imports:.1f}x")
    ms = _demo_ms()
    row("`demo`, until it can grade", f"{ms / 1000:.2f} s", f"{ms / imports:.1f}x")


def _run(command, status=0):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr


def _notebook(folder):
    picture = {
        "output_type": "display_data",
        "data": {"image/png": base64.b64encode(random.randbytes(375_000)).decode()},
    }
    plots = [{"cell_type": "code", "source": "plt.plot(x)", "outputs": [picture]}] * 20
    cells = [{"cell_type": "code", "source": BAYES.read_text()}, *plots]
    (folder / "lab.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    return folder / "lab.ipynb"


def _large_result(folder):
    subprocess.run([*GRADER, "new", "big/table"], cwd=folder, check=True, capture_output=True)
    assignment, solution = folder / "assignments/big/table", folder / "reference/big/table/table.py"
    (assignment / "assignment.toml").write_text('title = "Table"\n[limits]\noutput_mb = 64\n')
    checks = (assignment / "checks.py").read_text()
    (assignment / "checks.py").write_text(checks.replace("vectorized=True", "hidden=(2500,)"))
    solution.write_text("def row_norms(x):\n    return x @ x.T\n")
    return assignment, solution


def _demo_ms():
    start = time.perf_counter()
    demo = subprocess.Popen([*GRADER, "demo", "--port", "0"], stdout=subprocess.PIPE, text=True)
    try:
        url = next(found[0] for line in demo.stdout if (found := re.search(r"http://[\d.:]+", line)))
        eventually(lambda: is_healthy(url))
        return 1000 * (time.perf_counter() - start)
    finally:
        stop(demo)
