import numpy as np

from grader.judge.authoring import assume, matches_reference, reference

# The weights add up to 20, so one is worth 5 %.


def well_conditioned(matrix):
    """So that the normal equations are as good as the pseudo-inverse, within the tolerance."""
    return np.linalg.cond(matrix) < 500


@matches_reference("fit_line", vectorized=True, weight=4)
def points_in_the_plane(rng, size):
    """Points scattered around a line, exactly two points, and points on a vertical line."""
    t = rng.uniform(-4, 4, (size + 1, 1))
    scattered = rng.uniform(-5, 5, 2) + t * rng.normal(size=2) + rng.normal(0, 0.4, (size + 1, 2))
    vertical = np.hstack([np.full_like(t, rng.uniform(1, 5)), t])
    for points in (scattered, rng.uniform(-5, 5, (2, 2)), vertical):
        assume(well_conditioned(points.round(1)))
        yield (points.round(1),)


@matches_reference("design_matrix", vectorized=True, weight=3)
def any_degree(rng, size):
    """Degrees from 0 up, with negative samples and a zero among them."""
    for degree in (3, 0, 1, int(rng.integers(4, 8))):
        x = np.append(rng.uniform(-3, 3, size - 1), [0, rng.uniform(-3, -1)])
        yield rng.permutation(x).round(1), degree


@matches_reference("fit_polynomial", vectorized=True, weight=4)
def noisy_curves(rng, size):
    """Degrees from 0 up, with more samples than coefficients and with just as many."""
    for degree, spare in ((2, size), (0, size), (1, size), (int(rng.integers(3, 6)), size + 3), (2, 0)):
        x = rng.uniform(-1.5, 1.5, degree + 1 + spare).round(2)
        design = reference.design_matrix(x, degree)
        assume(well_conditioned(design))
        yield x, rng.normal(design @ rng.normal(0, 2, degree + 1), 0.5).round(2), degree


def estimates_of(rng, truth, size):
    return rng.normal(truth + rng.uniform(-3, 3), rng.uniform(1, 3), size).round(1)


@matches_reference("mean_squared_error", vectorized=True, weight=2)
def estimates_and_truth(rng, size):
    """A true value for each estimate, and one for all."""
    for truth in (rng.uniform(-5, 5, size).round(1), round(rng.uniform(-5, 5), 1)):
        yield estimates_of(rng, truth, size), truth


@matches_reference("bias_variance", vectorized=True, weight=4)
def biased_estimates(rng, size):
    """Estimates that are too high or too low on average."""
    truth = round(rng.uniform(-5, 5), 1)
    estimates = estimates_of(rng, truth, size + 1)
    yield estimates, truth
    yield -estimates, -truth


@matches_reference("shrunken_mean", vectorized=True, weight=3)
def vectors_and_matrices(rng, size):
    """Many numbers, a single one, and matrices, also with one row or one column."""
    for shape in (size, 1, (size, rng.integers(2, 5)), (1, 3), (size, 1)):
        yield (rng.normal(rng.uniform(-5, 5), 2, shape).round(1),)
