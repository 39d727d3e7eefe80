"""Bayes lab."""

import math

import numpy as np


def bayes_risk_discrete(discrete_A, discrete_B, W, q):
    cost_A = np.where(q == 1, W[0, 1], W[0, 0]) @ discrete_A["Prob"]
    cost_B = np.where(q == 1, W[1, 1], W[1, 0]) @ discrete_B["Prob"]
    return float(cost_A * discrete_A["Prior"] + cost_B * discrete_B["Prior"])


def find_strategy_discrete(discrete_A, discrete_B, W):
    # what we lose by saying B instead of A
    regret_A = discrete_A["Prior"] * discrete_A["Prob"] * (W[0, 1] - W[0, 0])
    regret_B = discrete_B["Prior"] * discrete_B["Prob"] * (W[1, 1] - W[1, 0])
    return np.where(regret_A + regret_B < 0, 1, 0)


def classify_discrete(measurements, q):
    return np.take(q, np.rint(measurements + len(q) // 2).astype(np.int64))


def classification_error(predictions, labels):
    return 1 - np.count_nonzero(predictions == labels) / labels.size


def pack(low, high, labels):
    return {"t1": float(low), "t2": float(high), "decision": np.int32(labels)}


def find_strategy_2normal(distribution_A, distribution_B):
    if distribution_B["Prior"] < 1e-10:
        return pack(-math.inf, math.inf, [0, 0, 0])
    if distribution_A["Prior"] < 1e-10:
        return pack(-math.inf, math.inf, [1, 1, 1])
    prec_A = distribution_A["Sigma"] ** -2.0
    prec_B = distribution_B["Sigma"] ** -2.0
    odds = distribution_A["Prior"] / distribution_B["Prior"]
    quad = prec_B - prec_A
    half = prec_A * distribution_A["Mean"] - prec_B * distribution_B["Mean"]
    rest = prec_B * distribution_B["Mean"] ** 2 - prec_A * distribution_A["Mean"] ** 2
    rest += math.log(odds * odds * prec_A / prec_B)
    if quad == 0 and half != 0:
        root = -0.5 * rest / half
        return pack(root, root, [half > 0, 0, half < 0])
    disc = half * half - quad * rest
    if quad == 0 or disc < 0:
        return pack(-math.inf, math.inf, [rest < 0] * 3)
    centre = -half / quad
    radius = math.sqrt(disc) / abs(quad)
    return pack(centre - radius, centre + radius, [quad < 0, quad > 0 and disc > 0, quad < 0])


def tail(distribution, t):
    return 0.5 * math.erfc((t - distribution["Mean"]) / distribution["Sigma"] / math.sqrt(2))


def bayes_risk_2normal(distribution_A, distribution_B, q):
    risk = 0.0
    for low, high, label in zip(
        [-math.inf, q["t1"], q["t2"]], [q["t1"], q["t2"], math.inf], q["decision"], strict=True
    ):
        loser = distribution_A if label == 1 else distribution_B
        risk += loser["Prior"] * (tail(loser, low) - tail(loser, high))
    return risk


def classify_2normal(measurements, q):
    passed = 1 * (measurements > q["t1"]) + 1 * (measurements > q["t2"])
    return np.take(q["decision"], passed)
