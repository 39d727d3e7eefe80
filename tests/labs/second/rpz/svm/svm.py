"""Plain loops, with a solver of its own that picks pairs by their gain, and another choice of bias."""

import math
import statistics

import numpy as np


def kernel(u, v, options):
    if options["kernel"] == "rbf":
        return math.exp(-0.5 * (math.dist(u, v) / options["sigma"]) ** 2)
    product = sum(a * b for a, b in zip(u, v, strict=True))
    return product if options["kernel"] == "linear" else (product + 1) ** options["d"]


def get_kernel(Xi, Xj, options):
    return [[kernel(u, v, options) for v in Xj.T.tolist()] for u in Xi.T.tolist()]


def solve_dual(K, y, C, t_max):
    """Returns alpha, and the lowest optimal bias."""
    alpha, residual, steps = [0.0] * len(y), list(y), 0
    while True:
        up = [C - a if label > 0 else a for a, label in zip(alpha, y, strict=True)]
        down = [a if label > 0 else C - a for a, label in zip(alpha, y, strict=True)]
        bias, i = max((r, i) for i, r in enumerate(residual) if up[i] > 1e-12)
        moves = [
            (bias - r, max(K[i][i] + K[j][j] - 2 * K[i][j], 1e-12), j)
            for j, r in enumerate(residual)
            if down[j] > 1e-12 and r < bias - 1e-4
        ]
        if not moves or steps >= t_max:
            return alpha, bias
        slope, curvature, j = max(moves, key=lambda move: move[0] ** 2 / move[1])
        step = min(slope / curvature, up[i], down[j])
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
        residual = [r - step * (row[i] - row[j]) for r, row in zip(residual, K, strict=True)]
        steps += 1


def svm(X, y, C, options):
    alpha, bias = solve_dual(get_kernel(X, X, options), y.tolist(), C, options["t_max"])
    support = [i for i, a in enumerate(alpha) if a > 1e-10]
    return {
        "sv": X[:, support],
        "y": y[support],
        "alpha": [alpha[i] for i in support],
        "b": bias,
        "options": options,
        "fun": classif_svm,
    }


def classif_svm(X, model):
    labels = []
    for row in get_kernel(X, model["sv"], model["options"]):
        score = sum(a * y * k for a, y, k in zip(model["alpha"], model["y"], row, strict=True))
        labels.append(1 if score + model["b"] >= 0 else -1)
    return labels


def svm_crossvalidation(itrn, itst, X, y, C, options):
    rates = []
    for training, test in zip(itrn, itst, strict=True):
        labels = classif_svm(X[:, test], svm(X[:, training], y[training], C, options))
        rates.append(sum(label != y[i] for label, i in zip(labels, test, strict=True)) / len(test))
    return sum(rates) / len(rates)


def compute_measurements_2d(data, normalization=None):
    height, width, count = data["images"].shape
    features = {"lr": [0] * count, "ud": [0] * count}
    for (row, column, i), pixel in np.ndenumerate(data["images"]):
        features["lr"][i] += int(pixel) if column < width / 2 else -int(pixel)
        features["ud"][i] += int(pixel) if row < height / 2 else -int(pixel)
    if normalization is None:
        normalization = {}
        for name, values in features.items():
            normalization[f"{name}_std"] = statistics.pstdev(values)
            normalization[f"{name}_mean"] = statistics.mean(values)
    X = [
        [(value - normalization[f"{name}_mean"]) / normalization[f"{name}_std"] for value in values]
        for name, values in features.items()
    ]
    return X, data["labels"], normalization
