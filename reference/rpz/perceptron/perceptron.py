"""The perceptron. Samples are columns, and a positive score w.x + b means class 0."""

import numpy as np


def _signed_samples(X, y):
    """The columns z, (d + 1, n), for which separating the classes means v.z > 0."""
    return np.vstack([X, np.ones(len(y))]) * np.where(y == 0, 1, -1)


def perceptron(X, y, max_iterations):
    """Find a hyperplane that strictly separates two classes.

    X: (d, n), float or signed integer. y: (n,) of 0 and 1. max_iterations: an integer.
    Returns w (d,) and the number b, or (nan, nan) if the limit comes first.
    """
    Z = _signed_samples(X, y)
    v = np.zeros(len(Z))
    for _ in range(max_iterations):
        v += Z[:, (v @ Z).argmin()]
        if (v @ Z > 0).all():
            return v[:-1], v[-1]
    return np.nan, np.nan


def lift_dimension(X):
    """Map points of the plane to the space in which conics are hyperplanes.

    X: (2, n), float or signed integer. Returns (5, n).
    """
    x1, x2 = X
    return np.array([x1, x2, x1**2, x1 * x2, x2**2])


def classif_quadrat_perc(tst, model):
    """Classify points of the plane by a hyperplane in the lifted space.

    tst: (2, n), not lifted. model: a dict with "w" (5,) and the number "b". Returns (n,) of 0 and 1.
    """
    scores = model["w"] @ lift_dimension(tst) + model["b"]
    return np.where(scores > 0, 0, 1)


def kozinec(X, y, max_iterations):
    """Bonus task: Kozinec's algorithm, with the arguments and results of `perceptron`."""
    Z = _signed_samples(X, y)
    v = Z[:, 0]
    for _ in range(max_iterations):
        z = Z[:, (v @ Z).argmin()]
        if v @ z > 0:
            return v[:-1], v[-1]
        k = v @ (v - z) / np.sum((v - z) ** 2)
        v = (1 - k) * v + k * z
    return np.nan, np.nan


# Supplied helpers


def pboundary(X, y, model, figsize=None, style_0="bx", style_1="r+"):
    """Plot the points X (2, n) by their labels y (n,), and the boundary of `classif_quadrat_perc`."""
    import matplotlib.pyplot as plt

    _, ax = plt.subplots(figsize=figsize)
    ax.plot(*X[:, y == 0], style_0, label="class 0")
    ax.plot(*X[:, y == 1], style_1, label="class 1")
    ax.margins(0.2)
    grid = np.array(np.meshgrid(np.linspace(*ax.get_xlim(), 400), np.linspace(*ax.get_ylim(), 400)))
    classes = classif_quadrat_perc(grid.reshape(2, -1), model)
    ax.contour(*grid, np.reshape(classes, grid.shape[1:]), levels=[0.5], colors="k")
    ax.legend()


def main():
    import matplotlib.pyplot as plt

    X = np.random.default_rng(0).uniform(-2, 2, (2, 150))
    radius = np.hypot(*X)
    clear = np.abs(radius - 1.2) > 0.2
    X, y = X[:, clear], (radius[clear] > 1.2).astype(int)
    w, b = perceptron(lift_dimension(X), y, 10_000)
    pboundary(X, y, {"w": w, "b": b})
    plt.show()


if __name__ == "__main__":
    main()
