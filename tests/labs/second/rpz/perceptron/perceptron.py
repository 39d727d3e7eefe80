"""Plain loops: an iteration is a pass from the last sample back, and Kozinec takes a random sample."""

import random


def dot(u, v):
    return sum(a * b for a, b in zip(u, v, strict=True))


def folded(X, y):
    return [
        [(-1.0 if label else 1.0) * value for value in [*column, 1]]
        for column, label in zip(X.T.tolist(), y, strict=True)
    ]


def perceptron(X, y, max_iterations):
    samples = folded(X, y)
    v = [0.0] * len(samples[0])
    for _ in range(max_iterations):
        clean = True
        for z in reversed(samples):
            if dot(v, z) <= 0:
                v, clean = [a + b for a, b in zip(v, z, strict=True)], False
        if clean:
            return v[:-1], v[-1]
    return float("nan"), float("nan")


def lift_dimension(X):
    points = [(a, b, a * a, a * b, b * b) for a, b in X.T.tolist()]
    return [list(row) for row in zip(*points, strict=True)]


def classif_quadrat_perc(tst, model):
    lifted = zip(*lift_dimension(tst), strict=True)
    return [0 if dot(model["w"], point) + model["b"] >= 0 else 1 for point in lifted]


def kozinec(X, y, max_iterations):
    samples = folded(X, y)
    v = samples[-1]
    for _ in range(max_iterations):
        wrong = [z for z in samples if dot(v, z) <= 0]
        if not wrong:
            return v[:-1], v[-1]
        z = random.choice(wrong)
        step = [a - b for a, b in zip(v, z, strict=True)]
        k = dot(v, step) / dot(step, step)
        v = [(1 - k) * a + k * b for a, b in zip(v, z, strict=True)]
    return float("nan"), float("nan")
