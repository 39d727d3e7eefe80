"""Bayesian decision making. Class A has the label 0, and class B the label 1.

A discrete distribution is {'Prob': (n,), 'Prior': float}.
A normal distribution is {'Mean': float, 'Sigma': float, 'Prior': float}.
A continuous strategy is {'t1': float, 't2': float, 'decision': (3,) int32}.
"""

import numpy as np
from scipy.special import ndtr  # the distribution function of N(0, 1)


def _partial_risks(discrete_A, discrete_B, W):
    """(n, 2): what each decision, made for each value, adds to the risk."""
    joint = np.stack([k["Prior"] * k["Prob"] for k in (discrete_A, discrete_B)], axis=1)
    return joint @ W


def bayes_risk_discrete(discrete_A, discrete_B, W, q):
    """The expected loss of the strategy q.

    W: (2, 2), indexed [true class, decision]. q: (n,) of 0 and 1. Returns a float.
    """
    risks = _partial_risks(discrete_A, discrete_B, W)
    return float(risks[np.arange(len(q)), q].sum())


def find_strategy_discrete(discrete_A, discrete_B, W):
    """The strategy of the least risk. Ties give 0.

    W: (2, 2), indexed [true class, decision]. Returns (n,) of 0 and 1.
    """
    return np.argmin(_partial_risks(discrete_A, discrete_B, W), axis=1)


def classify_discrete(measurements, q):
    """The decision of q for each measurement.

    measurements: (n,) whole numbers from -10 to 10, as integers or floats. q: (21,). Returns (n,).
    """
    return q[measurements.astype(int) + 10]


def classification_error(predictions, labels):
    """The fraction of wrong predictions.

    predictions, labels: (n,) of 0 and 1. Returns a float.
    """
    return float(np.mean(predictions != labels))


def _strategy(decision, t1=-np.inf, t2=np.inf):
    return {"t1": float(t1), "t2": float(t2), "decision": np.array(decision, dtype=np.int32)}


def find_strategy_2normal(distribution_A, distribution_B):
    """The continuous strategy of the least risk under the 0-1 loss, in the statement's format."""
    mA, sA, pA = (distribution_A[key] for key in ("Mean", "Sigma", "Prior"))
    mB, sB, pB = (distribution_B[key] for key in ("Mean", "Sigma", "Prior"))
    if min(pA, pB) < 1e-10:
        return _strategy([int(pA < pB)] * 3)

    # A wins where a x^2 + b x + c >= 0.
    a = 1 / (2 * sB**2) - 1 / (2 * sA**2)
    b = mA / sA**2 - mB / sB**2
    c = mB**2 / (2 * sB**2) - mA**2 / (2 * sA**2) + float(np.log(pA * sB / (pB * sA)))
    if a == 0 and b == 0:
        return _strategy([int(c < 0)] * 3)
    if a == 0:
        return _strategy([1, 0, 0] if b > 0 else [0, 0, 1], -c / b, -c / b)

    D = b**2 - 4 * a * c
    if D < 0:
        return _strategy([int(a < 0)] * 3)
    t1, t2 = sorted([(-b - D**0.5) / (2 * a), (-b + D**0.5) / (2 * a)])
    if a < 0:
        return _strategy([1, 0, 1], t1, t2)
    return _strategy([0, 1, 0] if D > 0 else [0, 0, 0], t1, t2)


def bayes_risk_2normal(distribution_A, distribution_B, q):
    """The risk of any continuous strategy q under the 0-1 loss. Returns a float."""
    edges = np.array([-np.inf, q["t1"], q["t2"], np.inf])
    decision = q["decision"]
    risk = 0.0
    for label, k in enumerate((distribution_A, distribution_B)):
        masses = np.diff(ndtr((edges - k["Mean"]) / k["Sigma"]))
        risk += k["Prior"] * masses[decision != label].sum()
    return float(risk)


def classify_2normal(measurements, q):
    """The decision of the continuous strategy q for each measurement.

    measurements: (n,). Returns (n,).
    """
    intervals = np.searchsorted([q["t1"], q["t2"]], measurements)
    return q["decision"][intervals]


# Supplied helpers


def compute_measurement_lr_cont(imgs):
    """The sum of each image's left half minus that of its right half: (H, W, n) to (n,)."""
    left, right = np.split(imgs.astype(float), [imgs.shape[1] // 2], axis=1)
    return left.sum(axis=(0, 1)) - right.sum(axis=(0, 1))


def compute_measurement_lr_discrete(imgs):
    """The same feature on a scale of whole numbers from -10 to 10, stored as floats."""
    return np.clip(np.round(10 * (compute_measurement_lr_cont(imgs) + 563.9) / 4003.2), -10, 10)


def visualize_discrete(discrete_A, discrete_B, q):
    """Plot both histograms, times their priors, over the decisions of q."""
    import matplotlib.pyplot as plt

    x = np.arange(len(q)) - len(q) // 2
    _, axes = plt.subplots()
    for shift, name, k in ((-0.2, "A", discrete_A), (0.2, "B", discrete_B)):
        axes.bar(x + shift, k["Prior"] * k["Prob"], 0.4, label=name)
    for value, label in zip(x, q, strict=True):
        axes.axvspan(value - 0.5, value + 0.5, color=f"C{int(label)}", alpha=0.15, linewidth=0)
    axes.set(xlabel="x", ylabel="p(x, k)", title="The background shows the decision")
    axes.legend()


def visualize_2norm(distribution_A, distribution_B, q):
    """Plot both densities, times their priors, over the decisions of q."""
    import matplotlib.pyplot as plt
    from scipy.stats import norm

    classes = {"A": distribution_A, "B": distribution_B}
    ends = [k["Mean"] + reach * k["Sigma"] for k in classes.values() for reach in (-4, 4)]
    x = np.linspace(min(ends), max(ends), 500)
    _, axes = plt.subplots()
    for name, k in classes.items():
        axes.plot(x, k["Prior"] * norm.pdf(x, k["Mean"], k["Sigma"]), label=name)
    borders = np.clip([x[0], q["t1"], q["t2"], x[-1]], x[0], x[-1])
    for i, label in enumerate(q["decision"]):
        axes.axvspan(*borders[i : i + 2], color=f"C{int(label)}", alpha=0.15, linewidth=0)
    axes.set(xlabel="x", ylabel="p(x, k)", title="The background shows the decision")
    axes.legend()


def montage(images, colormap="gray"):
    """Show images (H, W, n) in a grid on the current axes."""
    import matplotlib.pyplot as plt

    height, width, n = images.shape
    side = max(1, int(np.ceil(np.sqrt(n))))
    tiles = np.pad(images, ((0, 0), (0, 0), (0, side**2 - n))).reshape(height, width, side, side)
    plt.imshow(tiles.transpose(2, 0, 3, 1).reshape(side * height, side * width), cmap=colormap)
    plt.axis("off")
