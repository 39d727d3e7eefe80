"""AdaBoost. Samples are columns, and labels are -1 and 1.

A stump is a dict with "idx", "theta" and "parity".
A strong classifier is a dict with "wc", an object array (T,) of stumps, and "alpha" (T,).
"""

import numpy as np


def _predict(stump, X):
    return np.sign(stump["parity"] * (X[stump["idx"]] - stump["theta"]))


def _weighted_votes(strong_classifier, X):
    """(T, n): what each stump adds to each sample's score."""
    votes = np.array([_predict(stump, X) for stump in strong_classifier["wc"]]).reshape(-1, X.shape[1])
    return strong_classifier["alpha"][:, None] * votes


def adaboost(X, y, num_steps):
    """Train a strong classifier of at most num_steps stumps.

    X: (d, n). y: (n,).
    Returns the strong classifier, the stumps' weighted errors (T,) and the upper bound after each (T,).
    """
    D = np.where(y == 1, 0.5 / np.sum(y == 1), 0.5 / np.sum(y == -1))
    stumps, alphas, errors, normalizers = [], [], [], []
    for _ in range(num_steps):
        stump, error = find_best_weak(X, y, D)
        if error >= 0.5:
            break
        error = max(error, 1e-12)  # a perfect stump would get an infinite weight
        alpha = np.log((1 - error) / error) / 2
        Z = 2 * np.sqrt(error * (1 - error))
        D = D * np.exp(-alpha * y * _predict(stump, X)) / Z
        stumps.append(stump)
        alphas.append(alpha)
        errors.append(error)
        normalizers.append(Z)
    return {"wc": np.array(stumps), "alpha": np.array(alphas)}, np.array(errors), np.cumprod(normalizers)


def adaboost_classify(strong_classifier, X):
    """Classify the columns of X (d, n). Returns (n,) of -1 and 1."""
    scores = _weighted_votes(strong_classifier, X).sum(axis=0)
    return np.where(scores > 0, 1, -1)


def compute_error(strong_classifier, X, y):
    """The error rates of the classifiers made of the first 1, 2, ..., T stumps.

    X: (d, n). y: (n,). Returns (T,).
    """
    scores = np.cumsum(_weighted_votes(strong_classifier, X), axis=0)
    return np.mean(np.sign(scores) != y, axis=1)


# Supplied helpers


def find_best_weak(X, y, D):
    """The stump that misclassifies the least weight, and that weight.

    X: (d, n). y: (n,). D: (n,), the weights of the samples.
    Thresholds lie midway between neighbouring values of a row. Ties go to the lowest row, then to
    parity -1, then to the first threshold.
    """
    best, least = None, np.inf
    for idx, row in enumerate(np.asarray(X, dtype=float)):
        values, ranks = np.unique(row, return_inverse=True)
        positive, negative = (np.bincount(ranks, D * (y == label)).cumsum() for label in (1, -1))
        if len(values) > 1:
            thresholds = (values[:-1] + values[1:]) / 2
            positive_below, negative_below = positive[:-1], negative[:-1]
        else:
            thresholds = values[0] + np.array([1, -1])
            positive_below, negative_below = positive * [1, 0], negative * [1, 0]
        for parity, missed in (
            (-1, negative_below + (positive[-1] - positive_below)),
            (1, positive_below + (negative[-1] - negative_below)),
        ):
            i = missed.argmin()
            if missed[i] < least:
                best, least = {"idx": idx, "theta": thresholds[i], "parity": parity}, missed[i]
    return best, least


def show_classification(test_images, labels):
    """Show the images (h, w, n) in two grids, by their labels (n,)."""
    import matplotlib.pyplot as plt

    for ax, label in zip(plt.subplots(1, 2)[1], (1, -1), strict=True):
        images = test_images[:, :, labels == label]
        height, width, count = images.shape
        side = max(int(np.ceil(np.sqrt(count))), 1)
        tiles = np.pad(images, ((0, 0), (0, 0), (0, side**2 - count))).reshape(height, width, side, side)
        ax.imshow(tiles.transpose(2, 0, 3, 1).reshape(side * height, side * width), cmap="gray")
        ax.set(title=f"class {label}", xticks=[], yticks=[])


def show_classifiers(class_images, classifier):
    """Mark the stumps' pixels on the mean of the images (h, w, n), whose features are pixels, row by row.

    Green is parity 1 and red is parity -1. The brighter a mark, the larger its alpha.
    """
    import matplotlib.pyplot as plt

    _, ax = plt.subplots()
    ax.imshow(class_images.mean(axis=2), cmap="gray")
    brightness = 0.3 + 0.7 * np.asarray(classifier["alpha"]) / np.max(classifier["alpha"])
    for stump, level in zip(classifier["wc"], np.clip(brightness, 0, 1), strict=True):
        row, column = np.unravel_index(stump["idx"], class_images.shape[:2])
        ax.scatter(
            column, row, 200, marker="s", color=(0, level, 0) if stump["parity"] > 0 else (level, 0, 0)
        )


def main():
    import matplotlib.pyplot as plt

    rng = np.random.default_rng(0)
    y = rng.choice([1, -1], 600, p=[0.3, 0.7])
    ring = np.pad(np.pad(np.zeros((6, 4)), 1, constant_values=1), ((1, 1), (2, 2)))
    bar = np.pad(np.ones((8, 2)), ((1, 1), (4, 4)))
    images = np.where(y == 1, ring[:, :, None], bar[:, :, None]) + rng.normal(0, 0.9, (10, 10, len(y)))
    X = images.reshape(-1, len(y))

    classifier, _, bound = adaboost(X[:, :300], y[:300], 30)
    rounds = np.arange(len(bound)) + 1
    plt.plot(rounds, bound, label="upper bound")
    plt.plot(rounds, compute_error(classifier, X[:, :300], y[:300]), label="training error")
    plt.plot(rounds, compute_error(classifier, X[:, 300:], y[300:]), label="test error")
    plt.legend()
    show_classifiers(images[:, :, y == 1], classifier)
    show_classification(images[:, :, 300:], adaboost_classify(classifier, X[:, 300:]))
    plt.show()


if __name__ == "__main__":
    main()
