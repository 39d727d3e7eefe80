"""Probability and decisions. Rows are samples, and columns are classes."""

import numpy as np
from scipy import special


def marginals(joint):
    """The distribution of the row variable, and that of the column variable.

    joint: (r, c), with sum 1. Returns a tuple of (r,) and (c,).
    """
    return joint.sum(axis=1), joint.sum(axis=0)


def conditionals(joint):
    """The distribution of the column variable, given each value of the row variable.

    joint: (r, c), with sum 1. Returns (r, c).
    """
    return joint / joint.sum(axis=1, keepdims=True)


def bayes_rule(prior, likelihoods):
    """The posterior probability of each class, for each observation.

    prior: (k,). likelihoods: (n, k), of observation i under class j. Returns (n, k).
    """
    return conditionals(prior * likelihoods)


def map_decision(prior, likelihoods):
    """The index of the class of highest posterior, for each observation.

    prior: (k,). likelihoods: (n, k). Returns (n,).
    """
    return np.argmax(prior * likelihoods, axis=1)


def least_risk_decision(posteriors, loss):
    """The index of the action of least expected loss, for each observation.

    posteriors: (n, k). loss: (k, a), indexed by true class and action. Returns (n,).
    """
    return np.argmin(posteriors @ loss, axis=1)


def bernoulli_moments(p):
    """The tuple (mean, variance) of a variable that is 1 with probability p, and otherwise 0."""
    return p, p * (1 - p)


def binomial_mass(k, n, p):
    """The probability of exactly k successes in n independent trials, each with probability p.

    k: (m,) of integers from 0 to n. Returns (m,).
    """
    return special.comb(n, k) * p**k * (1 - p) ** (n - k)


def mixture_posterior(x, weights, means, sigmas):
    """The probability that each component of a Gaussian mixture produced each sample.

    x: (n,). weights, means: (k,). sigmas: (k,), the standard deviations. Returns (n, k).
    """
    z = (x[:, None] - means) / sigmas
    log_joint = np.log(weights) - np.log(sigmas) - z**2 / 2
    return special.softmax(log_joint, axis=1)


def three_doors(prior, chosen, opened, earthquake):
    """The probability of the prize behind each door, once another than the chosen one has opened, empty.

    prior: (3,). chosen, opened: 1, 2 or 3. earthquake: True if that opened it, False if the host did.
    Returns (3,).
    """
    doors = np.arange(1, 4)
    likelihood = np.where(earthquake | (doors == chosen), 0.5, 1.0) * (doors != opened)
    return bayes_rule(prior, likelihood[None, :])[0]
