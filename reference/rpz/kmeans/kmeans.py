"""K-means clustering. Samples are columns, and all randomness comes from the global np.random."""

import numpy as np


def _sq_distances(x, centroids):
    """(k, n): from each centroid to each point."""
    return np.sum((x[:, None, :] - centroids[:, :, None]) ** 2, axis=0)


def k_means(x, k, max_iter, show=False, init_means=None):
    """Cluster the columns of x.

    x: (d, n) floats. max_iter: a positive integer or np.inf. show: draw each iteration.
    init_means: (d, k); by default the columns np.random.choice(n, k, replace=False) of x.
    Returns cluster_labels (n,), centroids (d, k) and sq_dists (n,), to the nearest centroid.
    """
    n = x.shape[1]
    if init_means is None:
        init_means = x[:, np.random.choice(n, k, replace=False)]
    centroids = np.array(init_means, dtype=float)
    labels, iteration = None, 0
    while iteration < max_iter:
        iteration += 1
        previous, labels = labels, _sq_distances(x, centroids).argmin(axis=0)
        if np.array_equal(labels, previous):
            break
        for j in range(k):
            members = x[:, labels == j]
            centroids[:, j] = members.mean(axis=1) if members.size else x[:, np.random.randint(n)]
        if show:
            show_clusters(x, labels, centroids, f"Iteration {iteration}")
    distances = _sq_distances(x, centroids)
    return distances.argmin(axis=0), centroids, distances.min(axis=0)


def k_means_multiple_trials(x, k, n_trials, max_iter, show=False):
    """The best of n_trials runs of k_means: the one with the lowest sum of sq_dists.

    x: (d, n). Returns that run's cluster_labels (n,), centroids (d, k) and sq_dists (n,).
    """
    runs = [k_means(x, k, max_iter, show) for _ in range(n_trials)]
    return min(runs, key=lambda run: run[2].sum())


def random_sample(weights):
    """Draw an index with probability proportional to its weight, by one call of np.random.uniform().

    weights: (n,) non-negative floats or integers, of any positive sum. Returns one integer.
    """
    cumulative = np.cumsum(weights)
    return np.searchsorted(cumulative / cumulative[-1], np.random.uniform())


def k_meanspp(x, k):
    """Initial centroids by k-means++, with k calls of random_sample.

    x: (d, n). Returns (d, k): columns of x, in the order drawn.
    """
    chosen = [random_sample(np.ones(x.shape[1]))]
    while len(chosen) < k:
        weights = _sq_distances(x, x[:, chosen]).min(axis=0)
        chosen.append(random_sample(weights))
    return x[:, chosen]


def quantize_colors(im, k):
    """Repaint an image in k colours, found by clustering the pixels np.random.randint(0, h * w - 1, 1000).

    im: (h, w, 3) uint8. Returns (h, w, 3) uint8.
    """
    pixels = im.reshape(-1, 3).T.astype(np.float64)
    sample = pixels[:, np.random.randint(0, pixels.shape[1] - 1, 1000)]
    palette = k_means(sample, k, np.inf)[1]
    nearest = _sq_distances(pixels, palette).argmin(axis=0)
    return palette.T[nearest].reshape(im.shape).astype(np.uint8)


# Supplied helpers


def compute_measurements(images):
    """(h, w, n) images to (2, n) features: the left half's sum minus the right's, and top minus bottom."""
    images = images.astype(np.float64)
    h, w, _ = images.shape
    lr = images[:, : w // 2].sum(axis=(0, 1)) - images[:, w // 2 :].sum(axis=(0, 1))
    ud = images[: h // 2].sum(axis=(0, 1)) - images[h // 2 :].sum(axis=(0, 1))
    return np.array([lr, ud])


def gen_kmeanspp_data(mu=None, sigma=None, n=None):
    """n normal points (80) of deviation sigma (1) around each row of mu (four centres), as columns."""
    mu = np.array([[-5, 0], [5, 0], [0, -5], [0, 5]] if mu is None else mu)
    return np.random.normal(np.repeat(mu, 80 if n is None else n, axis=0), 1 if sigma is None else sigma).T


def show_clusters(x, cluster_labels, centroids, title=None):
    """Plot (2, n) points in the colours of their clusters, and the (2, k) centroids as crosses."""
    import matplotlib.pyplot as plt

    _, ax = plt.subplots()
    ax.scatter(x[0], x[1], c=np.asarray(cluster_labels) % 10, cmap="tab10", vmin=0, vmax=9, s=12)
    ax.plot(centroids[0], centroids[1], "k+", markersize=14, markeredgewidth=2)
    ax.set_title(title)


def show_clustered_images(images, labels, title=None):
    """Show the (h, w, n) images in one grid for each cluster."""
    import matplotlib.pyplot as plt

    h, w, _ = images.shape
    figure, axes = plt.subplots(1, len(np.unique(labels)), squeeze=False)
    for ax, label in zip(axes[0], np.unique(labels), strict=True):
        group = images[:, :, labels == label]
        side = int(np.ceil(np.sqrt(group.shape[2])))
        tiles = np.pad(group, [(0, 0), (0, 0), (0, side**2 - group.shape[2])]).reshape(h, w, side, side)
        ax.imshow(tiles.transpose(2, 0, 3, 1).reshape(side * h, side * w), cmap="gray")
        ax.set(title=f"Cluster {label}", xticks=[], yticks=[])
    figure.suptitle(title)


def show_mean_images(images, labels, letters=None, title=None):
    """Show each cluster's mean of the (h, w, n) images, under letters[label] if letters are given."""
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, len(np.unique(labels)), squeeze=False)
    for ax, label in zip(axes[0], np.unique(labels), strict=True):
        ax.imshow(images[:, :, labels == label].mean(axis=2), cmap="gray")
        ax.set(title=f"Cluster {label}" if letters is None else letters[int(label)], xticks=[], yticks=[])
    figure.suptitle(title)


def main():
    import matplotlib.pyplot as plt

    points = gen_kmeanspp_data()
    show_clusters(points, *k_means(points, 4, np.inf)[:2], "K-means from a random start")
    plt.show()


if __name__ == "__main__":
    main()
