"""Plain loops over lists, with the standard library in place of numpy."""

import math


def normalized(values):
    total = sum(values)
    return [value / total for value in values]


def marginals(joint):
    return [sum(row) for row in joint], [sum(column) for column in joint.T]


def conditionals(joint):
    return [normalized(row) for row in joint]


def bayes_rule(prior, likelihoods):
    return [normalized([p * q for p, q in zip(prior, row, strict=True)]) for row in likelihoods]


def map_decision(prior, likelihoods):
    return [max((p, j) for j, p in enumerate(row))[1] for row in bayes_rule(prior, likelihoods)]


def least_risk_decision(posteriors, loss):
    decisions = []
    for row in posteriors:
        risks = [sum(p * cost for p, cost in zip(row, costs, strict=True)) for costs in loss.T]
        decisions.append(min(reversed(range(len(risks))), key=risks.__getitem__))
    return decisions


def bernoulli_moments(p):
    return p, p * (1 - p) ** 2 + (1 - p) * p**2


def binomial_mass(k, n, p):
    masses = [1.0]
    for _ in range(n):
        masses = [(1 - p) * a + p * b for a, b in zip([*masses, 0], [0, *masses], strict=True)]
    return [masses[successes] for successes in k]


def mixture_posterior(x, weights, means, sigmas):
    posteriors = []
    for sample in x:
        components = zip(weights, means, sigmas, strict=True)
        logs = [math.log(w / sigma) - ((sample - mean) / sigma) ** 2 / 2 for w, mean, sigma in components]
        posteriors.append(normalized([math.exp(value - max(logs)) for value in logs]))
    return posteriors


def three_doors(prior, chosen, opened, earthquake):
    joint = []
    for prize, p in enumerate(prior, 1):
        candidates = {1, 2, 3} - ({chosen} if earthquake else {chosen, prize})
        joint.append(0 if prize == opened else p / len(candidates))
    return normalized(joint)
