"""Whatever value comes back from the sandbox, the judge answers with a verdict and does not raise."""

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.judge.program import Program
from grader.judge.report import Verdict
from sandbox import codec
from sandbox.codec import Handle
from sandbox.facts import Returned

REFERENCE = """
    def vector(x, h): return x[:, 0] * h
    def matrix(x, h): return x * h
    def labels(x, h): return (x[:, 0] > h).astype(int)
    def nested(x, h): return x.sum(), {"a": x[0] * h, "b": None, "c": "text"}
    def formed(x, h): return [h, h], {"a": x}
"""
CHECKS = """
    def inputs(rng, size): return rng.normal(size=(size, 2)), rng.uniform(0.1, 0.9)
    for name in ("vector", "matrix", "labels", "nested"):
        matches_reference(name)(inputs)

    @check("formed", inputs)
    def has_a_form(student, x, h):
        pair, rest = expect_form(student.formed(x, h), (sequence(array()), {"a": array(None, 2)}))
        expect(len(pair) == 2, "Two are needed.")
        expect_equal(rest["a"], x)
"""
MISTAKES = """
    mistake("vector", "divides", {"* h": "/ h"}, "Multiply.")
    mistake("nested", "forgets", {"return ": ""}, "Return it.")
"""

NUMERIC = ["?", "i1", "u1", "i8", "u8", "f2", "f4", "f8", "g", "c8", "G"]
DTYPES = st.sampled_from([*NUMERIC, "U2", "S2"]).map(np.dtype)
KEYS = st.sampled_from(["a", "b", "c", "\x1b", None, 0, 1.5, np.nan])
LEAVES = (
    KEYS
    | st.sampled_from([True, 2**64, -(2**999), b"\xff", Handle(0, "Layer", False), Handle(1, "\0", True)])
    | st.floats()
    | st.complex_numbers()
    | st.builds(
        lambda values, dtype: values.astype(dtype),
        arrays.arrays("f8", arrays.array_shapes(min_dims=0, min_side=0, max_dims=5, max_side=2)),
        DTYPES,
    )
)


def boxed(value):
    box = np.empty((), object)
    box[()] = value
    return box


VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        (lists := st.lists(inner, max_size=3))
        | lists.map(tuple)
        | lists.map(lambda items: np.fromiter(items, object))
        | inner.map(boxed)
        | st.dictionaries(KEYS, inner, max_size=3)
    ),
    max_leaves=5,
)


def in_each_array(change):
    def spoil(right):
        if isinstance(right, dict):
            return {key: spoil(item) for key, item in right.items()}
        if isinstance(right, tuple | list):
            return tuple(map(spoil, right))
        return change(np.asarray(right)) if isinstance(right, np.ndarray | float) else right

    return spoil


def planted(value):
    def change(right):
        items = np.fromiter([value, *right.ravel()[1:]], object)
        return items.reshape(right.shape)

    return in_each_array(change)


def recast(dtype, factor, offset):
    return in_each_array(lambda right: np.asarray(right * factor + offset).astype(dtype))


NUMBERS = st.sampled_from([0, 1, -1, 2, 1e-320, 1e308, np.inf, np.nan, 1j])
# Most keep the structure of the right result, since only those get far into the diagnosis.
SPOILERS = (
    VALUES.map(lambda value: lambda right: value)
    | VALUES.map(lambda value: in_each_array(lambda right: value))
    | VALUES.map(planted)
    | st.builds(recast, DTYPES, NUMBERS, NUMBERS)
)


@pytest.mark.filterwarnings("ignore")
def test_any_value_gets_a_verdict(lab, judge, monkeypatch):
    suite = lab(REFERENCE, CHECKS, MISTAKES).suite
    upload = suite.own_upload
    spoilers = []

    def spoil(program, question, outcome):
        if program.upload is not upload or not isinstance(outcome, Returned):
            return outcome
        spoiler = spoilers[codec.decode(question)[1] % len(spoilers)]  # by the case's seed
        return Returned(codec.decode(codec.encode(spoiler(outcome.value))))

    ask, glance = Program.ask, Program.glance
    monkeypatch.setattr(
        Program, "ask", lambda p, qs: [*map(spoil, [p] * len(qs), qs, ask(p, qs), strict=False)]
    )
    monkeypatch.setattr(Program, "glance", lambda p, q: spoil(p, q, glance(p, q)))

    @settings(max_examples=50, suppress_health_check=list(HealthCheck))
    @given(st.lists(SPOILERS, min_size=1, max_size=2))
    @example([lambda right: np.array("text")])
    @example([lambda right: boxed({})])
    def holds(drawn):
        spoilers[:] = drawn
        report = judge.grade(suite, upload)
        for check in report.checks:
            assert check.verdict in (Verdict.PASSED, Verdict.WRONG_ANSWER)
            assert bool(check.message) == (check.verdict is Verdict.WRONG_ANSWER)
        assert len(msgspec.json.encode(report)) < 100_000

    holds()


@pytest.mark.parametrize(
    ("value", "verdict"),
    [
        ("[np.empty((90_000, 0), object)] * 1000", "output_limit"),
        ("np.zeros((90_000,) + (1,) * 31, object)", "output_limit"),
        ("np.zeros(10**6, 'S1')", "wrong_answer"),
        ("np.zeros(10**6, bool), {}", "wrong_answer"),
        ("[[[np.zeros((6, 6, 6, 6), bool)] * 9] * 9] * 9 + [None]", "wrong_answer"),
    ],
)
def test_a_value_that_is_cheap_to_send_and_costly_to_go_through_gets_a_verdict(lab, value, verdict):
    report = lab(REFERENCE, CHECKS).report(f"def vector(x, h): return {value}\nformed = vector")
    assert {check.verdict for check in report.checks} == {verdict, "missing"}
