import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake.upload import Source
from grader.similarity.fragments import all_fragments, units_of
from grader.similarity.sources import Version


def read(text):
    return units_of(Version("ann", [Source("lab.py", text)]))


def form(body, head="import numpy as np\ndef f(x, y):"):
    units, problems = read(head + "".join(f"\n    {line}" for line in body.split("\n")))
    assert units and not problems
    return set(all_fragments(units).tolist())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return np.exp(x - y) / 2", "d = x - y\ne = np.exp(d)  # grows\nreturn e / 2"),
        ("a = x.T\nb = y / 2\nreturn a @ b", "q = y / 2\np = x.T\nreturn p @ q"),
        ("return x / y", "n = 0\nfor v in x:\n    n += v\nprint(n)\nif False:\n    x = -x\nreturn x / y"),
        (
            "return [v / 2 for v in x if v]",
            "r = []\nfor v in x:\n    if v:\n        r.append(v / 2)\nreturn r",
        ),
        ("return [v / 2 for v in x]", "return [x[i] / 2 for i in range(0, len(x))]"),
        ("return {**v for v in x}", "merged = {**item for item in x}\nreturn merged"),
        ("return sum(v / 2 for v in x)", "s = 0\nfor v in x:\n    s = v / 2 + s\nreturn s"),
        ("return {v: -v for v in x}", "d = dict()\nfor v in x:\n    d[v] = -v\nreturn d"),
        (
            "for i in range(y):\n    x /= i\nreturn x",
            "i = 0\nwhile i < y:\n    x = x / i\n    i += 1\nreturn x",
        ),
        ("return x if x > y else -y", "if not y < x:\n    r = -y\nelse:\n    r = x\nreturn r"),
        ("h, w = x.shape\nreturn h / w", "return x.shape[0] / x.shape[1]"),
        ("return np.sum(x / y)", "from numpy import sum as total\nreturn total(x / y)"),
    ],
)
def test_a_disguise_leaves_the_form_unchanged(one, other):
    assert form(one) == form(other)


def test_names_of_functions_parameters_and_imports_do_not_matter():
    assert form("return np.log(x) - y") == form("return n.log(a) - b", "import numpy as n\ndef g(a, b):")


def test_the_order_of_a_subtraction_matters():
    assert form("return x - y / 2") != form("return y / 2 - x")


def test_a_spelling_is_evidence_but_hides_nothing_around_it():
    one, other = form("return np.exp(np.sum(x) / y) - 3"), form("return np.exp(x.sum() / y) - 3")
    assert len(one - other) == len(other - one) == 1


def test_a_value_that_only_the_next_round_reads_is_not_dead():
    loop = "old = 0\nfor v in x:\n    y += v * old\n    old = {}\nreturn y"
    assert form(loop.format("v / 2")) != form(loop.format("v / 3"))


def test_a_syntax_error_hides_only_its_own_function():
    units, problems = read("def f(x):\n    return x +\n\ndef g(x):\n    return x / 2\n")
    assert [unit.name for unit in units] == ["g"]
    assert problems == ["lab.py, line 2 does not parse: invalid syntax."]


def test_code_too_deep_to_follow_is_reported():
    assert read("x = " + "1 - " * 2000 + "1")[1] == ["lab.py is nested too deeply to compare."]


PIECES = ["def f(x):", "class A:", "    ", "\n", "\n    ", "return ", "x", " = ", "(", ")", "[x]", ".a", "\0"]


@given(st.lists(st.sampled_from([*PIECES, "for x in x:", "while x:", "if x:", "'''", "*", ",", "1"])))
def test_any_text_gives_lines_that_exist(pieces):
    text = "".join(pieces)
    for unit in read(text)[0]:
        assert 1 <= unit.lines.min() <= unit.lines.max() <= text.count("\n") + 1


def test_the_same_function_is_placed_and_resolved_in_its_own_file():
    function = "def f(x):\n    return m.log(x)\n"
    (first,), (moved,), (other,) = (
        read(head + function)[0]
        for head in ("import numpy as m\n", "import numpy as m\n\n\n", "import math as m\n")
    )
    assert (first.lines.max(), moved.lines.max()) == (3, 5)
    assert first.form == moved.form != other.form
