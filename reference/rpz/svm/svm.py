"""Support vector machines. Samples are columns, and labels are -1 and 1."""

import numpy as np


def get_kernel(Xi, Xj, options):
    """The kernel of each column of Xi with each column of Xj.

    Xi: (d, m). Xj: (d, n). Both are float or signed integer.
    options["kernel"]: "linear", "polynomial" (with options["d"]) or "rbf" (with options["sigma"]).
    Returns (m, n).
    """
    if options["kernel"] == "linear":
        return Xi.T @ Xj
    if options["kernel"] == "polynomial":
        return (1 + Xi.T @ Xj) ** options["d"]
    squared_distances = np.sum((Xi[:, :, None] - Xj[:, None, :]) ** 2, axis=0)
    return np.exp(-squared_distances / (2 * options["sigma"] ** 2))


def svm(X, y, C, options):
    """Train a soft-margin SVM.

    X: (d, n). y: (n,). C: positive, possibly inf. options: the kernel's, and "verb" and "t_max" for gsmo.
    Returns a dict with the support vectors "sv" (d, s), their "y" (s,) and "alpha" (s,), the bias "b",
    the "options", and the function classif_svm under "fun".
    """
    K = get_kernel(X, X, options)
    H = np.outer(y, y) * K
    alpha, *_ = gsmo(H, -np.ones(len(y)), y, lb=0, ub=C, verb=options["verb"], t_max=options["t_max"])
    support = alpha > 1e-10
    return {
        "sv": X[:, support],
        "y": y[support],
        "alpha": alpha[support],
        "b": compute_bias(K, y, alpha, C),
        "options": options,
        "fun": classif_svm,
    }


def _decision_values(X, model):
    return (model["alpha"] * model["y"]) @ get_kernel(model["sv"], X, model["options"]) + model["b"]


def classif_svm(X, model):
    """Classify the columns of X (d, n) by a model like that of `svm`. Returns (n,) of -1 and 1."""
    return np.where(_decision_values(X, model) > 0, 1, -1)


def svm_crossvalidation(itrn, itst, X, y, C, options):
    """Estimate the error rate of `svm` with this C and these options.

    itrn, itst: lists with an array of column indices for each fold. X: (d, n). y: (n,).
    Returns the mean of the folds' error rates.
    """
    errors = []
    for train, test in zip(itrn, itst, strict=True):
        model = svm(X[:, train], y[train], C, options)
        errors.append(np.mean(classif_svm(X[:, test], model) != y[test]))
    return np.mean(errors)


def compute_measurements_2d(data, normalization=None):
    """Describe each image by two standardized features, lr and ud.

    data: a dict with "images" (h, w, n) uint8 and "labels" (n,).
    normalization: a dict with "lr_mean", "lr_std", "ud_mean" and "ud_std", or None to compute it from data.
    Returns X (2, n), the labels (n,) and the normalization that was used.
    """
    images = data["images"].astype(float)
    h, w, _ = images.shape
    lr = images[:, : w // 2].sum(axis=(0, 1)) - images[:, w // 2 :].sum(axis=(0, 1))
    ud = images[: h // 2].sum(axis=(0, 1)) - images[h // 2 :].sum(axis=(0, 1))
    if normalization is None:
        normalization = {"lr_mean": lr.mean(), "lr_std": lr.std(), "ud_mean": ud.mean(), "ud_std": ud.std()}
    lr = (lr - normalization["lr_mean"]) / normalization["lr_std"]
    ud = (ud - normalization["ud_mean"]) / normalization["ud_std"]
    return np.array([lr, ud]), data["labels"], normalization


# Supplied helpers


def gsmo(
    H, f, a, b=0, lb=-np.inf, ub=np.inf, x_init=None, nabla_0=None, tolerance_KKT=0.001, verb=0, t_max=np.inf
):
    """Minimize x.Hx / 2 + f.x subject to a.x = b and lb <= x <= ub, two coordinates at a time.

    H: (n, n). f: (n,). a: (n,), with no zeros. lb, ub: numbers or (n,).
    x_init, nabla_0: a feasible start and the gradient there. t_max: the most steps to take.
    verb: if positive, progress is printed every so many steps.
    Returns x (n,), the objective, the number of steps, and whether x was found to be optimal.
    """
    H, f, a = (np.asarray(given, dtype=float) for given in (H, f, a))
    lb, ub = np.broadcast_to(lb, a.shape), np.broadcast_to(ub, a.shape)
    x = np.clip(np.zeros(len(a)) if x_init is None else x_init, lb, ub).astype(float)
    if x_init is None and a @ x != b:
        for i in range(len(a)):
            x[i] = np.clip(x[i] + (b - a @ x) / a[i], lb[i], ub[i])
    gradient = H @ x + f if nabla_0 is None else np.array(nabla_0, dtype=float)
    top, bottom = np.where(a > 0, ub, lb), np.where(a > 0, lb, ub)  # the bounds, as a * x meets them

    steps, finished = 0, False
    while steps < t_max:
        F, room_up, room_down = gradient / a, a * (top - x), a * (x - bottom)
        growing, shrinking = np.where(room_up > 0, F, np.inf), np.where(room_down > 0, F, -np.inf)
        u, v = growing.argmin(), shrinking.argmax()
        violation = shrinking[v] - growing[u]
        if violation <= tolerance_KKT:
            finished = True
            break
        curvature = H[u, u] / a[u] ** 2 + H[v, v] / a[v] ** 2 - 2 * H[u, v] / (a[u] * a[v])
        tau = min(violation / max(curvature, 1e-12), room_up[u], room_down[v])
        for i, change in ((u, tau / a[u]), (v, -tau / a[v])):
            x[i] = min(max(x[i] + change, lb[i]), ub[i])
            gradient += change * H[:, i]
        steps += 1
        if verb > 0 and steps % verb == 0:
            print(f"step {steps}: KKT violation {violation:.6f}, objective {x @ (gradient + f) / 2:.6f}")
    return x, x @ (gradient + f) / 2, steps, finished


def compute_bias(K, ys, alphas, C):
    """The bias of an SVM, from the kernel matrix (n, n), labels (n,) and multipliers (n,) of all samples."""
    e = ys - K @ (alphas * ys)
    zero, full = alphas <= 1e-10, alphas >= C
    if np.any(on_margin := ~zero & ~full):
        return e[on_margin].mean()
    below = np.where(ys > 0, zero, full)  # no sample fixes b, but each bounds it from one side
    return (e[below].max() + e[~below].min()) / 2


def crossval(num_data, num_folds):
    """Split range(num_data) at random into 2 or more folds. Returns the lists itrn and itst."""
    order = np.random.permutation(num_data)
    block = int(np.ceil(num_data / max(num_folds, 2)))
    itst = [order[start : start + block] for start in range(0, num_data, block)]
    return [order[~np.isin(order, fold)] for fold in itst], itst


def plot_points(X, y, size=None):
    """Plot the points X (2, n) by their labels y (n,), with markers of area `size`."""
    import matplotlib.pyplot as plt

    for label in np.unique(y):
        plt.scatter(*X[:, y == label], s=size, label=f"class {label}")
    plt.legend()


def plot_boundary(ax, model, plot_support_vectors=True):
    """Draw the contours f = -1, 0 and 1 of a model over the area that the axes show."""
    grid = np.array(np.meshgrid(np.linspace(*ax.get_xlim(), 250), np.linspace(*ax.get_ylim(), 250)))
    for level, style in ((-1, "dashed"), (0, "solid"), (1, "dashed")):
        sides = model["fun"](grid.reshape(2, -1), model | {"b": model["b"] - level})
        ax.contour(*grid, np.reshape(sides, grid.shape[1:]), levels=[0], colors="k", linestyles=style)
    if plot_support_vectors:
        ax.scatter(*model["sv"], s=120, facecolors="none", edgecolors="k")


def montage(images, colormap="gray"):
    """Show the images (h, w, n) in a grid."""
    import matplotlib.pyplot as plt

    height, width, count = images.shape
    side = max(int(np.ceil(np.sqrt(count))), 1)
    tiles = np.pad(images, ((0, 0), (0, 0), (0, side**2 - count))).reshape(height, width, side, side)
    plt.imshow(tiles.transpose(2, 0, 3, 1).reshape(side * height, side * width), cmap=colormap)
    plt.axis("off")


def show_classification(test_images, labels, letters):
    """Show a montage of the images (h, w, n) for each label 0, 1, ..., titled by its letter."""
    import matplotlib.pyplot as plt

    for label, letter in enumerate(letters):
        plt.subplot(1, len(letters), label + 1, title=letter)
        montage(test_images[:, :, labels == label])


def main():
    import matplotlib.pyplot as plt

    rng = np.random.default_rng(0)
    X = rng.normal(size=(2, 80))
    y = np.where(np.hypot(*X) + rng.normal(0, 0.2, 80) > 1.2, 1, -1)
    options = {"kernel": "rbf", "sigma": 1.0, "verb": False, "t_max": 10_000}
    print("estimated error:", svm_crossvalidation(*crossval(len(y), 5), X, y, 10.0, options))
    plot_points(X, y)
    plot_boundary(plt.gca(), svm(X, y, 10.0, options))
    plt.show()


if __name__ == "__main__":
    main()
