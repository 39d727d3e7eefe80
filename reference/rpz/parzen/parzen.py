"""Parzen windows: density estimation with a Gaussian kernel."""

import numpy as np


def parzen(x, x_trn, h):
    """The density estimate at each point of x.

    x: (n,), float or integer. x_trn: (m,), the training samples. h: the kernel's standard deviation.
    Returns (n,) of floats.
    """
    offsets = x[:, None] - x_trn[None, :]
    kernels = np.exp(-(offsets**2) / (2 * h**2)) / (h * np.sqrt(2 * np.pi))
    return kernels.mean(axis=1)


def compute_Lh(itrn, itst, x, h):
    """The cross-validated log-likelihood of the bandwidth h.

    itrn, itst: lists that hold, for each fold, an array of training and of test indices into x.
    x: (n,). Returns a number.
    """
    densities = [parzen(x[test], x[train], h) for train, test in zip(itrn, itst, strict=True)]
    return np.mean([np.log(p).sum() for p in densities])


def classify_bayes_parzen(x_test, xA, xC, pA, pC, h_bestA, h_bestC):
    """The Bayes decision for each test point: 0 for class A, 1 for class C.

    x_test: (n,). xA: (a,) and xC: (c,), the training samples. pA, pC: the priors.
    h_bestA, h_bestC: the bandwidths. Returns (n,).
    """
    score_A = pA * parzen(x_test, xA, h_bestA)
    score_C = pC * parzen(x_test, xC, h_bestC)
    return np.where(score_A > score_C, 0, 1)


# Supplied helpers


def compute_measurement_lr_cont(imgs):
    """The left half's sum minus the right half's, (n,), for images (H, W, n)."""
    left, right = np.split(imgs.sum(axis=0, dtype=float), [imgs.shape[1] // 2])
    return left.sum(axis=0) - right.sum(axis=0)


def crossval(num_data, num_folds):
    """Random folds as (itrn, itst), two lists of index arrays. The last test blocks may be short or empty."""
    order = np.random.permutation(num_data)
    block = -(-num_data // num_folds)
    itst = [order[fold * block : (fold + 1) * block] for fold in range(num_folds)]
    return [order[~np.isin(order, test)] for test in itst], itst


def show_classification(test_images, labels, letters):
    """Draw the images (H, W, n) of label 0 under letters[0], and those of label 1 under letters[1]."""
    import matplotlib.pyplot as plt

    height, width, count = test_images.shape
    side = int(np.ceil(np.sqrt(count)))
    for label, axes in enumerate(plt.subplots(1, 2)[1]):
        chosen = test_images[:, :, labels == label]
        cells = np.pad(chosen, [(0, 0), (0, 0), (0, side**2 - chosen.shape[2])])
        sheet = cells.reshape(height, width, side, side).transpose(2, 0, 3, 1)
        axes.imshow(sheet.reshape(side * height, side * width), cmap="gray", vmin=0, vmax=255)
        axes.set(title=letters[label], xticks=[], yticks=[])
