import numpy as np


def standardize(x):
    """Each column with mean 0 and deviation 1."""
    return (x - x.mean(axis=0)) / x.std(axis=0)


def covariance(x):
    """Of the columns, with divisor n."""
    return np.cov(x, rowvar=False, bias=True)


def softmax(x):
    """Of each row."""
    powers = np.exp(x)
    return powers / powers.sum(axis=1, keepdims=True)
