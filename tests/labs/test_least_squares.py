import importlib

import numpy as np
from numpy.testing import assert_allclose
from scipy.linalg import lstsq
from sklearn.metrics import mean_squared_error

lab = importlib.import_module("reference.foundations.least-squares.least_squares")


def test_worked_examples():
    assert_allclose(lab.fit_line(np.array([[1.0, 0], [0, 2], [2, -2]])), [1, 0.5])
    assert_allclose(lab.design_matrix(np.array([2.0, 3]), 2), [[1, 2, 4], [1, 3, 9]])
    assert_allclose(lab.fit_polynomial(np.array([0, 0.5]), np.array([0, 0.48]), 1), [0, 0.96], atol=1e-12)
    assert_allclose(lab.mean_squared_error(np.array([1.0, 2, 6]), 2), 17 / 3)
    assert_allclose(lab.bias_variance(np.array([1.0, 2, 6]), 2), (1, 14 / 3))
    assert_allclose(lab.shrunken_mean(np.array([1.0, 2, 9])), 3)
    assert_allclose(lab.shrunken_mean(np.array([[1.0, 4], [2, 5]])), [1, 3])


def test_agrees_with_the_libraries():
    points = np.random.default_rng(0).normal(1, 1, (30, 2))
    x, y = points.T
    assert_allclose(lab.fit_line(points), lstsq(points, np.ones(30))[0])
    assert_allclose(lab.fit_polynomial(x, y, 4), np.polynomial.polynomial.polyfit(x, y, 4))
    assert_allclose(lab.mean_squared_error(x, y), mean_squared_error(y, x))


def test_squared_bias_and_variance_add_up_to_the_error():
    estimates = np.random.default_rng(0).normal(3, 2, 50)
    assert_allclose(sum(lab.bias_variance(estimates, 1.5)), lab.mean_squared_error(estimates, 1.5))
