import pytest

MATRICES = """
    @matches_reference("f")
    def matrices(rng, size): return (rng.uniform(1, 9, (size + 1, 2)),)
"""


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("x", "x.T", "is transposed"),
        ("x @ x[::-1].T * x[:, :1]", "(x @ x[::-1].T * x[:, :1]).T", "is transposed"),
        ("x", "x.ravel()", "only its shape is wrong"),
        ("x", "-x", "sign flipped"),
        ("x - 5", "abs(x - 5)", "absolute value"),
        ("x", "x / 2", "always 0.5 times the right answer"),
        ("x", "x + 1.5", "always too high by 1.5"),
        ("x", "x**2", "is the square of"),
        ("x", "x**0.5", "is the square root of"),
        ("np.log(x)", "x", "is a logarithm missing?"),
        ("x", "np.log(x)", "is an exp missing?"),
        ("np.log(x)", "np.log10(x)", "log10"),
        ("x.mean(0)", "x.sum(0)", "n times the right answer, where n is x.shape[0]"),
        ("x.var(0)", "x.var(0, ddof=1)", "n / (n - 1)"),
        ("x / x.sum()", "x", "wrong scale"),
        ("x > 5", "x <= 5", "labels 0 and 1 swapped"),
        ("(x > 5) + 1", "x > 5", "too low by one everywhere"),
        ("np.sign(x - 5)", "x > 5", "calls them 0 and 1 instead of -1 and 1"),
        ("x[:, 0]", "x[::-1, 0]", "reverse order"),
        ("x.ravel()", "np.sort(x.ravel())", "another order"),
        ("x", "x.astype(int)", "lost its fractions"),
        ("x.astype(int) - 7", "x.astype(np.uint8) - 7", "wrapped around, as 8-bit"),
        ("x.astype(int) - 7", "x.astype(np.uint64) - 7", "wrapped around, as 64-bit"),
        ("x", "np.sqrt(x - 20)", "holds NaN"),
        ("x", "x / 0", "holds infinity"),
        ("x", "x * (1 + 1e-5 * np.sin(x))", "close but imprecise"),
        ("x", "x.round(3)", "rounded to 3 decimal places"),
        ("x", "x[1:]", "lacks its first entry"),
        ("x", "x * [1, 3]", "a factor for each column"),
        ("x", "x + [0, 1] * np.sin(x)", "wrong only in column 1"),
        ("np.sin(x)", "np.sin(x) + x", "too high wherever it is wrong"),
        ("(x.min(), x.max())", "(x.max(), x.min())", "result[0] and result[1] are swapped"),
        ("(1, {'t1': x.sum()})", "(1, {'t1': -x.sum()})", 'result[1]["t1"] has its sign flipped'),
    ],
)
def test_a_wrong_value_is_diagnosed(lab, right, wrong, words):
    assert words in lab(f"def f(x): return {right}", MATRICES).grade(f"def f(x): return {wrong}").message


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("x", "-x if len(x) == 3 else x**2"),
        ("x", "-x if len(x) == 3 else x[99]"),
        ("x.sum()", "2 * x.sum() if len(x) == 3 else x.sum()"),
        ("x", "x + np.sin(x)"),
        (
            "x @ x.T > 40",
            "(x @ x.T > 40) ^ np.eye(len(x), k=1, dtype=bool) ^ np.eye(len(x), k=-1, dtype=bool)",
        ),
    ],
)
def test_nothing_is_said_that_is_not_true_of_every_failing_case(lab, right, wrong):
    check = lab(f"def f(x): return {right}", MATRICES).grade(f"def f(x): return {wrong}")
    assert check.message == check.example.problem


RISK = "def f(x, W, h, options): return np.sin(x @ W).sum(1) / h + np.cos(options['shift'])"
RISK_INPUTS = """
    @matches_reference("f")
    def inputs(rng, size):
        for dtype in (float, int):
            x = rng.uniform(1, 9, (size, 2)).astype(dtype)
            yield x, rng.normal(size=(2, 2)), rng.uniform(2, 3), {"shift": rng.uniform(2, 3)}
"""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("x @ W", "x @ W.T", "would be right if W were transposed"),
        ("/ h", "/ h**2", "would be right if h were squared"),
        (
            "h + np.cos(options['shift'])",
            "options['shift'] + np.cos(h)",
            'if h and options["shift"] were swapped',
        ),
        ("x @ W", "x", "stay the same when W is changed"),
        ("x @ W", "(x @ W).astype(x.dtype)", "exactly those fail in which x has the dtype int64"),
    ],
)
def test_a_misread_or_ignored_input_is_named(lab, old, new, words):
    assert words in lab(RISK, RISK_INPUTS).grade(RISK.replace(old, new)).message


def test_an_input_that_right_code_may_ignore_is_not_blamed(lab):
    checks = """
        @matches_reference("f")
        def inputs(rng, size): return rng.normal(size=size), size, (p := rng.uniform()), 1 - p
    """
    made = lab("def f(x, n, p, q): return np.sin(p * x / n + q)", checks)
    check = made.grade("def f(x, n, p, q): return np.cos(9 * p * x / len(x) + 1 - p)")
    assert check.message == check.example.problem


MISTAKES = """
    mistake("f", "sum", {"mean": "sum"}, "Average.")
    mistake("f", "axis", {"axis=0": "axis=2"}, "Count the axes.")
"""


@pytest.mark.parametrize(
    ("wrong", "hint"),
    [
        ("sum(row for row in x)", "Average."),
        ("np.mean(x, 2)", "Count the axes."),
        ("x.sum(0) if len(x) < 9 else x.max(0)", None),
        ("np.mean(x, 3)", None),
    ],
)
def test_a_hint_comes_first_and_only_where_every_public_case_matches(lab, wrong, hint):
    check = lab("def f(x): return x.mean(axis=0)", MATRICES, MISTAKES).grade(f"def f(x): return {wrong}")
    assert check.message.startswith(hint or check.example.problem)
    assert (check.mistake is None) == (hint is None)


def test_a_named_tuple_can_be_an_argument(lab):
    checks = """
        Pair = __import__("collections").namedtuple("Pair", "a b")
        @matches_reference("f")
        def pairs(rng, size): return (Pair(*rng.normal(size=2)),)
    """
    check = lab("def f(p): return p[0] / (1 + p[1] ** 2)", checks).grade(
        "def f(p): return p[1] / (1 + p[0] ** 2)"
    )
    assert "if p[0] and p[1] were swapped" in check.message


def test_no_experiment_is_made_with_a_call_that_it_cannot_repeat(lab):
    checks = """
        @check("f", lambda rng, size: (rng.normal(size=size),))
        def by_keyword(student, x): expect_equal(student.f(x, shift=1), np.sin(x) + 1)
    """
    made = lab("def f(x, shift=0): return np.sin(x) + shift", checks)
    assert "would be right if" not in made.grade("def f(x, shift=0): return np.sin(x**2)").message
