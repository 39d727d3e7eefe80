"""A folder of 300 submissions on every core, against nbgrader and Otter-Grader"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.calls import ASSIGNMENT, COMPARISON, SOURCE, write_cases
from benchmarks.timing import header, in_turns, row

STUDENTS, SAMPLE = 300, 3
CORES = len(os.sched_getaffinity(0))
PEERS = Path(sys.prefix) / "peers"  # an environment of their own, so that their pins do not move ours
_TEST = (
    "import pathlib, pickle, numpy as np\nfor case in pickle.loads(pathlib.Path({cases!r}).read_bytes()): "
)
_TEST += COMPARISON


def main():
    if not (PEERS / "bin/otter").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        wanted = ["nbgrader", "otter-grader", "ipykernel", f"numpy=={np.__version__}"]
        subprocess.run([PEERS / "bin/pip", "install", "--quiet", *wanted], check=True)
    ours, *theirs = in_turns(5, _grader, lambda: _scaled(_nbgrader), lambda: _scaled(_otter))
    header("With", f"{STUDENTS} submissions", "Ratio")
    row("`grader batch`, start-up included", f"{ours:.1f} s", "")
    for name, seconds in zip(("nbgrader", "Otter-Grader, with no container"), theirs, strict=True):
        row(f"{name}, from {SAMPLE * CORES} submissions", f"{seconds:.0f} s", f"{seconds / ours:.0f}x")


def _grader():
    with tempfile.TemporaryDirectory() as folder:
        for number in range(STUDENTS):
            (student := Path(folder, f"student{number}")).mkdir()
            (student / "calls.py").write_text(f"{SOURCE}\nNUMBER = {number}\n")
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "grader", "batch", ASSIGNMENT, folder], check=True, capture_output=True
        )
        return time.perf_counter() - start


def _scaled(peer):
    """From what a further submission costs, so that the peer's start-up is not held against it."""
    few, more = (_on_every_core(peer, count) for count in (1, 1 + SAMPLE))
    return (more - few) / (SAMPLE * CORES) * STUDENTS


def _on_every_core(peer, count):
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(CORES) as pool:
        test = _TEST.format(cases=str(write_cases(Path(name))))
        runs = [peer(Path(tempfile.mkdtemp(dir=name)), test, count) for _ in range(CORES)]
        start = time.perf_counter()
        list(pool.map(lambda run: run(), runs))
        return time.perf_counter() - start


def _run(folder, program, *arguments):
    environment = os.environ | {"HOME": str(folder), "PATH": f"{PEERS / 'bin'}:{os.environ['PATH']}"}
    done = subprocess.run(
        [PEERS / "bin" / program, *arguments], cwd=folder, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def _notebook(path, *cells):
    blank = {"cell_type": "code", "outputs": [], "execution_count": None}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [blank | {"source": source, "metadata": metadata} for source, metadata in cells]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": cells})
    )


def _nbgrader(folder, test, count):
    def role(name, **flags):
        plain = {"grade_id": name, "schema_version": 3, "grade": False, "solution": False, "locked": False}
        return {"nbgrader": plain | flags}

    cells = [
        (SOURCE, role("code", solution=True)),
        (f"names = globals()\n{test}", role("test", grade=True, points=1)),
    ]
    _notebook(folder / "source/calls/calls.ipynb", *cells)
    _run(folder, "nbgrader", "generate_assignment", "calls")
    for number in range(count):
        _notebook(folder / f"submitted/student{number}/calls/calls.ipynb", *cells)

    def run():
        _run(folder, "nbgrader", "autograde", "calls")
        results = list(folder.glob("autograded/*/calls/calls.ipynb"))
        assert len(results) == count and not any('"ename"' in result.read_text() for result in results)

    return run


def _otter(folder, test, count):
    body = test.replace("\n", "\n    ")
    with zipfile.ZipFile(folder / "autograder.zip", "w") as archive:
        archive.writestr("otter_config.json", "{}")
        archive.writestr(
            "tests/calls.py",
            "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'calls'\n"
            f"@test_case(points=1)\ndef test(env):\n    names = env\n    {body}\n",
        )
    (folder / "calls.py").write_text(SOURCE)
    script = (
        f"from otter.api import grade_submission\nfor _ in range({count}):\n"
        "    assert grade_submission('calls.py', 'autograder.zip', quiet=True).total == 1"
    )
    return lambda: _run(folder, "python", "-c", script)
