import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from grader.judge.compare import Likeness, differences
from grader.judge.feedback.snippet import literal

LOOSE = Likeness(1e-7, 1e-9)
ARRAYS = arrays.arrays(
    arrays.floating_dtypes(endianness="=") | arrays.integer_dtypes(endianness="=") | arrays.boolean_dtypes(),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=12),
)


def problem(actual, expected, likeness=LOOSE):
    return next((found.problem for found in differences(actual, expected, likeness)), None)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([[1, 2]], np.array([[1.0, 2.0]])),
        (np.array([True, False]), np.array([1, 0])),
        (np.array([1, 2], dtype=object), np.array([1, 2])),
        (np.array([1.0, 2.0]), (1, 2)),
        (np.array(3.0), 3),
        (1 + 0j, 1.0),
        (1e12 + 1, 1e12),
        ([np.nan, -np.inf], np.array([np.nan, -np.inf])),
        ({"a": 1, "extra": 2}, {"a": 1}),
        ([{"a": 1}], np.array([{"a": 1}])),
    ],
)
def test_the_same_values_in_another_container_are_alike(actual, expected):
    assert problem(actual, expected) is None


@pytest.mark.parametrize(
    ("actual", "expected", "words"),
    [
        (np.nan, 1.0, "result is nan, but should be 1."),
        (1.0, np.nan, "should be nan"),
        (1e308, np.inf, "should be inf"),
        (-np.inf, np.inf, "should be inf"),
        (1 + 1e-6, 1.0, "is 1.000001"),
        (10**9 + 1, 10**9, "should be 1000000000"),
        (np.uint8(1), np.float64(255), "should be 255"),
        (None, 0, "is None, but should be a single number"),
        ("1", 1, "is '1'"),
        (1.0, np.ones(3), "a single number, but should be an array of shape (3,)"),
        (np.ones((3, 1)), np.ones(3), "shape (3, 1), but should be an array of shape (3,)"),
        (np.ones(1), 1.0, "should be a single number"),
        ([[1], [1, 1]], np.ones((2, 2)), "a list of 2 items"),
        ((1,), (1, 2), "should be a tuple of 2 items"),
        ((1, {"t2": 0}), (1, {"t1": 0}), "result[1] lacks the key 't1'"),
        ((1, {"t1": 5}), (1, {"t1": 0}), 'result[1]["t1"] is 5'),
        (np.array(["a", "a"]), "a", "should be 'a'"),
        (1, print, "should be a function"),
    ],
)
def test_a_difference_is_named(actual, expected, words):
    assert words in problem(actual, expected)


def test_a_check_can_ask_for_types_and_exact_keys():
    strict = Likeness(0, 0, dtypes=True, exact_keys=True)
    assert "float64 and should be int64" in problem(np.ones(2), np.ones(2, int), strict)
    assert "is a list" in problem([1, 1], np.ones(2, int), strict)
    assert "'b'" in problem({"a": 1, "b": 2}, {"a": 1}, strict)
    assert problem(np.float64(1), 1.0, strict) is None


@given(ARRAYS)
def test_a_literal_gives_the_very_same_array(array):
    again = eval(literal({"x": (array,)}), {"np": np})["x"][0]
    assert problem(again, array, Likeness(0, 0, dtypes=True)) is None
