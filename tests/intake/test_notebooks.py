import contextlib
import json
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake import limits
from grader.intake.cells import Cell, as_python
from grader.refusal import Refusal
from tests.intake.samples import SOLUTION, TEMPLATE, TWO, notebook, read, refusal, zipped

RISK = "def risk(x):\n    return x + 1\n"
USES_K = "def risk(x):\n    return x + K\n"
STUB = "def risk(x):\n    raise NotImplementedError\n"
SCRATCH = "print('scratch ran')"


def load(upload, name="risk"):
    """Runs only code that these tests wrote."""
    path, namespace = upload.homes[name], {"__name__": "student"}
    exec(compile(upload.files[path], path, "exec"), namespace)
    return namespace


def failure(upload, name="risk"):
    """The error from calling the function, and the label of its last line in the upload."""
    function = load(upload, name)[name]
    with pytest.raises(Exception) as raised:
        function(1)
    error, path = raised.value, upload.homes[name]
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename, error.lineno))
    return type(error), upload.sources[path].label([line for file, line in places if file == path][-1])


WORKING = {
    "magics": ["%matplotlib inline\n%load_ext autoreload\n!pip install x\npip install y\nlen?\n" + RISK],
    "timeit in a loop": [RISK + "for n in range(9):\n    r = %timeit -o risk(n)\n    !ls \\\n -l\n"],
    "cell magics": ["%%time\n" + RISK, "%%bash\ndef risk(x): ls"],
    "timed assignment": ["%time K = 1", USES_K],
    "percent that is Python": [
        "%pwd\nK = (3\n%2)\nS = '''\n%x\n!y'''",
        USES_K.replace("K", "K * len(S) // 6"),
    ],
    "indented cell": ["  def risk(x):\n      return x + 1"],
    "indented comment": ["    # note\n" + RISK],
    "scratch": [f"{SCRATCH}\n1 / 0\nx = {SCRATCH}", RISK, f"while True: {SCRATCH}"],
    "absent helper": ["import no_such, math\nfrom no_such import *", USES_K.replace("K", "math.floor(1.5)")],
    "defined twice": ["def risk(x): return 0", RISK],
    "helper later": ["def risk(x): return help_(x)", "A = 1\nB = A; " + SCRATCH, "help_ = lambda x: x + B"],
    "alias": ["def mine(x): return x + 1", "risk = mine"],
    "locals": [
        f"y = {SCRATCH}\nv = {SCRATCH}",
        "def risk(x):\n    y = [v for v in [x]]\n    return y[0] + 1",
    ],
    "default": ["K = 1", "def risk(x, K=K): return x + K"],
    "decorator": ["import functools\nN = 2\n@functools.lru_cache(\n    N)\n" + RISK],
    "table": [
        "T = {}\nfor i in range(3):\n    T[i] = i\nT.update(a=0)",
        USES_K.replace("K", "T[1] + T['a']"),
    ],
    "loop that rebinds": ["K = 4\nwhile K > 1:\n    K = K // 2", USES_K],
    "experiment": ["K = 1", USES_K, f"for K in range(5):\n    {SCRATCH}"],
    "try import": ["try:\n    from no_such import K\nexcept ImportError:\n    K = 1", USES_K],
    "main block": [f"if __name__ == '__main__':\n    {SCRATCH}\n    def risk(x):\n        return x + 1"],
    "future": ["import os", "from __future__ import annotations\ndef risk(x: Unknown): return x + 1"],
    "broken cells": ["def plot(:", RISK, "def other():\n    break", "x = '\0\ud800'", "return 1"],
    "mended cell": ["def risk(x:", RISK],
    "accents and CRLF": ["é = 'ř'; K = len(é)\r\n", USES_K.replace("\n", "\r\n")],
}


@pytest.mark.parametrize("cells", WORKING.values(), ids=WORKING)
def test_the_function_works_and_no_scratch_code_runs(cells, capsys):
    assert load(read({"a.ipynb": notebook(*cells)}))["risk"](1) == 2
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("cells", "error", "place"),
    [
        (
            ["%%time\n\ndef help_(x):\n    return x / 0", "def risk(x): help_(x)"],
            ZeroDivisionError,
            "2, line 4",
        ),
        (["import os\nfrom no_such import K", USES_K], ModuleNotFoundError, "2, line 2"),
        (["K = 1", "\nK = open('no such file')", USES_K], FileNotFoundError, "3, line 2"),
        ([RISK, "%pwd\ndef risk(x):\n    return x +\n"], SyntaxError, "3, line 3"),
        (["def risk(x):\n    y = 1\n     return y"], IndentationError, "2, line 3"),
        (["import os", "def risk(x):\n    continue"], SyntaxError, "3, line 2"),
        (["def help_(x)\n    return x", "def risk(x): help_(x)"], SyntaxError, "2, line 1"),
        (["import os", "def risk(x):\n\n"], IndentationError, "3, line 1"),
    ],
)
def test_an_error_names_its_cell_and_line_and_spares_other_functions(cells, error, place):
    upload = read({"a.ipynb": notebook(*cells, "def classify(x): return 7")})
    assert failure(upload) == (error, f"a.ipynb, cell {place}")
    assert load(upload)["classify"](1) == 7


def test_the_notes_say_what_was_skipped_and_what_is_absent():
    upload = read({"a.ipynb": notebook("%matplotlib inline\n!pip install x", RISK, "risk(1)", "if")})
    assert upload.notes == [
        "Nothing in this upload defines strategy and classify. Upload all your work together.",
        "Skipped in a.ipynb: %matplotlib and !pip install x; "
        "code in cell 4 that no graded function needs; cell 5 (syntax error).",
    ]
    assert upload.sources[upload.homes["risk"]].text == RISK.strip()


def test_each_function_comes_from_the_notebook_that_really_defines_it():
    upload = read(
        {
            "1.ipynb": notebook(STUB, "K = 5\ndef classify(x): return K"),
            "2.ipynb": notebook("K = 1", USES_K, "def classify(x):\n    pass"),
            "old/2.ipynb": notebook(RISK),
            "bayes.py": TEMPLATE,
        }
    )
    assert (load(upload)["risk"](1), load(upload, "classify")["classify"](1)) == (2, 5)


def test_a_stub_does_not_hide_the_function_under_its_alias():
    namespace = load(read({"a.ipynb": notebook(STUB, RISK.replace("risk", "naive"))}))
    assert "risk" not in namespace
    assert namespace["naive"](1) == 2


def test_notebooks_may_repeat_a_function_but_not_disagree():
    assert load(read({"1.ipynb": notebook(RISK), "2.ipynb": notebook(RISK, SCRATCH)}))["risk"](1) == 2
    message = refusal({"1.ipynb": notebook("K = 1", USES_K), "2.ipynb": notebook("K = 2", USES_K)})
    assert "1.ipynb and 2.ipynb define risk differently" in message


def test_a_class_brings_its_base_and_methods_attached_later():
    cells = ["class Base:\n    n = 3", "class Linear(Base):\n    m = 1", "Linear.size = lambda self: self.n"]
    assert load(read({"a.ipynb": notebook(*cells)}, TWO), "Linear")["Linear"]().size() == 3


def test_writefile_makes_the_module_and_its_siblings():
    cells = ["%%writefile tools.py\nK = 1", "%%writefile bayes.py\nK = 0", "%%writefile -a bayes.py\n"]
    upload = read({"a.ipynb": notebook(*cells[:2], cells[2] + "def risk(x):\n    return x / K")})
    assert upload.files["tools.py"] == b"K = 1\n"
    assert upload.homes["classify"] == "bayes.py"
    assert failure(upload) == (ZeroDivisionError, "a.ipynb, cell 4, line 3")


@pytest.mark.parametrize("name", ["a.IPYNB", "a.ipynb.json", "a.ipynb.txt", "bayes.py"])
def test_a_notebook_is_known_by_its_content_and_keeps_its_data(name):
    files = {f"hw/{name}": b"\xef\xbb\xbf" + notebook(RISK), "hw/x.npz": b"x"}
    upload = read({"hw.zip": zipped(files)})
    assert load(upload)["risk"](1) == 2
    assert set(upload.files) == {upload.homes["risk"], "x.npz"}


def test_pictures_and_odd_numbers_in_outputs_do_not_matter():
    outputs = [{"data": {"image/png": "A" * 10 * limits.MB, "plot": [float("nan"), "\ud800"]}}]
    assert read({"a.ipynb": notebook(RISK, outputs=outputs)}).files == read({"a.ipynb": notebook(RISK)}).files


UNREADABLE = {
    "cut off": notebook(RISK)[:-20],
    "not a notebook": SOLUTION,
    "format 4": b"[]",
    "web page": b"<!DOCTYPE html>",
    "another assignment": notebook("def parzen(x): return x"),
    "too deeply to be": b'{"cells":' + b"[" * 100_000,
    "cell 3 is nested": notebook(RISK, "-" * 50_000 + "1"),
    "over 100 KB": notebook(RISK + "a" * limits.MAX_CELL_CODE),
    "signs of code": notebook(RISK, *["a;" * 30_000] * 2),
    "cells": notebook(*[""] * limits.MAX_NOTEBOOK_CELLS),
    "too much output": b"[" + b"[]," * limits.MAX_NOTEBOOK_VALUES,
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_notebook_is_refused_with_its_cause(cause):
    assert cause in refusal({"a.ipynb": UNREADABLE[cause]})


fragments = st.sampled_from(
    [
        *(RISK, USES_K, STUB, "K = ", "import a, b", "from . import *", "class risk:", "@K\n", "lambda: "),
        *("%%time", "%%writefile ", "bayes.py", "../", "%time ", "!", "?", "if K:", "for K in K:"),
        *("\n", "\n", "\r", "\\", "    ", "\t", "\x0c", "\0", "\ud800", "é", "#", ";", "'", '"""', *"()[1,"),
    ]
)
texts = st.lists(fragments, max_size=12).map("".join)


@given(texts)
def test_removing_magics_keeps_every_line_in_its_place(text):
    python, _ = as_python(Cell(1, text))
    assert python == "" or python.count("\n") == text.count("\n")


@given(st.lists(texts.filter(lambda text: "%%writefile" not in text), max_size=5))
def test_no_other_cell_blocks_a_function_and_every_line_maps_back(cells):
    upload = read({"a.ipynb": notebook(*cells, "def classify(x):\n    return 7")})
    source = upload.sources[upload.homes["classify"]]
    assert len(source.cells) == len(source.text.split("\n"))
    assert source.cells[-1] == (len(cells) + 2, 2)
    assert load(upload, "classify")["classify"](1) == 7


keys = st.sampled_from(["cells", "cell_type", "source"])
values = st.recursive(
    st.none() | st.integers() | texts,
    lambda inner: st.lists(inner) | st.dictionaries(keys, inner),
    max_leaves=6,
)


@given(st.lists(values | st.fixed_dictionaries({"cell_type": st.just("code"), "source": texts | values})))
def test_any_json_is_read_or_refused(cells):
    with contextlib.suppress(Refusal):
        upload = read({"a.ipynb": json.dumps({"cells": cells}).encode()})
        assert set(upload.homes.values()) <= upload.sources.keys() <= upload.files.keys()
