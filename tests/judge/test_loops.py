import pytest

REFERENCE = "def lengths(x): return np.linalg.norm(x, axis=1)"
CHECKS = """
    @matches_reference("lengths", vectorized=True)
    def rows(rng, size): return (rng.normal(size=(size, 3)),)
"""
REQUIRED = 'vectorization = "required"'


@pytest.mark.parametrize(
    "body",
    [
        "return np.sqrt((x**2).sum(1))",
        "return np.einsum('ij,ij->i', x, x, optimize=True) ** 0.5",
        "return np.diag(x @ x.T) ** 0.5",
        "print(x); return np.hypot.reduce(x, axis=1)",
        "return np.sqrt(sum(column**2 for column in x.T))",
        "import scipy.spatial; return scipy.spatial.distance.cdist(x, [[0, 0, 0]])[:, 0]",
        "return np.sqrt(np.apply_along_axis(np.square, 0, x).sum(1))",
    ],
)
def test_whole_array_code_is_vectorized(lab, body):
    check = lab(REFERENCE, CHECKS, settings=REQUIRED).grade(f"def lengths(x): {body}")
    assert (check.verdict, check.message) == ("passed", "")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return [np.linalg.norm(row) for row in x]", "lab.py, line 2 ran"),
        ("\n    out = []\n    for row in x:\n        for v in row:\n            pass\n        out.append(row @ row)\n    return np.sqrt(out)", "line 5 ran 256 times"),  # noqa: E501
        ("return np.apply_along_axis(np.linalg.norm, 1, x)", "called a function"),
        ("import math; return np.vectorize(math.hypot)(*x.T)", "called a function"),
        ("return list(map(np.linalg.norm, x))", "called a function"),
        ("import sys; sys.settrace(None); return [(r @ r) ** 0.5 for r in x]", "cannot be called vectorized"),
    ],
)  # fmt: skip
def test_a_loop_is_too_slow_and_is_pointed_at(lab, body, words):
    check = lab(REFERENCE, CHECKS, settings=REQUIRED).grade(f"def lengths(x): {body}")
    assert check.verdict == "too_slow"
    assert words in check.message


def test_by_default_a_loop_gets_advice_with_the_authors_hint(lab):
    mistakes = """mistake("lengths", "loop", {"np.linalg.norm(x, axis=1)": "0"}, "Try axis.", slow=True)"""
    check = lab(REFERENCE, CHECKS, mistakes).grade("def lengths(x): return [np.linalg.norm(r) for r in x]")
    assert check.verdict == "passed"
    assert check.message.startswith("Try axis.\n\nRight, but it could be faster.")
    assert check.location.line == 2


def test_a_wrong_loop_is_wrong_before_it_is_slow(lab):
    assert (
        lab(REFERENCE, CHECKS, settings=REQUIRED).grade("def lengths(x): return [1 for r in x]").verdict
        == "wrong_answer"
    )


def test_a_forged_count_still_meets_the_cpu_limit_on_the_large_case(lab):
    source = """
        import sys
        def lengths(x):
            sys._getframe().f_trace = None
            out = []
            for row in x:
                for _ in range(2000): pass
                out.append(row[0] ** 2 + row[1] ** 2 + row[2] ** 2)
            return np.sqrt(out)
    """
    checks = CHECKS.replace("True", "True, large=100_000")
    check = lab(REFERENCE, checks, settings=f"{REQUIRED}\n[limits]\ncpu_seconds = 0.3").grade(source)
    assert check.verdict == "too_slow"
    assert "a large one takes too long" in check.message
