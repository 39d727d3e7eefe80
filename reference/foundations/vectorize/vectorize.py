"""Vectorized code. In every array, rows are samples."""

import numpy as np


def standardize(x):
    """Shift and scale each column to mean 0 and standard deviation 1.

    x: (n, d). Returns (n, d).
    """
    return (x - x.mean(axis=0)) / x.std(axis=0)


def pairwise_distances(P, Q):
    """The Euclidean distance between each row of P and each row of Q.

    P: (p, 2). Q: (q, 2). Returns (p, q).
    """
    differences = P[:, None, :] - Q[None, :, :]
    return np.sqrt(np.sum(differences**2, axis=2))


def compute_log_p(X, mean, sigma):
    """The log density of each row of X under a Gaussian.

    X: (n, d). mean: (d,). sigma: (d, d), the covariance. Returns (n,).
    """
    d = X.shape[1]
    centred = X - mean
    mahalanobis = np.sum(centred @ np.linalg.inv(sigma) * centred, axis=1)
    log_det = np.linalg.slogdet(sigma).logabsdet
    return -(d * np.log(2 * np.pi) + log_det + mahalanobis) / 2


def assign_to_models(X, means, sigmas):
    """The number, 1 or 2, of the Gaussian under which each row of X is more likely.

    X: (n, d). means: a list of two (d,). sigmas: a list of two (d, d). Returns (n,).
    """
    first = compute_log_p(X, means[0], sigmas[0])
    second = compute_log_p(X, means[1], sigmas[1])
    return np.where(first > second, 1, 2)
