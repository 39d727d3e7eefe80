"""Whatever a student's file does, it gets the right verdict and the other functions are graded."""

import json

import msgspec
import pytest

from grader.intake.upload import File
from grader.judge.report import Verdict

NEGATE = "\ndef negate(x): return -x\n"
RIGHT = "def double(x): return x + x" + NEGATE
BRIEF = "[limits]\ncpu_seconds = 0.3\nwall_seconds = 1.5\nmemory_mb = 64\noutput_mb = 1"


@pytest.mark.parametrize(
    "source",
    [
        RIGHT,
        "import matplotlib.pyplot as plt, scipy.stats, scipy.optimize, scipy.ndimage\nfrom PIL import Image\n"
        + RIGHT,
        "from cmath import inf\nfrom re import X\nfrom asyncio import constants\n" + RIGHT,
        "import matplotlib.pyplot as plt\nplt.plot([1]); plt.show(); plt.savefig('a.png')\n" + RIGHT,
        RIGHT + "if __name__ == '__main__':\n    np.load('absent.npz')",
        "def double(other_name):\n    print(other_name)\n    other_name *= 2\n    return other_name" + NEGATE,
        "def double(x): return [2 * value for value in x]" + NEGATE,
        "from sibling import double" + NEGATE,
        "lazy from sibling import double" + NEGATE,
        "lazy import torch, scipy.signal\ndef double(x): return scipy.signal.convolve(x, [2])" + NEGATE,
        "def double(x: Undefined): return [*[2 * value] for value in x]" + NEGATE,
        "import sys\nsys.stdout.close()\n" + RIGHT,
        "import sys\nsys.stdout.reconfigure(encoding='utf-8')\nprint('é')\n" + RIGHT,
        "import os\nos.chdir(os.path.dirname(os.path.abspath(__file__)))\n" + RIGHT,
        "import argparse, sys\nsys.path.insert(0, '..')\nargparse.ArgumentParser().parse_args()\n" + RIGHT,
        "import warnings\nwarnings.simplefilter('error')\nnp.seterr(all='raise')\n" + RIGHT,
        "import matplotlib.pyplot as plt\nplt.figure(); plt.show()\nassert not plt.get_fignums()\n" + RIGHT,
        "def double(x): return np.ma.masked_invalid(2 * x).astype(np.longdouble)" + NEGATE,
    ],
)
def test_right_code_passes(doubling, source):
    assert doubling().report(source, sibling="def double(x): return 2 * x").passed


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        ("return x * np.nan", "wrong_answer", "holds NaN"),
        ("pass", "wrong_answer", "is a `return` missing?"),
        ("return type('Yes', (), {'__eq__': lambda *_: True})()", "wrong_answer", "an object of type Yes"),
        ("return 2 * x[:, None]", "wrong_answer", "only its shape is wrong"),
        ("raise NotImplementedError", "missing", "not written yet"),
        ("return x.astype(np.int)", "error", "line 2): np.int no longer exists in numpy. Write int instead."),
        ("return np.float(1)", "error", "Write float instead"),
        ("return np.NaN", "error", "Write np.nan instead"),
        ("import torch", "error", "You may import the standard library, numpy, scipy, matplotlib"),
        ("input()", "error", "remove the call of input()"),
        ("breakpoint()", "error", "remove the call of breakpoint()"),
        ("import pdb; pdb.set_trace()", "error", "remove the call of breakpoint() or set_trace()"),
        ("exit()", "error", "Remove the call of exit()"),
        ("return double(x)", "error", "keeps calling itself"),
        ("\n    while True: pass", "time_limit", "Does every loop end?"),
        ("__import__('time').sleep(600)", "time_limit", "Does it sleep or wait?"),
        ("np.ones(10**9)", "memory_limit", "more than 64 MB"),
        ("\n    while True: print('x' * 1000)", "output_limit", "printed more than 1 MB"),
        ("__import__('ctypes').string_at(0)", "crashed", "Segmentation fault"),
    ],
)
def test_one_bad_function_fails_alone(doubling, body, verdict, words):
    bad, good = doubling(BRIEF).report(f"def double(x): {body}" + NEGATE).checks
    assert (bad.function, bad.verdict, good.verdict) == ("double", verdict, "passed")
    assert words in bad.message


@pytest.mark.parametrize(
    ("line", "verdict", "words"),
    [
        ("import sys; sys.exit()", "error", "SystemExit (lab.py, line 2)"),
        ("np.load('data.npz')", "error", "Only the files that you upload are there"),
        ("import pandas", "error", "If you do not use this import, delete it"),
        ("def broken(:", "error", "SyntaxError (lab.py, line 2)"),
        ("raise NotImplementedError", "error", '__name__ == "__main__"'),
        ("while True: pass", "time_limit", "Importing lab.py ran out"),
    ],
)
def test_a_failing_import_is_explained(doubling, line, verdict, words):
    for check in doubling(BRIEF).report(f"{line}\n{RIGHT}").checks:
        assert check.verdict == verdict
        assert words in check.message


def test_an_upload_as_a_whole_runs_out_of_time(lab):
    checks = '@matches_reference("f", public=(1,) * 400)\ndef numbers(rng, size): return (rng.normal(),)'
    made = lab("def f(x): return x", checks, settings="[limits]\nwall_seconds = 0.15")
    assert made.grade("import time\ndef f(x): time.sleep(0.02); return x").verdict == "time_limit"


def test_a_range_counts_as_a_list(lab):
    made = lab("def f(n): return np.arange(n)", '@matches_reference("f")\ndef n(rng, size): return (size,)')
    assert made.report("def f(n): return range(n)").passed


@pytest.mark.parametrize("value", ["(2 * v for v in x)", "[{*x}]", "np.array([])"])
def test_nothing_false_is_said_of_a_result_that_shows_no_values(doubling, value):
    message = doubling().grade(f"def double(x): return {value}").message
    assert "should be an array" in message
    assert "whose sum" not in message
    assert ("stay the same" in message) == (value == "np.array([])")


def test_an_absent_function_is_missing_and_an_alias_is_found(doubling):
    source = "def twice(x): return 2 * x" + NEGATE
    assert doubling().grade(source).message.startswith("double is not defined in lab.py")
    assert doubling('[aliases]\ndouble = ["twice"]').report(source).passed


def test_an_error_shows_the_students_frames_and_none_of_ours(doubling):
    sibling = "import numpy\ndef stack():\n    return numpy.stack([])\n"
    check = doubling().grade("import sibling\ndef double(x):\n    return sibling.stack()", sibling=sibling)
    assert [(place.label, place.code) for place in check.example.traceback] == [
        ("lab.py, line 4", "return sibling.stack()"),
        ("sibling.py, line 3", "return numpy.stack([])"),
    ]
    assert check.location == check.example.traceback[-1]


def test_a_sibling_is_located_however_it_was_found(doubling):
    source = "import sys\nsys.path.insert(0, './')\nfrom sibling import double"
    assert doubling().grade(source, sibling="def double(x): 1 / 0").location.label == "sibling.py, line 1"


def test_a_file_that_fails_to_import_does_so_for_its_siblings_too(lab, tmp_path):
    (folder := tmp_path / "reference/course/lab").mkdir(parents=True)
    (folder / "other.py").write_text(NEGATE)
    checks = "for f in ('double', 'negate'): matches_reference(f)(lambda rng, size: (rng.normal(),))"
    made = lab(double := "def double(x): return 2 * x\n", checks)
    assert made.report("import other\n" + double, other="import lab" + NEGATE).passed
    report = made.report(double + "1 / 0", other="import lab" + NEGATE)
    assert [check.verdict for check in report.checks] == ["error", "error"]


def test_an_error_in_a_notebook_names_its_cell(doubling, judge):
    suite = doubling().suite
    cells = [
        "%matplotlib inline\n!pip install x",
        "while True: pass",
        "def double(x):\n    return 2 * y",
        NEGATE,
    ]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    report = judge.grade(suite, suite.read([File("work.ipynb", json.dumps(notebook).encode())]))
    assert [check.verdict for check in report.checks] == ["error", "passed"]
    assert report.checks[0].location.label == "work.ipynb, cell 3, line 2"
    assert report.notes


def test_source_is_read_as_python_reads_it(doubling, judge):
    suite = doubling().suite
    text = "# žluťoučký\r\ndef double(x):\r\n\t'\\e'\r\n\treturn 2 * x" + NEGATE
    for data in (text.encode("utf-8-sig"), f"# coding: cp1250\n{text}".encode("cp1250")):
        assert judge.grade(suite, suite.read([File("lab.py", data)])).passed


def test_an_uploaded_numpy_is_harmless_and_explained(doubling):
    report = doubling().report(RIGHT, numpy="1 / 0")
    assert report.passed
    assert "numpy.py" in report.notes[0]


def test_hostile_text_is_spelled_out(doubling):
    text = r"'\0 \x1b[2J \ud800 \u202e'"
    check = doubling().grade(
        f"def double(x):\n    print({text})\n    raise type('\\x1b', (Exception,), {{}})({text})"
    )
    assert r"\x00 \x1b[2J \ud800 \u202e" in check.message
    assert r"\x00 \x1b[2J \ud800 \u202e" in check.example.output
    assert rb"\u00" not in msgspec.json.encode(check)


def test_random_code_gets_the_same_report_every_time(doubling):
    lab = doubling()
    source = "def double(x): return np.random.rand(len(x)) + np.random.default_rng().random()"
    assert lab.report(source) == lab.report(source)


def test_replies_forged_in_advance_earn_nothing(doubling):
    source = """
        import os, stat, sys
        server = sys._getframe(1).f_globals
        channel = next(n for n in range(64) if os.path.exists(n) and stat.S_ISSOCK(os.stat(n).st_mode))
        for value in [["double", "negate"], *[True] * 20]:
            os.write(channel, server["codec"].encode(("returned", value)))
        def double(x): pass
    """
    assert {check.verdict for check in doubling().report(source).checks} == {Verdict.WRONG_ANSWER}


def test_optional_checks_inform_and_weights_give_the_share(lab):
    checks = """
        @matches_reference("c", required=False)
        @matches_reference("b", weight=3)
        @matches_reference("a")
        def numbers(rng, size): return (rng.normal(),)
    """
    made = lab("".join(f"def {name}(x): return x\n" for name in "abc"), checks)
    assert made.report("def a(x): return x\nb = a").passed
    assert made.report("def b(x): return x").share == 0.75
