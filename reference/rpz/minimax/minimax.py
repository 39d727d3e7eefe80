"""The minimax task. The first class (1, or A) has the label 0, and the second the label 1.

A normal distribution is {'Mean': float, 'Sigma': float}, with no prior.
A continuous strategy is {'t1': float, 't2': float, 'decision': (3,) int32}.
"""

import numpy as np
from scipy.special import ndtr  # the distribution function of N(0, 1)


def minimax_strategy_discrete(distribution1, distribution2):
    """The split of the cells, sorted by likelihood ratio, whose larger error is the least.

    distribution1, distribution2: (n, n) tables of probabilities. Returns (q, opt_i, eps1, eps2):
    q is (n, n) of 0 and 1, opt_i is an int, and eps1 and eps2 are (n * n + 1,).
    """
    p1, p2 = distribution1.ravel(), distribution2.ravel()
    with np.errstate(divide="ignore", invalid="ignore"):
        order = np.argsort(p1 / p2)  # 0/0 is NaN, which sorts after infinity
    eps1 = np.r_[0, np.cumsum(p1[order])]
    eps2 = 1 - np.r_[0, np.cumsum(p2[order])]
    opt_i = int(np.argmin(np.maximum(eps1, eps2)))
    q = np.zeros(p1.size, dtype=int)
    q[order[:opt_i]] = 1
    return q.reshape(distribution1.shape), opt_i, eps1, eps2


def classify_discrete(imgs, q):
    """The decision of q for each image, by its two discrete features.

    imgs: (H, W, n) uint8. q: (21, 21), with a row for each lr and a column for each ul. Returns (n,).
    """
    lr = compute_measurement_lr_discrete(imgs).astype(int)
    ul = compute_measurement_ul_discrete(imgs).astype(int)
    return q[lr + 10, ul + 10]


def _with_priors(distribution_A, distribution_B, prior):
    return distribution_A | {"Prior": prior}, distribution_B | {"Prior": 1 - prior}


def risk_fix_q_cont(distribution_A, distribution_B, distribution_A_priors, q):
    """The risk of one fixed strategy q under each of several priors of A.

    distribution_A_priors: (n,). Returns (n,).
    """
    error_A = bayes_risk_2normal(*_with_priors(distribution_A, distribution_B, 1), q)
    error_B = bayes_risk_2normal(*_with_priors(distribution_A, distribution_B, 0), q)
    return distribution_A_priors * error_A + (1 - distribution_A_priors) * error_B


def worst_risk_cont(distribution_A, distribution_B, true_A_prior):
    """The highest risk, over all priors, of the strategy that is optimal for true_A_prior.

    true_A_prior: a number from 0 to 1, both included. Returns a float.
    """
    q = find_strategy_2normal(*_with_priors(distribution_A, distribution_B, true_A_prior))
    return float(risk_fix_q_cont(distribution_A, distribution_B, np.array([0.0, 1.0]), q).max())


def minimax_strategy_cont(distribution_A, distribution_B):
    """The continuous strategy whose worst risk is the least. Returns (q, worst_risk)."""
    from scipy.optimize import fminbound

    def worst_risk(prior):
        return worst_risk_cont(distribution_A, distribution_B, prior)

    best = fminbound(worst_risk, 0, 1)
    q = find_strategy_2normal(*_with_priors(distribution_A, distribution_B, best))
    return q, worst_risk(best)


# Paste in these four from the Bayes lab. There, each distribution has a 'Prior' too.


def classification_error(predictions, labels):
    """The fraction of wrong predictions.

    predictions, labels: (n,) of 0 and 1. Returns a float.
    """
    return float(np.mean(predictions != labels))


def _strategy(decision, t1=-np.inf, t2=np.inf):
    return {"t1": float(t1), "t2": float(t2), "decision": np.array(decision, dtype=np.int32)}


def find_strategy_2normal(distribution_A, distribution_B):
    """The continuous strategy of the least risk under the 0-1 loss, in the Bayes lab's format."""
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


def compute_measurement_ul_discrete(imgs):
    """The upper half minus the lower half, on the same scale."""
    return compute_measurement_lr_discrete(imgs.swapaxes(0, 1))


def create_test_set(images_test, labels_test, letters, alphabet):
    """The images (H, W, m) of the letters in the string `letters`, and their (m,) positions in it."""
    positions = np.array([letters.find(letter) for letter in alphabet])[labels_test]
    return images_test[:, :, positions >= 0], positions[positions >= 0]


def plot_lr_threshold(eps1, eps2, opt_i):
    """Plot both error curves, and mark the chosen split."""
    import matplotlib.pyplot as plt

    _, axes = plt.subplots()
    axes.plot(eps1, label="eps1")
    axes.plot(eps2, label="eps2")
    axes.axvline(opt_i, color="gray", linestyle="--", label="opt_i")
    axes.set(xlabel="split", ylabel="error")
    axes.legend()


def plot_discrete_strategy(q, letters):
    """Show which of the two `letters` q, (21, 21), chooses for each pair of features."""
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots()
    cells = axes.imshow(q, plt.get_cmap("cividis", 2), vmin=-0.5, vmax=1.5, extent=(-10.5, 10.5, 10.5, -10.5))
    axes.set(xlabel="upper minus lower", ylabel="left minus right")
    figure.colorbar(cells).set_ticks([0, 1], labels=list(letters))


def montage(images, colormap="gray"):
    """Show images (H, W, n) in a grid on the current axes."""
    import matplotlib.pyplot as plt

    height, width, n = images.shape
    side = max(1, int(np.ceil(np.sqrt(n))))
    tiles = np.pad(images, ((0, 0), (0, 0), (0, side**2 - n))).reshape(height, width, side, side)
    plt.imshow(tiles.transpose(2, 0, 3, 1).reshape(side * height, side * width), cmap=colormap)
    plt.axis("off")


def show_classification(test_images, labels, letters):
    """Show, side by side, the images (H, W, n) that `labels` (n,) assign to each of `letters`."""
    import matplotlib.pyplot as plt

    plt.figure()
    for label, letter in enumerate(letters):
        plt.subplot(1, len(letters), label + 1, title=letter)
        montage(test_images[:, :, labels == label])
