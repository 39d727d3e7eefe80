"""The benchmark's class is only fair if its solutions are right and its disguises change no result."""

import random

import numpy as np
import pytest

from benchmarks.copying import students
from benchmarks.copying.classes import KINDS, copy


def answers(text):
    lab = {"__name__": "kmeans"}
    exec(text, lab)
    rng = np.random.default_rng(1)
    x, image = rng.normal(size=(2, 30)), rng.integers(0, 255, (4, 5, 3), dtype=np.uint8)
    calls = {
        "k_means": (x, 3, np.inf),
        "k_means_multiple_trials": (x, 3, 3, np.inf),
        "random_sample": (np.array([10, 2, 4, 8, 3]),),
        "k_meanspp": (x, 3),
        "quantize_colors": (image, 2),
    }
    for name, arguments in calls.items():
        np.random.seed(0)
        result = lab[name](*arguments)
        yield from result if isinstance(result, tuple) else [result]


@pytest.mark.parametrize("seed", range(20))
def test_solutions_and_their_copies_solve_the_lab(seed):
    rng = random.Random(seed)
    text = students.independent(rng, seed % students.YEARS)
    for solution in (text, copy(text, KINDS[seed % len(KINDS)], rng)):
        for actual, expected in zip(answers(solution), answers(students.REFERENCE), strict=True):
            np.testing.assert_allclose(actual, expected, atol=1e-9)
