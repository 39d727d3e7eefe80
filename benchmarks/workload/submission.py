"""Right, but not bit for bit the reference, so that results are really compared within a tolerance."""

import numpy as np


def standardize(x):
    centred = x - np.sum(x, axis=0) / len(x)
    return centred * np.mean(centred**2, axis=0) ** -0.5


def covariance(x):
    return x.T @ x / len(x) - np.outer(x.mean(axis=0), x.mean(axis=0))


def softmax(x):
    powers = np.exp(x - x.max(axis=1)[:, None])
    return powers / np.sum(powers, axis=1)[:, None]
