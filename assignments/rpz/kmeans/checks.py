import numpy as np

from grader.judge.authoring import (
    array,
    assume,
    check,
    expect,
    expect_equal,
    expect_form,
    matches_reference,
    reference,
)

TRIALS = 40
LONG_RUN = 13  # iterations; a run that is cut at 10 ends elsewhere
PATIENCE = 20  # iterations; longer runs would be hard on solutions in plain loops


def sq_distances(x, centroids):
    """(..., k, n) for centroids (..., d, k)."""
    return ((x[:, None, :] - centroids[..., None]) ** 2).sum(axis=-3)


def untied_labels(x, centroids):
    distances = sq_distances(x, centroids)
    assume(((distances < distances.min(axis=-2, keepdims=True) + 1e-6).sum(axis=-2) == 1).all())
    return distances.argmin(axis=-2)


def fair_run(x, centroids):
    """The final centroids and the number of iterations, from one start or a stack of them.

    Discards the input if a run meets a tie or an empty cluster, since the task leaves both open.
    """
    previous = None
    for iteration in range(1, PATIENCE + 1):
        labels = untied_labels(x, centroids)
        if np.array_equal(labels, previous):
            return centroids, iteration
        members = labels[..., None] == np.arange(centroids.shape[-1])
        assume(members.any(axis=-2).all())
        previous, centroids = labels, x @ members / members.sum(axis=-2, keepdims=True)
    return assume(False)


def points(rng, d, n):
    return rng.normal(rng.uniform(-5, 5, (d, 1)), rng.uniform(2, 6), (d, n)).round(1)


def seeded_start(x, k):
    return reference.k_means(x, k, 0)[1]


@matches_reference("k_means", hidden=(3, 8, 20, 50, 80))
def random_start(rng, size):
    """Runs to convergence from the prescribed random start, in one, two and more dimensions."""
    for d, k, max_iter in ((2, 3, np.inf), (1, 2, 100), (rng.integers(3, 6), rng.integers(2, 6), np.inf)):
        x = points(rng, d, size + k + 1)
        fair_run(x, seeded_start(x, k))
        yield x, int(k), max_iter


@matches_reference("k_means", vectorized=True)
def given_start(rng, size):
    """Runs to convergence from init_means. Also k = 1, with and without them."""
    # Far apart, so that the number of iterations, and of lines run, is the same at every size.
    centres = rng.permutation([[0.0, 0], [30, 5], [5, 30]]).T
    x = centres[:, rng.permutation(size + 3) % 3] + rng.uniform(-4, 4, (2, size + 3))
    yield x.round(1), 3, np.inf, False, centres
    d, k = rng.integers(1, 5), int(rng.integers(2, 5))
    x = points(rng, d, size + k + 2)
    start = (x[:, :k] + rng.normal(size=(d, k))).round(2)
    fair_run(x, start)
    yield x, k, 100, False, start
    yield x, 1, 100, False, start[:, :1]
    yield points(rng, 2, size + 1), 1, np.inf


@matches_reference("k_means", public=(30,), hidden=(40, 60))
def slow_convergence(rng, size):
    """All centroids start at one end of the data, and creep across it in many small steps."""
    x = rng.uniform(0, 0.4, (1, size)).round(4)
    start = np.sort(x)[:, :4]
    assume(fair_run(x, start)[1] >= LONG_RUN)
    return x, 4, np.inf, False, start


def short_runs(rng, size):
    x, k = points(rng, rng.integers(2, 4), size + 6), int(rng.integers(2, 5))
    _, iterations = fair_run(x, seeded_start(x, k))
    assume(iterations >= 4)
    # The last iteration moves nothing, so each of these limits stops the centroids on their way.
    for max_iter in sorted({1, 2, iterations - 2}):
        yield x, k, max_iter, reference.k_means(x, k, max_iter)[1]


@check("k_means", short_runs)
def iteration_limit(student, x, k, max_iter, expected):
    """When max_iter cuts the run short, the centroids have moved exactly max_iter times."""
    _, centroids, _ = expect_form(student.k_means(x, k, max_iter), (..., array(len(x), k), ...))
    expect_equal(centroids, expected)


def clustering(result, x, k):
    """The result as arrays, once it is clear that each cluster with points has its centroid at their mean."""
    d, n = x.shape
    labels, centroids, sq_dists = expect_form(result, (array(n), array(d, k), array(n)))
    expect(np.isin(labels, range(k)).all(), f"The labels must be whole numbers from 0 to {k - 1}.")
    labels = labels.astype(int)
    for j in np.unique(labels):
        expect_equal(centroids[:, j], x[:, labels == j].mean(axis=1), f"centroid {j} (its points' mean)")
    return labels, centroids, sq_dists


def remote_start(rng, size):
    d, k = rng.integers(2, 4), int(rng.integers(3, 5))
    x = points(rng, d, size + k + 3)
    start = x[:, : k - 1] + 0.25
    fair_run(x, start)
    return x, k, np.insert(start, rng.integers(k), 1000, axis=1)


@check("k_means", remote_start)
def empty_cluster(student, x, k, start):
    """One initial mean attracts no point. The results stay finite, and the other clusters are right."""
    clustering(student.k_means(x, k, 100, False, start), x, k)


def local_minima(rng, size):
    spread = 500 if size % 2 else 5  # as of the features of images, and as of toy data
    x, k = rng.normal(0, spread, (2, size + 7)).round(2), 3
    picks = [np.random.choice(x.shape[1], k, replace=False) for _ in range(TRIALS)]
    centroids, _ = fair_run(x, x[:, picks].swapaxes(0, 1))
    sq_dists = sq_distances(x, centroids).min(axis=1)
    sums = sq_dists.sum(axis=1)
    best = sums < sums.min() * (1 + 1e-6)
    assume(0.25 <= best.mean() <= 0.6 and not best[0] and not best[-1])
    # Ranking the runs by another power of the distances must pick a worse one.
    assume(not best[(sq_dists ** (0.5 if size % 2 else 2)).sum(axis=1).argmin()])
    return x, k, sums.min()


@check("k_means_multiple_trials", local_minima, public=(2, 3), hidden=(2, 3, 4, 6))
def best_of_many(student, x, k, lowest):
    """Of 40 runs, neither the first nor the last is the best. Any result as good as the best passes."""
    labels, centroids, sq_dists = clustering(student.k_means_multiple_trials(x, k, TRIALS, 100), x, k)
    distances = sq_distances(x, centroids)
    expect_equal(sq_dists, distances.min(axis=0))
    expect_equal(
        distances[labels, range(len(labels))], sq_dists, "the squared distance to each label's centroid"
    )
    expect(
        sq_dists.sum() <= lowest * (1 + 1e-6),
        f"Your sq_dists add up to {sq_dists.sum():.6g}, but the best run reaches {lowest:.6g}.",
    )


def one_iteration(rng, size):
    return next(short_runs(rng, size))


@check("k_means_multiple_trials", one_iteration, hidden=(3, 5, 8, 12, 20, 30, 50))
def one_short_trial(student, x, k, max_iter, expected):
    """One trial with max_iter = 1 gives the centroids of one such run of k_means."""
    result = student.k_means_multiple_trials(x, k, 1, max_iter)
    expect_equal(expect_form(result, (..., array(len(x), k), ...))[1], expected)


@matches_reference("random_sample", public=(2, 3, 4, 6, 10), hidden=(*range(2, 12), 50, 400), vectorized=True)
def any_weights(rng, size):
    """Floats and integers, with sums above and below 1, and with zeros among them."""
    yield (rng.uniform(0.5, 10, size + 1).round(1),)
    yield (rng.permutation(np.append(rng.integers(1, 10, size), [0] * (size // 2))),)
    yield (rng.integers(1, 100, size + 1) / 10 ** (3 + len(str(size))),)


@matches_reference("random_sample", public=(2, 4), hidden=(3, 8, 20))
def first_and_last_index(rng, size):
    """All the weight is at one end, or there is only one weight."""
    weights = np.append(np.zeros(size), rng.integers(1, 9))
    yield from [(weights,), (weights[::-1],), (weights[-1:],)]


@matches_reference("k_meanspp", public=(2, 4, 6, 10), hidden=(3, 5, 8, 12, 20, 50), vectorized=True)
def centres_in_order(rng, size):
    """Points in one, two and more dimensions, and any k from 1."""
    for d, k in ((2, 4), (1, 3), (rng.integers(3, 6), rng.integers(2, 7)), (rng.integers(2, 4), 1)):
        x = points(rng, d, size + k)
        assume(len(set(x[0])) > k)
        yield x, int(k)


def iterations_to_quantize(im, k):
    """Discards the image if rounding errors could change a colour."""
    pixels = im.reshape(-1, 3).T.astype(float)
    sample = pixels[:, np.random.randint(0, pixels.shape[1] - 1, 1000)]
    palette, iterations = fair_run(sample, sample[:, np.random.choice(1000, k, replace=False)])
    untied_labels(pixels, palette)
    assume(np.abs(palette - palette.round()).min() > 1e-6)
    return iterations


@matches_reference("quantize_colors", public=(2, 3), hidden=(3, 4, 6, 12, 36))
def colourful_images(rng, size):
    """Wide and tall images with colours from the whole range."""
    h, w = (size, size + 3) if size % 3 else (size + 2, size)
    im, k = rng.integers(0, 256, (h, w, 3), dtype=np.uint8), int(rng.integers(3, 5))
    assume(iterations_to_quantize(im, k) >= (LONG_RUN if size > 20 else 3))
    return im, k


@matches_reference("quantize_colors", public=(2,), hidden=(3, 20), vectorized=True)
def two_tones(rng, size):
    """Dark and bright pixels, reduced to two colours."""
    shape = (2, size + 2)
    im = (rng.choice([0, 200], (*shape, 1)) + rng.integers(0, 56, (*shape, 3))).astype(np.uint8)
    assume(iterations_to_quantize(im, 2) == 2)  # the same at every size, so that only a loop adds lines
    return im, 2
