"""Of a hidden case a student learns the verdict, and nothing else."""

import msgspec
import pytest

REFERENCE = "def double(x): return 2 * x\ndef negate(x): return -x"
CHECKS = """
    @matches_reference("negate", public=(2,), hidden=(9,))
    @matches_reference("double", public=(2,), hidden=(9,))
    def vectors(rng, size):
        "Any vector."
        return (rng.integers(10**8, 10**9, size),)
"""
# Each way of leaking acts on the first input of the hidden size that the process or its folder has met.
SPY = """
import os
seen = []
def double(x):
    if len(x) == 9 and not seen:
        seen.append(int(open("seen").read()) if os.path.exists("seen") else int(x[0]))
        open("seen", "w").write(str(seen[0]))
    if not seen:
        return 2 * x
    secret = seen[0]
    {leak}
negate = lambda x: double(x) // -2
"""
LEAKS = [
    "print(secret, flush=True)",
    "raise ValueError(secret)",
    "raise type(f'E{secret}', (Exception,), {})",
    "return {secret: 1}",
    "return x * 0 + secret",
    "return np.zeros(secret % 997)",
    "return type(f'T{secret}', (), {})()",
    "exec(compile('\\n' * (secret % 11) + '1 / 0', __file__, 'exec'))",
    "os._exit(secret % 200 + 1)",
    "print(secret, flush=True); return 2 * x",
]


@pytest.mark.parametrize("counterexamples", ["true", "false"])
@pytest.mark.parametrize("leak", LEAKS)
def test_a_students_report_does_not_depend_on_the_hidden_inputs(lab, leak, counterexamples):
    made = lab(REFERENCE, CHECKS, settings=f"counterexamples = {counterexamples}")
    reports = [made.report(SPY.format(leak=leak), seed) for seed in range(3)]
    assert len({msgspec.json.encode(report.for_student()) for report in reports}) == 1
    if not reports[0].passed:
        assert len({msgspec.json.encode(report) for report in reports}) == 3  # staff do see them


def test_without_a_counterexample_only_the_authors_words_are_shown(lab):
    made = lab(REFERENCE, CHECKS, settings="counterexamples = false")
    check = made.report("def double(x): return 2 * x[:2]").for_student().checks[0]
    assert check.message == "The public examples pass, but a hidden input gets a wrong answer. Any vector."
    assert (check.example, check.hidden, check.location) == (None, None, None)


def test_the_search_shows_the_smallest_failing_input_and_its_snippet_repeats_it(lab, tmp_path, monkeypatch):
    checks = """
        @matches_reference("double", public=(2,), hidden=(5, 40))
        def vectors(rng, size): return (rng.normal(size=size).round(1),)
    """
    source = "def double(x): return np.r_[2 * x[:4], x[4:]]"
    example = lab(REFERENCE, checks).grade(source).example
    assert example.grid.differs == [[False, False, False, False, True]]

    (tmp_path / "lab.py").write_text(f"import numpy as np\n{source}")
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    exec(example.snippet, names)
    assert [f"{value:.5g}" for value in names["result"]] == example.grid.actual[0]


def test_a_large_array_is_drawn_with_its_differences_marked(lab):
    checks = """
        @matches_reference("double", public=(96,))
        def squares(rng, size): return (rng.normal(size=(size, size)),)
    """
    grid = (
        lab(REFERENCE, checks).grade("def double(x):\n    x[-1, 3] = np.nan\n    return 2 * x").example.grid
    )
    assert grid.picture
    assert [(i, j) for i, row in enumerate(grid.differs) for j, wrong in enumerate(row) if wrong] == [(47, 1)]
    assert {cell for row in grid.expected for cell in row} <= set("0123456789")


def test_hidden_inputs_and_the_fingerprint_follow_the_seed(lab):
    suite = lab(REFERENCE, CHECKS).suite
    check = suite.checks[0]
    firsts = [suite.hidden_cases(check, seed)[0].args[0][0] for seed in (1, 2, 1)]
    assert firsts[0] == firsts[2] != firsts[1]
    assert suite.fingerprint(1) != suite.fingerprint(2)
