import numpy as np

from grader.judge.authoring import assume, matches_reference, reference

SCALES = (1, 500)  # textbook numbers, and those of the image feature
FOLDS = 10


def samples(rng, count, scale):
    """Two bumps, in no order."""
    return (scale * rng.normal(rng.choice(rng.uniform(-2, 2, 2), count), 0.8)).round(2)


def bandwidth(rng, scale):
    """Never 1, which equals its own square."""
    return round(scale * rng.choice([rng.uniform(0.3, 0.8), rng.uniform(1.2, 2)]).item(), 2)


def density(x, x_trn, h):
    p = reference.parzen(x, x_trn, h)
    assume(p.min() > 1e-100)
    return p


def estimate(rng, x, count, scale):
    arguments = x, samples(rng, count, scale), bandwidth(rng, scale)
    density(*arguments)
    return arguments


@matches_reference("parzen", atol=1e-14, vectorized=True)
def real_points(rng, size):
    """Fewer points than samples, more, and as many; narrow and wide kernels; repeated samples."""
    for scale in SCALES:
        for n, m in ((size, size + 3), (size + 3, size), (size, size)):
            yield estimate(rng, (scale * rng.uniform(-4, 4, n)).round(2), m, scale)
    x, x_trn, h = estimate(rng, samples(rng, size, 1), size, 1)
    yield x, np.concatenate([x_trn, x_trn[:1], x[:1]]), h


@matches_reference("parzen", atol=1e-14)
def integer_points(rng, size):
    """The points x are integers. The densities are still fractions."""
    for scale in SCALES:
        yield estimate(rng, rng.integers(-3 * scale, 3 * scale + 1, size + 1), size, scale)


def cross_validation(rng, counts, scale):
    order = rng.permutation(counts.sum())
    itst = np.split(order, counts.cumsum()[:-1])
    itrn = [order[~np.isin(order, test)] for test in itst]
    x, h = samples(rng, len(order), scale), bandwidth(rng, scale)
    for train, test in zip(itrn, itst, strict=True):
        density(x[test], x[train], h)
    return itrn, itst, x, h


@matches_reference("compute_Lh", public=(2,), hidden=(2, 3, 8), vectorized=True)
def equal_folds(rng, size):
    """Ten folds with test blocks of one size."""
    for scale in SCALES:
        yield cross_validation(rng, np.full(FOLDS, size), scale)


@matches_reference("compute_Lh", public=(2, 3), hidden=(2, 3, 5, 8))
def unequal_folds(rng, size):
    """Ten folds whose test blocks differ in size."""
    for scale in SCALES:
        counts = rng.integers(1, size + 1, FOLDS)
        assume(np.ptp(counts) > 0)
        yield cross_validation(rng, counts, scale)


@matches_reference("classify_bayes_parzen", public=(3, 5, 8), hidden=(3, 6, 12, 20, 30), vectorized=True)
def two_classes(rng, size):
    """Each class has its own samples, bandwidth and prior. The priors need not match the sample counts."""
    for scale in SCALES:
        xA, xC = (samples(rng, count, scale) for count in rng.permutation([size, size // 2 + 1]))
        hA, hC = bandwidth(rng, scale), bandwidth(rng, scale)
        pA = rng.choice([0.15, 0.25, 0.35, 0.65, 0.75, 0.85]).item()
        pC = round(1 - pA, 2)
        x = (scale * rng.uniform(-4.5, 4.5, 8 * size)).round(2)
        margin = np.log(pA * density(x, xA, hA)) - np.log(pC * density(x, xC, hC))
        assume(np.abs(margin).min() > 1e-5 and margin.min() < 0 < margin.max())
        yield x, xA, xC, pA, pC, hA, hC


@matches_reference("classify_bayes_parzen", public=(2,), hidden=(3, 6))
def far_from_all_samples(rng, size):
    """Both densities are tiny, yet one is clearly the larger. Each class wins on its own side."""
    for scale in SCALES:
        xA, xC = (scale * rng.normal(rng.permutation([[-1.5], [1.5]]), 0.3, (2, size))).round(2)
        hA, hC = (scale * rng.uniform(1.2, 1.3, 2)).round(2).tolist()
        x = (scale * rng.uniform(15, 19, 2 * size) * np.tile([-1, 1], size)).round(2)
        margin = np.log(density(x, xA, hA) / density(x, xC, hC))
        assume(np.abs(margin).min() > 1)
        yield x, xA, xC, 0.4, 0.6, hA, hC
