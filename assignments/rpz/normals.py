"""Draws of one-dimensional normal classes, and of strategies that tell two of them apart."""

import itertools
import math

import numpy as np

from grader.judge.authoring import array, expect, expect_form

SCALES = (1, 30, 1000)  # of the sigmas; image features are at the far end
STRATEGY = {"t1": array(finite=False), "t2": array(finite=False), "decision": array(3)}


def normal(mean, sigma):
    # Plain floats, as people type them: these raise on a division by zero, where numpy's only warn.
    return {"Mean": round(float(mean), 2), "Sigma": round(float(sigma), 2)}


def with_priors(A, B, prior):
    return A | {"Prior": float(prior)}, B | {"Prior": round(1 - float(prior), 14)}


def two_normals(rng, scale, *, widths, gap=(0.5, 3)):
    """Sigmas in the proportion `widths`, and means that are `gap` times the larger sigma apart.

    A gap below zero puts B to the left of A. The larger sigma is 1 to 3 times `scale`.
    """
    wide = scale * rng.uniform(1, 3)
    sigma_A, sigma_B = wide * np.array(widths) / max(widths)
    centre, half = wide * rng.uniform(-1, 1), wide * rng.uniform(*gap) / 2
    return normal(centre - half, sigma_A), normal(centre + half, sigma_B)


def pairs_of_every_kind(rng):
    """A narrower than B, wider, and just as wide, each on either side of B, at all scales."""
    scales = rng.permutation(SCALES * 2)
    for scale, (kind, gap) in zip(
        scales, itertools.product(range(3), [(0.55, 2.9), (-2.9, -0.55)]), strict=True
    ):
        ratio = rng.uniform(1.3, 4)
        yield two_normals(rng, scale, widths=[(1, ratio), (ratio, 1), (1, 1)][kind], gap=gap)


def discriminant(A, B):
    """Positive where the weighted densities cross, in units that do not depend on the scale."""
    sA, sB = A["Sigma"], B["Sigma"]
    log_ratio = np.log(A["Prior"] * sB / (B["Prior"] * sA))
    return ((A["Mean"] - B["Mean"]) ** 2 + 2 * (sB**2 - sA**2) * log_ratio) / (sA * sB)


def strategy(t1, t2, decision):
    return {"t1": float(t1), "t2": float(t2), "decision": np.array(decision, dtype=np.int32)}


def strategies_of_every_kind(rng, centre, spread):
    """All eight decisions over two thresholds, then the forms with one threshold and with none."""

    def thresholds():
        t1 = centre + spread * rng.uniform(-1.2, 0.4)
        return round(t1, 1), round(t1 + spread * rng.uniform(0.5, 1.5), 1)

    for decision in ("010", "101", "001", "100", "011", "110", "000", "111"):
        yield strategy(*thresholds(), [int(digit) for digit in decision])
    for decision in ([0, 0, 1], [1, 0, 0], [1, 0, 1], [0, 0, 0]):
        t = rng.choice(thresholds())
        yield strategy(t, t, decision)
    for label in (0, 1):
        yield strategy(-np.inf, np.inf, [label] * 3)


def pairs_with_strategies(rng):
    """Strategies that are not tuned to the classes, yet cut where they have some mass."""
    pairs = list(pairs_of_every_kind(rng))
    for index, unit in enumerate(strategies_of_every_kind(rng, 0, 1)):
        A, B = pairs[index % len(pairs)]
        centre, spread = (A["Mean"] + B["Mean"]) / 2, (A["Sigma"] + B["Sigma"]) / 2
        yield A, B, unit | {t: round(centre + spread * unit[t], 2) for t in ("t1", "t2")}


def expect_strategy(value):
    q = expect_form(value, STRATEGY)
    expect(q["t1"] <= q["t2"], "The thresholds must be numbers or infinities with t1 <= t2.")
    expect(np.isin(q["decision"], (0, 1)).all(), "Each of the three decisions must be 0 or 1.")
    return q


def error_of(label, distribution, q):
    """The mass of the class `label` on the intervals where q decides otherwise."""
    edges = [-math.inf, float(q["t1"]), float(q["t2"]), math.inf]
    cdf = [math.erfc((distribution["Mean"] - t) / distribution["Sigma"] / math.sqrt(2)) / 2 for t in edges]
    return np.diff(cdf) @ (q["decision"] != label)
