import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake import limits
from grader.refusal import Refusal
from tests.intake.samples import OTHER_SOLUTION, SOLUTION, TEMPLATE, TWO, notebook, read, refusal, zipped

NEXT_LAB = b"".join(f"def {name}(x):\n    return 0\n".encode() for name in ["risk", "classify", *"abc"])


def test_the_wanted_module_is_the_home_of_all_its_names_whatever_it_holds():
    upload = read({"bayes.py": b"def oops(:\n"})
    assert upload.homes == dict.fromkeys(["risk", "strategy", "classify"], "bayes.py")
    assert upload.notes == []


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"\xef\xbb\xbfa = 1\r\nb = 2\rc = '\\e'\x0c\n", "a = 1\nb = 2\nc = '\\e'\x0c\n"),
        ("# coding: cp1250\r\n\ta = 'ř'".encode("cp1250"), "# coding: cp1250\n\ta = 'ř'"),
        (b"a = '\xf8'", "a = '\ufffd'"),
        (b"# coding: zlib\n", "# coding: zlib\n"),
        (b"# coding: unicode_escape\n'\\ud800'", "# coding: unicode_escape\n'\\ud800'"),
    ],
)
def test_bytes_pass_unchanged_and_the_text_has_pythons_lines(data, text):
    upload = read({"bayes.py": data})
    assert (upload.files["bayes.py"], upload.sources["bayes.py"].text) == (data, text)


@pytest.mark.parametrize(
    "name", ["bayes (1).py", "Bayes.PY", "bayes.py.txt", "bayes", "Novák's úloha.py", "numpy.py", "main.py"]
)
def test_a_misnamed_module_is_laid_out_under_the_wanted_name(name):
    upload = read({name: SOLUTION, "plots.py": b"import os"})
    assert upload.files == {"bayes.py": SOLUTION, "plots.py": b"import os"}
    assert upload.sources["bayes.py"].name == name
    assert upload.notes == [f"{name} was graded as bayes.py."]


def test_a_misnamed_module_may_be_unfinished_or_broken():
    for data in (b"def naive(x):\n    return 1\n", SOLUTION + b"def (:"):
        assert read({"mine.py": data}).files == {"bayes.py": data}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"\n\n<!DOCTYPE html><html>def risk(x):", "web page"),
        (b"%PDF-1.5", "PDF"),
        (b"{\\rtf1 def risk", "rich text"),
        (SOLUTION.decode().encode("utf-16"), "UTF-16"),
        (b"\x89PNG\0", "binary"),
        (SOLUTION + b"#" * limits.MAX_MODULE_BYTES, "larger than 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_code_is_refused_with_its_cause(data, cause):
    assert cause in refusal({"bayes.py": data, "plots.py": b"import os"})


@pytest.mark.parametrize("data", [b"def parzen(x):\n    return risk\n", NEXT_LAB])
def test_another_labs_file_is_refused_even_if_it_shares_functions(data):
    message = refusal({"minimax.py": data})
    assert all(word in message for word in ("minimax.py", "another assignment", "bayes.py"))


def test_an_upload_without_code_is_refused():
    assert "only report.pdf. Upload bayes.py" in refusal({"report.pdf": b"%PDF-"})
    assert "empty" in refusal({})


@pytest.mark.parametrize(
    "files",
    [
        {"lab2/bayes.py": SOLUTION, "lab3/minimax.py": NEXT_LAB, "lab3/copy.py": OTHER_SOLUTION},
        {"bayes.py": SOLUTION, "bayes (1).py": OTHER_SOLUTION, "bayes_v2.py": OTHER_SOLUTION},
        {"new/bayes (1).py": SOLUTION, "old/bayes.py": OTHER_SOLUTION},
        {"bayes.py": SOLUTION, "backup.zip": zipped({"bayes.py": OTHER_SOLUTION})},
        {"mine/bayes.py": SOLUTION, "bayes.py": TEMPLATE},
        {"solution.py": SOLUTION, "bayes.py": TEMPLATE, "minimax.py": NEXT_LAB},
        {"02_bayes/bayes.py": SOLUTION, "03_minimax/bayes.py": OTHER_SOLUTION},
        {"a/bayes.py": SOLUTION, "b/c/bayes.py": SOLUTION.replace(b"\n", b"\r\n")},
        {"bayes.py": SOLUTION, "bayes.ipynb": notebook(OTHER_SOLUTION.decode()), "bad.ipynb": b"{"},
        {"mine.py": SOLUTION, "bayes.ipynb": notebook(OTHER_SOLUTION.decode())},
    ],
    ids=" ".join,
)
def test_the_only_file_that_can_be_meant_is_chosen_in_any_order(files):
    for order in (list(files.items()), list(files.items())[::-1]):
        assert read(order).files["bayes.py"] == SOLUTION


@pytest.mark.parametrize(
    "pair",
    [
        ("a/bayes.py", "b/bayes.py"),
        ("bayes.py", "final/bayes.py"),
        ("bayes (1).py", "bayes (2).py"),
        ("first.py", "second.py"),
        ("bayes.py", "bayes.py"),
    ],
)
def test_where_two_files_can_be_meant_both_are_named(pair):
    message = refusal(list(zip(pair, [SOLUTION, OTHER_SOLUTION], strict=True)))
    assert all(name in message for name in (*pair, "bayes.py"))


def test_the_student_learns_which_copy_was_graded():
    assert read({"bayes.py": SOLUTION, "old/bayes.py": OTHER_SOLUTION}).notes == [
        "Graded bayes.py, not old/bayes.py."
    ]


def test_the_template_alone_is_graded():
    assert read({"bayes.py": TEMPLATE, "a.ipynb": notebook("risk(1)")}).files == {"bayes.py": TEMPLATE}


def test_a_guard_that_raises_does_not_make_a_solution_a_template():
    guarded = SOLUTION.replace(b"    return", b"    if x:\n        raise NotImplementedError\n    return")
    leftover = SOLUTION.replace(b"+ 1", b"+ 1\n    raise NotImplementedError")
    for data in (guarded, leftover):
        assert read({"bayes.py": data, "mine.py": OTHER_SOLUTION}).files["bayes.py"] == data


def test_an_absent_second_module_gets_a_note():
    upload = read({"nn.py": b"class Linear:\n    n = 1\n"}, TWO)
    assert upload.homes == {"Linear": "nn.py"}
    assert "cnn.py is not in this upload" in upload.notes[0]
    assert "both together" in upload.notes[0]


def test_two_modules_from_two_folders_end_up_side_by_side():
    upload = read({"a/nn.py": b"1", "a/x.npz": b"x", "b/CNN.py": b"2"}, TWO)
    assert upload.files == {"nn.py": b"1", "cnn.py": b"2", "x.npz": b"x"}


def test_the_layout_is_rooted_at_the_modules_folder():
    beside = {"bayes.py": SOLUTION, "tools.py": b"a = 1", "data/x.npz": b"x", "plot.png": b"png"}
    files = {f"r/lab2/{name}": data for name, data in beside.items()}
    upload = read(files | {"r/lab2/a.ipynb": notebook("1"), "r/lab3/minimax.py": NEXT_LAB})
    assert upload.files == beside
    assert set(upload.sources) == {"bayes.py", "tools.py"}
    assert len(upload.contents) == 6


@pytest.mark.parametrize("name", ["numpy.py", "random.py", "numpy/__init__.py"])
def test_a_file_that_would_shadow_a_real_module_is_left_out_and_explained(name):
    upload = read({"bayes.py": SOLUTION, name: b"raise SystemExit"})
    assert list(upload.files) == ["bayes.py"]
    assert "would shadow the real" in upload.notes[0]


def test_code_gets_its_place_before_pictures():
    pictures = {f"{n}.png": b"" for n in range(300)}
    upload = read(pictures | {"bayes.py": SOLUTION, "tools.py": b"a = 1"})
    assert len(upload.files) == limits.MAX_LAID_OUT_ENTRIES
    assert "tools.py" in upload.files
    assert len(upload.contents) == 302


pieces = st.sampled_from(["a", "bayes.py", "/", "/", "\\", "..", ".", "\0", "\ud800", "\n", "é" * 130, "C:"])


@given(st.dictionaries(st.lists(pieces, max_size=9).map("".join), st.just(SOLUTION), max_size=8))
def test_any_layout_can_be_written_inside_a_folder(tmp_path_factory, files):
    with contextlib.suppress(Refusal):
        upload = read(files | {"bayes.py": SOLUTION})
        root = tmp_path_factory.mktemp("scratch").resolve()
        for path, data in upload.files.items():
            assert root in (root / path).resolve().parents
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)
        assert sum(path.is_file() for path in root.rglob("*")) == len(upload.files)
