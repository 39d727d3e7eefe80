import numpy as np
from numpy.testing import assert_allclose

from reference.rpz.adaboost import adaboost as lab


def test_boosts_the_worked_example():
    X = np.array([[1, 1.5, 2.5, 3, 3.5, 5, 5.5, 6, 7, 8], [1, 4, 2, 8, 1, 4, 3, 5, 7, 11]])
    y = np.array([1, -1] * 5)
    classifier, errors, bound = lab.adaboost(X, y, 3)
    assert [tuple(stump.values()) for stump in classifier["wc"]] == [(1, 3.5, -1), (1, 7.5, -1), (0, 6.5, 1)]
    assert_allclose(classifier["alpha"], [1.098612, 0.804719, 0.804719], atol=1e-5)
    assert_allclose(errors, [0.1, 0.166667, 0.166667], atol=1e-5)
    assert_allclose(bound, [0.6, 0.447214, 0.333333], atol=1e-5)
    assert_allclose(lab.compute_error(classifier, X, y), [0.1, 0.1, 0])
    assert lab.adaboost_classify(classifier, X).tolist() == y.tolist()


def test_a_constant_row_gives_a_stump_that_names_the_heavier_class():
    stump, error = lab.find_best_weak(np.full((1, 4), 7), np.array([1, -1, -1, -1]), np.full(4, 0.25))
    assert (stump, error) == ({"idx": 0, "theta": 6, "parity": -1}, 0.25)
