import itertools

import numpy as np

from grader.judge.authoring import assume, matches_reference

TABLES = {"public": (2, 3, 4), "hidden": (2, 3, 7, 20)}
DOORS = {"public": (1,), "hidden": (1, 2, 3)}


def distribution(rng, count, total=100):
    """Positive multiples of 1 / total, with sum 1."""
    return (1 + rng.multinomial(total - count, rng.dirichlet(np.ones(count)))) / total


def joint_tables(rng, size):
    for rows, columns in ((size, 5), (size, size), (size + 1, 2)):
        cells = distribution(rng, rows * columns - 1, 100 if size < 5 else 10_000)
        yield (rng.permutation([0, *cells]).reshape(rows, columns),)


@matches_reference("marginals", vectorized=True, weight=2, **TABLES)
def sums_of_tables(rng, size):
    """Wide, square and tall tables."""
    yield from joint_tables(rng, size)


@matches_reference("conditionals", vectorized=True, weight=2, **TABLES)
def rows_of_tables(rng, size):
    """Wide, square and tall tables, each with an impossible pair."""
    yield from joint_tables(rng, size)


def observations(rng, size):
    for k in (2, rng.integers(3, 7)):
        likelihoods = rng.uniform(0.01, 1.5, (size + 1, k)).round(2)
        likelihoods[rng.integers(size + 1), rng.integers(k)] = 0
        yield distribution(rng, k), likelihoods


def has_clear_minimum(scores):
    best, second = np.sort(scores, axis=1).T[:2]
    return np.all(second - best > 1e-6)


@matches_reference("bayes_rule", vectorized=True, weight=2)
def posteriors(rng, size):
    """Two classes and more, with unequal priors. Likelihoods can be tiny."""
    yield from observations(rng, size)
    prior, likelihoods = next(observations(rng, size))
    yield prior, likelihoods / 1e20


@matches_reference("map_decision", vectorized=True, weight=2)
def most_probable_classes(rng, size):
    """Two classes and more, where the prior can outweigh the likelihood."""
    for prior, likelihoods in observations(rng, size):
        assume(has_clear_minimum(-prior * likelihoods))
        yield prior, likelihoods


def decision_problem(rng, size, loss):
    beliefs = np.array([distribution(rng, len(loss)) for _ in range(size + 2)])
    risks = beliefs @ loss
    assume(has_clear_minimum(risks) and np.ptp(risks.argmin(axis=1)) > 0)
    return beliefs, loss


@matches_reference("least_risk_decision", vectorized=True, weight=2)
def unequal_losses(rng, size):
    """One action for each class, where some errors cost more than others."""
    for k in (2, rng.integers(3, 6)):
        yield decision_problem(rng, size, (rng.uniform(1, 10, (k, k)) * (1 - np.eye(k))).round(1))


@matches_reference("least_risk_decision")
def other_actions(rng, size):
    """More actions than classes, or fewer, with any losses, negative ones too."""
    for shape in ((2, rng.integers(3, 6)), (rng.integers(4, 6), 3)):
        yield decision_problem(rng, size, rng.uniform(-3, 10, shape).round(1))


@matches_reference("bernoulli_moments", public=(1,), hidden=(1, 2, 3))
def coins(rng, size):
    """Biased coins, and those that always fall the same way."""
    for p in (*rng.uniform(0.01, 0.99, 3).round(3).tolist(), 0.0, 1.0):
        yield (p,)


@matches_reference("binomial_mass", atol=1e-14, public=(2, 5), hidden=(1, 4, 9, 15), vectorized=True)
def few_trials(rng, size):
    """All counts from 0 to n in any order, also with p = 0 and p = 1."""
    for p in (*rng.uniform(0.05, 0.95, 2).round(2).tolist(), 0.0, 1.0):
        yield rng.permutation(size + 1), size, p


@matches_reference("binomial_mass", atol=1e-14, public=(25, 80), hidden=(30, 70, 100))
def many_trials(rng, size):
    """Up to 100 trials, where factorials and binomial coefficients outgrow 64-bit integers."""
    p = round(rng.uniform(0.3, 0.7), 2)
    return rng.binomial(size, p, 4), size, p


def mixture(rng, k):
    return distribution(rng, k), rng.uniform(-3, 3, k).round(1), rng.uniform(0.5, 2.5, k).round(1)


@matches_reference("mixture_posterior", vectorized=True, weight=2)
def overlapping_components(rng, size):
    """Two components and more, with different weights and widths."""
    for k in (2, rng.integers(3, 6)):
        yield rng.uniform(-4, 4, size + 1).round(2), *mixture(rng, k)


@matches_reference("mixture_posterior")
def distant_samples(rng, size):
    """Among ordinary samples are some at which all densities underflow to 0."""
    far = rng.uniform(150, 300, 2) * [-1, 1]
    return rng.permutation([*far, *rng.uniform(-4, 4, size)]).round(1), *mixture(rng, rng.integers(2, 5))


def games(rng, earthquake):
    yield np.full(3, 1 / 3), 1, 3, earthquake
    for chosen, opened in itertools.permutations((1, 2, 3), 2):
        yield distribution(rng, 3), chosen, opened, earthquake


@matches_reference("three_doors", weight=2, **DOORS)
def the_host_opens(rng, size):
    """Each pair of a chosen and an opened door, with any prior."""
    yield from games(rng, earthquake=False)


@matches_reference("three_doors", **DOORS)
def an_earthquake_opens(rng, size):
    """The same games, where the door opens by chance."""
    yield from games(rng, earthquake=True)
