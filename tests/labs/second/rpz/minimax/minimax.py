"""Loops, the last of equal choices, and bisection on the difference of the errors in place of fminbound."""

import math
from statistics import NormalDist

import numpy as np


def minimax_strategy_discrete(p1, p2):
    def rank(cell):
        return (0, p1[cell] / p2[cell]) if p2[cell] else (1 if p1[cell] else 2, 0)

    cells = sorted(np.ndindex(p1.shape), key=rank, reverse=True)[::-1]
    eps1 = [sum(p1[cell] for cell in cells[:i]) for i in range(len(cells) + 1)]
    eps2 = [sum(p2[cell] for cell in cells[i:]) for i in range(len(cells) + 1)]
    best = min(reversed(range(len(eps1))), key=lambda i: max(eps1[i], eps2[i]))
    q = np.zeros(p1.shape)
    for cell in cells[:best]:
        q[cell] = p1[cell] + p2[cell] > 0
    return q, best, eps1, eps2


def index_of(first_half, second_half):
    feature = int(first_half.sum()) - int(second_half.sum())
    return 10 + max(-10, min(10, round(10 * (feature + 563.9) / 4003.2)))


def classify_discrete(imgs, q):
    return [
        q[index_of(image[:, :5], image[:, 5:])][index_of(image[:5], image[5:])]
        for image in np.moveaxis(imgs, 2, 0)
    ]


def bayesian_strategy(A, B, prior):
    def always(label):
        return {"t1": -math.inf, "t2": math.inf, "decision": [label] * 3}

    if not 0 < prior < 1:
        return always(int(prior <= 0))
    mA, sA, mB, sB = A["Mean"], A["Sigma"], B["Mean"], B["Sigma"]
    a = sA**2 - sB**2
    b = 2 * (mA * sB**2 - mB * sA**2)
    c = (mB * sA) ** 2 - (mA * sB) ** 2 + 2 * (sA * sB) ** 2 * math.log(prior * sB / ((1 - prior) * sA))
    roots = sorted(root.real for root in np.roots([a, b, c]) if root.imag == 0)
    if not roots:
        return always(int(c < 0))
    if len(roots) == 1:
        return {"t1": roots[0], "t2": math.inf, "decision": [1, 0, 0] if b > 0 else [0, 1, 1]}
    return {"t1": roots[0], "t2": roots[1], "decision": [0, 1, 0] if a > 0 else [1, 0, 1]}


def errors(A, B, q):
    borders = [-math.inf, q["t1"], q["t2"], math.inf]
    masses = [0.0, 0.0]
    for i, decision in enumerate(q["decision"]):
        loser = A if decision else B
        cdf = NormalDist(loser["Mean"], loser["Sigma"]).cdf
        masses[1 - decision] += cdf(borders[i + 1]) - cdf(borders[i])
    return masses


def risk_fix_q_cont(A, B, priors, q):
    risks = []
    for prior in priors:
        error_A, error_B = errors(A, B, q)
        risks.append(prior * error_A + (1 - prior) * error_B)
    return risks


def worst_risk_cont(A, B, prior):
    return max(risk_fix_q_cont(A, B, [0, 1], bayesian_strategy(A, B, prior)))


def minimax_strategy_cont(A, B):
    low, high = 0, 1
    while high - low > 1e-6:
        prior = (low + high) / 2
        q = bayesian_strategy(A, B, prior)
        error_A, error_B = errors(A, B, q)
        low, high = (prior, high) if error_A > error_B else (low, prior)
    return q, max(error_A, error_B)
