import numpy as np

from grader.judge.authoring import assume, matches_reference, reference


@matches_reference("standardize", vectorized=True, weight=2)
def matrices(rng, size):
    """Matrices of any shape, whose columns differ in mean and spread."""
    d = rng.integers(2, 6)
    x = rng.normal(rng.uniform(-10, 10, d), rng.uniform(1, 5, d), (size + 1, d)).round(2)
    assume(x.std(axis=0).min() > 0.2)
    return (x,)


@matches_reference("pairwise_distances", vectorized=True, large=1200, weight=2)
def two_sets_of_points(rng, size):
    """Sets of different sizes, either of them the larger."""
    p, q = rng.permutation([size, size // 2 + 2])
    # On two grids, so that no points coincide: there, expanding the square leaves only rounding error.
    return rng.integers(-50, 51, (p, 2)) / 10, (rng.integers(-50, 50, (q, 2)) + 0.5) / 10


def gaussian(rng, d):
    root = rng.normal(size=(d, d)).round(1)
    return rng.normal(size=d).round(1), (root @ root.T + np.eye(d) / 2).round(2)


@matches_reference("compute_log_p", vectorized=True, weight=2)
def full_covariances(rng, size):
    """Correlated features, in one, two and more dimensions."""
    for d in (2, 1, rng.integers(3, 7)):
        yield rng.normal(0, 1.5, (size + 1, d)).round(2), *gaussian(rng, d)


def two_models(rng, X):
    means, sigmas = zip(gaussian(rng, X.shape[1]), gaussian(rng, X.shape[1]), strict=True)
    margin = np.subtract(*map(reference.compute_log_p, [X, X], means, sigmas, strict=True))
    assume(np.abs(margin).min() > 1e-3 and margin.min() < 0 < margin.max())
    return X, list(means), list(sigmas)


@matches_reference("assign_to_models", vectorized=True)
def overlapping_models(rng, size):
    """Two Gaussians with different means and covariances."""
    d = rng.integers(2, 5)
    return two_models(rng, rng.normal(0, 2, (size + 3, d)).round(2))


@matches_reference("assign_to_models", vectorized=True)
def points_far_from_both(rng, size):
    """Points where both densities underflow to 0."""
    shape = (size + 3, rng.integers(2, 5))
    return two_models(rng, rng.choice([-1, 1], shape) * rng.uniform(200, 400, shape).round())
