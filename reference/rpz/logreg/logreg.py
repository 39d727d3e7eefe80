"""Logistic regression. X is (d, n): samples are columns, and row 0 holds ones. Labels are -1 and +1."""

import numpy as np


def logistic_loss(X, y, w):
    """The mean logistic loss of the weights w.

    X: (d, n). y: (n,). w: (d,). Returns a number.
    """
    return np.mean(np.logaddexp(0, -y * (w @ X)))


def logistic_loss_gradient(X, y, w):
    """The gradient of the loss with respect to w.

    X: (d, n). y: (n,). w: (d,). Returns (d,).
    """
    return np.mean(-y * X / (1 + np.exp(y * (w @ X))), axis=1)


def logistic_loss_gradient_descent(X, y, w_init, epsilon):
    """Minimize the loss by gradient descent with an adaptive step.

    X: (d, n). y: (n,). w_init: (d,). epsilon: the length of a move that is short enough to stop.
    Returns (w, wt, Et): the last weights (d,), all recorded weights (d, T) and their losses (T,).
    """
    w, loss = w_init, logistic_loss(X, y, w_init)
    history, losses = [w], [loss]
    step, moved = 1.0, np.inf
    while moved > epsilon:
        trial = w - step * logistic_loss_gradient(X, y, w)
        trial_loss = logistic_loss(X, y, trial)
        if trial_loss < loss:
            moved = np.linalg.norm(trial - w)
            w, loss = trial, trial_loss
            history.append(w)
            losses.append(loss)
            step *= 2
        else:
            step /= 2
    return w, np.column_stack(history), np.array(losses)


def classify_images(X, w):
    """The more probable label, -1 or +1, of each sample.

    X: (d, n). w: (d,). Returns (n,).
    """
    return np.where(w @ X > 0, 1, -1)


def get_threshold(w):
    """The value of a single feature at which both classes are equally probable.

    w: (2,), the bias first. Returns a number.
    """
    return -w[0] / w[1]


# Supplied helpers


def compute_measurements(imgs, norm_parameters=None):
    """The standardized left-minus-right feature (n,) of images (H, W, n), and {'mean', 'std'} as used.

    Without norm_parameters, both are estimated from these images.
    """
    columns, half = imgs.sum(axis=0, dtype=float), imgs.shape[1] // 2
    lr = columns[:half].sum(axis=0) - columns[half:].sum(axis=0)
    if norm_parameters is None:
        norm_parameters = {"mean": lr.mean(), "std": lr.std()}
    return (lr - norm_parameters["mean"]) / norm_parameters["std"], norm_parameters


def plot_gradient_descent(X, y, loss_function, w, wt, Et):
    """For d = 2: the path of the descent over the contours of loss_function, and the loss along it."""
    import matplotlib.pyplot as plt

    biases, slopes = np.linspace(wt.min(axis=1) - 1, wt.max(axis=1) + 1, 40).T
    surface = [[loss_function(X, y, np.array([bias, slope])) for bias in biases] for slope in slopes]
    path, progress = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")[1]
    path.contour(biases, slopes, surface, 20)
    path.plot(*wt, "k.-")
    path.plot(*w, "r*", markersize=12)
    path.set(xlabel="w[0]", ylabel="w[1]")
    progress.plot(Et, ".-")
    progress.set(xlabel="record", ylabel="loss")


def plot_aposteriori(X, y, w):
    """For d = 2: the posterior of each class, above its samples."""
    import matplotlib.pyplot as plt

    x = np.linspace(X[1].min() - 1, X[1].max() + 1, 200)
    axes = plt.subplots()[1]
    for label, colour in ((1, "C0"), (-1, "C1")):
        axes.plot(x, 1 / (1 + np.exp(-label * (w[0] + w[1] * x))), colour, label=f"p({label:+} | x)")
        axes.plot(X[1, y == label], np.zeros(np.sum(y == label)), "|", color=colour)
    axes.legend()


def show_classification(test_images, labels, letters):
    """Draw the images (H, W, n) of label +1 under letters[0], and those of label -1 under letters[1]."""
    import matplotlib.pyplot as plt

    height, width, _ = test_images.shape
    for axes, label, letter in zip(plt.subplots(1, 2)[1], (1, -1), letters, strict=True):
        chosen = np.moveaxis(test_images[:, :, labels == label], 2, 0)
        side = max(1, int(np.ceil(np.sqrt(len(chosen)))))
        cells = np.pad(chosen, [(0, side**2 - len(chosen)), (0, 0), (0, 0)])
        axes.imshow(np.hstack(np.hstack(cells.reshape(side, side, height, width))), cmap="gray")
        axes.set(title=letter, xticks=[], yticks=[])
