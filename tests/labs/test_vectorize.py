import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal, zscore

from reference.foundations.vectorize import vectorize


def test_worked_examples():
    assert_allclose(vectorize.standardize(np.array([[1.0, 10], [3, 30]])), [[-1, -1], [1, 1]])
    assert_allclose(vectorize.pairwise_distances(np.array([[0, 0], [3, 0]]), np.array([[3, 4]])), [[5], [4]])
    log_p = vectorize.compute_log_p(np.array([[0, 0], [1, 1]]), np.zeros(2), np.eye(2))
    assert_allclose(log_p, [-1.83787707, -2.83787707])


def test_models_are_told_apart_where_both_densities_underflow():
    X, means = np.array([[1, 0], [500, 0], [-500, 0]]), np.array([[0, 0], [4, 0]])
    assert vectorize.assign_to_models(X, means, [np.eye(2)] * 2).tolist() == [1, 2, 1]


def test_agrees_with_scipy():
    rng = np.random.default_rng(0)
    X, Q, mean = rng.normal(size=(20, 4)), rng.normal(size=(7, 2)), rng.normal(size=4)
    sigma = np.cov(X.T)
    assert_allclose(vectorize.standardize(X), zscore(X))
    assert_allclose(vectorize.pairwise_distances(X[:, :2], Q), cdist(X[:, :2], Q))
    assert_allclose(vectorize.compute_log_p(X, mean, sigma), multivariate_normal(mean, sigma).logpdf(X))
