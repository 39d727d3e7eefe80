"""Loops and lists. The roots come from np.roots, and each interval's decision from a point inside it."""

import math

import numpy as np
from scipy.stats import norm


def partial_risk(A, B, W, x, decision):
    return A["Prior"] * A["Prob"][x] * W[0][decision] + B["Prior"] * B["Prob"][x] * W[1][decision]


def bayes_risk_discrete(A, B, W, q):
    return sum(partial_risk(A, B, W, x, decision) for x, decision in enumerate(q))


def find_strategy_discrete(A, B, W):
    return [partial_risk(A, B, W, x, 1) < partial_risk(A, B, W, x, 0) for x in range(len(A["Prob"]))]


def classify_discrete(measurements, q):
    measurements += 10
    return [q[int(x)] for x in measurements]


def classification_error(predictions, labels):
    return sum(int(p) != int(k) for p, k in zip(predictions, labels, strict=True)) / len(labels)


def strategy(t1, t2, *decision):
    return {"t1": t1, "t2": t2, "decision": np.array(decision, np.int32)}


def log_joint(k):
    """The coefficients of ln p(x, k) as a polynomial in x, up to a constant that both classes share."""
    m, s = k["Mean"], k["Sigma"]
    return np.array([-1, 2 * m, -m * m]) / (2 * s * s) + [0, 0, math.log(k["Prior"] / s)]


def find_strategy_2normal(A, B):
    if min(A["Prior"], B["Prior"]) < 1e-10:
        return strategy(-math.inf, math.inf, *[A["Prior"] < B["Prior"]] * 3)
    lead = log_joint(A) - log_joint(B)
    roots = sorted(root.real for root in np.roots(lead) if root.imag == 0)
    if not roots:
        return strategy(-math.inf, math.inf, *[lead[2] < 0] * 3)
    t1, t2 = roots[0], roots[-1]
    left, middle, right = np.polyval(lead, [t1 - abs(t1) - 1, (t1 + t2) / 2, t2 + abs(t2) + 1]) < 0
    return strategy(t1, t2, left, middle and t1 < t2, right)


def bayes_risk_2normal(A, B, q):
    borders = [-math.inf, q["t1"], q["t2"], math.inf]
    risk = 1
    for i, decision in enumerate(q["decision"]):
        k = B if decision else A
        low, high = norm.cdf(borders[i : i + 2], k["Mean"], k["Sigma"])
        risk -= k["Prior"] * (high - low)
    return risk


def classify_2normal(measurements, q):
    return [float(q["decision"][0 if x < q["t1"] else 1 if x < q["t2"] else 2]) for x in measurements]
