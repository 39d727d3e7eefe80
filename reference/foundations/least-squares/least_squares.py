"""Least squares, and the error of an estimator. In every array, rows are samples."""

import numpy as np


def fit_line(points):
    """The line ax + by = 1 that fits the points best, in the sense of least squares.

    points: (n, 2), with rows (x, y). Returns (2,): a and b.
    """
    return np.linalg.pinv(points) @ np.ones(len(points))


def design_matrix(x, degree):
    """The powers of each sample, from the zeroth up.

    x: (n,). Returns (n, degree + 1).
    """
    return x[:, None] ** np.arange(degree + 1)


def fit_polynomial(x, y, degree):
    """The coefficients of the polynomial with the least squared error, the intercept first.

    x: (n,). y: (n,). Returns (degree + 1,).
    """
    return np.linalg.lstsq(design_matrix(x, degree), y, rcond=None)[0]


def mean_squared_error(estimates, truth):
    """How far the estimates are from the truth.

    estimates: (m,). truth: (m,), or one number for all. Returns a number.
    """
    return np.mean((estimates - truth) ** 2)


def bias_variance(estimates, truth):
    """The two parts of the mean squared error of m estimates of one number.

    estimates: (m,). truth: a number. Returns two numbers: the squared bias and the variance.
    """
    bias = estimates.mean() - truth
    return bias**2, estimates.var()


def shrunken_mean(x):
    """The mean of the samples, pulled towards 0 as if there were one more sample there.

    x: (n,) or (n, d). Returns a number or (d,).
    """
    return x.sum(axis=0) / (len(x) + 1)
