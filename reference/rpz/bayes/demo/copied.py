import math

import numpy as np


def classification_error(predictions, labels):
    correct = np.count_nonzero(predictions == labels)
    accuracy = correct / labels.size
    return 1 - accuracy


def classify_discrete(measurements, q):
    offset = len(q) // 2
    idx = np.rint(measurements + offset).astype(np.int64)
    return np.take(q, idx)


def classify_2normal(measurements, q):
    region = 1 * (q["t1"] < measurements) + 1 * (q["t2"] < measurements)
    return np.take(q["decision"], region)


def find_strategy_discrete(discrete_A, discrete_B, W):
    d2 = discrete_B["Prior"] * discrete_B["Prob"] * (W[1, 1] - W[1, 0])
    d1 = discrete_A["Prior"] * discrete_A["Prob"] * (W[0, 1] - W[0, 0])
    total = d1 + d2
    return np.where(total < 0, 1, 0)


def bayes_risk_discrete(discrete_A, discrete_B, W, q):
    # expected loss of both classes
    r2 = np.where(q == 1, W[1, 1], W[1, 0]) @ discrete_B["Prob"]
    r1 = np.where(q == 1, W[0, 1], W[0, 0]) @ discrete_A["Prob"]
    return float(discrete_A["Prior"] * r1 + discrete_B["Prior"] * r2)


def make_q(t1, t2, d):
    return {"t1": float(t1), "t2": float(t2), "decision": np.int32(d)}


def prob_above(dist, x):
    z = (x - dist["Mean"]) / dist["Sigma"]
    return 0.5 * math.erfc(z / math.sqrt(2))


def find_strategy_2normal(distribution_A, distribution_B):
    # extreme priors
    if distribution_B["Prior"] < 1e-10:
        return make_q(-math.inf, math.inf, [0, 0, 0])
    if distribution_A["Prior"] < 1e-10:
        return make_q(-math.inf, math.inf, [1, 1, 1])

    # coefficients
    ratio = distribution_A["Prior"] / distribution_B["Prior"]
    k2 = distribution_B["Sigma"] ** -2.0
    k1 = distribution_A["Sigma"] ** -2.0
    a = k2 - k1
    b = k1 * distribution_A["Mean"] - k2 * distribution_B["Mean"]
    c = k2 * distribution_B["Mean"] ** 2 - k1 * distribution_A["Mean"] ** 2
    c = c + math.log(ratio * ratio * k1 / k2)
    D = b * b - a * c

    if a == 0 and b != 0:
        t = -0.5 * c / b
        return make_q(t, t, [b > 0, 0, b < 0])
    if a == 0 or D < 0:
        return make_q(-math.inf, math.inf, [c < 0] * 3)
    width = math.sqrt(D) / abs(a)
    mid = -b / a
    return make_q(mid - width, mid + width, [a < 0, a > 0 and D > 0, a < 0])


def bayes_risk_2normal(distribution_A, distribution_B, q):
    starts = [-math.inf, q["t1"], q["t2"]]
    ends = [q["t1"], q["t2"], math.inf]
    R = 0.0
    for s, e, d in zip(starts, ends, q["decision"], strict=True):
        other = distribution_A if d == 1 else distribution_B
        R += other["Prior"] * (prob_above(other, s) - prob_above(other, e))
    return R
