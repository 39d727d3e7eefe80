"""Plain loops, with a stump search of its own that gives ties to the last stump."""

import itertools
import math

import numpy as np


def vote(stump, point):
    return 1 if stump["parity"] * (point[stump["idx"]] - stump["theta"]) >= 0 else -1


def best_stump(X, y, D):
    best, least = None, math.inf
    for idx, row in enumerate(X.tolist()):
        missed = sum(weight for weight, label in zip(D, y, strict=True) if label < 0)
        for (value, label, weight), (following, _, _) in itertools.pairwise(
            sorted(zip(row, y, D, strict=True))
        ):
            missed += label * weight
            for parity, error in ((-1, 1 - missed), (1, missed)):
                if value < following and error <= least + 1e-12:
                    best, least = {"parity": parity, "theta": (value + following) / 2, "idx": idx}, error
    return best, least


def adaboost(X, y, num_steps):
    y = y.tolist()
    D = [0.5 / y.count(label) for label in y]
    stumps, alphas, errors, bounds = [], [], [], [1]
    while len(stumps) < num_steps:
        stump, error = best_stump(X, y, D)
        if not 0 < error < 0.5:
            break
        right = [vote(stump, point) == label for point, label in zip(X.T, y, strict=True)]
        D = [weight / (2 * (1 - error if hit else error)) for weight, hit in zip(D, right, strict=True)]
        stumps.append(stump)
        alphas.append(math.atanh(1 - 2 * error))
        errors.append(error)
        bounds.append(bounds[-1] / math.cosh(alphas[-1]))
    return {"wc": np.array(stumps), "alpha": alphas}, errors, bounds[1:]


def running_labels(strong_classifier, point):
    pairs = zip(strong_classifier["wc"], strong_classifier["alpha"], strict=True)
    scores = itertools.accumulate(alpha * vote(stump, point) for stump, alpha in pairs)
    return [1 if score > 0 else -1 for score in scores]


def adaboost_classify(strong_classifier, X):
    return [running_labels(strong_classifier, point)[-1] for point in X.T]


def compute_error(strong_classifier, X, y):
    errors = [0] * len(strong_classifier["alpha"])
    for point, truth in zip(X.T, y, strict=True):
        for t, label in enumerate(running_labels(strong_classifier, point)):
            errors[t] += (label != truth) / len(y)
    return errors
