"""Loops over the features and the models only, complex numbers for the plane, and scipy's Gaussian."""

import numpy as np
from scipy.stats import multivariate_normal


def standardize(x):
    for column in x.T:
        column -= column.sum() / len(column)
        column /= np.sqrt(column @ column / len(column))
    return x


def naive(P, Q):
    return abs(np.subtract.outer(P @ [1, 1j], Q @ [1, 1j]))


def compute_log_p(X, mean, sigma):
    return np.atleast_1d(multivariate_normal(mean, sigma).logpdf(X))


def assign_to_models(X, means, sigmas):
    scores = [compute_log_p(X, mean, sigma) for mean, sigma in zip(means, sigmas, strict=True)]
    return 1.5 + np.sign(scores[1] - scores[0]) / 2
