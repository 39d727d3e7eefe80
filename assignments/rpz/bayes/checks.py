import numpy as np

from grader.judge.authoring import assume, check, expect, matches_reference

from ..normals import (
    SCALES,
    discriminant,
    error_of,
    expect_strategy,
    normal,
    pairs_with_strategies,
    strategies_of_every_kind,
    two_normals,
    with_priors,
)

BINS = {"public": (3, 5, 21), "hidden": (2, 4, 8, 21, 21, 50)}
ROUNDS = {"public": (1,), "hidden": (2, 3, 4, 5)}  # where an input has no size
STRICT = {"rtol": 1e-6, "exact_keys": True}


def uneven_prior(rng):
    return round(0.5 + rng.choice([-1, 1]) * rng.uniform(0.08, 0.35), 2)


def two_histograms(rng, n):
    total = 100 if n < 10 else 1000
    counts = 1 + rng.multinomial(total - n, rng.dirichlet(np.ones(n), 2))
    return with_priors({"Prob": counts[0] / total}, {"Prob": counts[1] / total}, uneven_prior(rng))


def losses(rng):
    yield np.array([[0, 1], [1, 0]])
    yield np.array([[0, 1], [1, 0]]) * rng.choice(np.arange(1, 7), (2, 1), replace=False)
    yield (rng.uniform(0.2, 2, (2, 2)) + rng.uniform(2, 5, (2, 1)) * (1 - np.eye(2))).round(1)
    yield (rng.uniform(0.2, 2, (2, 2)) + rng.uniform(2, 5, (2, 1)) * np.eye(2)).round(1)
    yield (rng.uniform(0.5, 4, (2, 2)) * (1 - 2 * np.eye(2))).round(1)


def both_labels(rng, n):
    return rng.permutation(np.r_[0, 1, rng.integers(0, 2, n - 2)])


@matches_reference("bayes_risk_discrete", vectorized=True, **BINS)
def any_loss_and_strategy(rng, size):
    """Strategies that need not be optimal, under losses that need not be symmetric or 0 on the diagonal."""
    for W in losses(rng):
        yield *two_histograms(rng, size), W, both_labels(rng, size)
    for label in (0, 1):
        yield *two_histograms(rng, size), rng.uniform(0.5, 5, (2, 2)).round(1), np.full(size, label)


def clear_case(rng, size, W):
    A, B = two_histograms(rng, size)
    margin = (W[:, 0] - W[:, 1]) @ [A["Prior"] * A["Prob"], B["Prior"] * B["Prob"]]
    assume(np.abs(margin).min() > 1e-6)
    return A, B, W


@matches_reference("find_strategy_discrete", vectorized=True, **BINS)
def any_loss(rng, size):
    """Unequal priors, and losses that need not be symmetric, positive or 0 on the diagonal."""
    for W in losses(rng):
        yield clear_case(rng, size, W)


@matches_reference("find_strategy_discrete", public=(2, 5), hidden=(2, 6, 18))
def ties_and_empty_bins(rng, size):
    """Where both decisions are equally risky, also for a value that never occurs, the decision is 0."""
    for weight in (1, 2):
        # Of 64ths, so that the tie is exact however it is computed.
        rest = [rng.multinomial(56 - tied, rng.dirichlet(np.ones(size))) for tied in (4, 4 * weight)]
        counts = np.c_[[4, 4 * weight], [0, 0], [8, 0], [0, 8], rest][:, rng.permutation(size + 4)]
        A, B = with_priors({"Prob": counts[0] / 64}, {"Prob": counts[1] / 64}, 0.5)
        yield A, B, np.array([[0, weight], [1, 0]])


@matches_reference("classify_discrete", vectorized=True, public=(4, 10), hidden=(3, 21, 50, 100, 200))
def whole_measurements(rng, size):
    """Measurements from -10 to 10, with and without both ends, stored as integers and as floats."""
    for dtype in (np.int64, np.float64):
        x = rng.permutation(np.r_[-10, 10, rng.integers(-10, 11, size)])
        q = both_labels(rng, 21)
        q[[1, -2]] = 1 - q[[0, -1]]
        yield x.astype(dtype), q
    yield rng.integers(-6, 9, size), both_labels(rng, 21)


@matches_reference("classification_error", vectorized=True, public=(3, 8))
def errors_of_both_kinds(rng, size):
    """Some, none and all of the predictions are wrong. Labels may be of type uint8."""
    for dtype in (np.int64, np.uint8):
        pairs = np.c_[[0, 1], [1, 0], [1, 1], rng.integers(0, 2, (2, size))]
        predictions, labels = rng.permutation(pairs, axis=1)
        yield predictions, labels.astype(dtype)
    yield predictions, predictions.copy()
    yield predictions, 1 - predictions


@matches_reference("find_strategy_2normal", **ROUNDS, **STRICT)
def two_thresholds(rng, size):
    """Either class is the narrower one, with sigmas from below 1 to thousands."""
    for scale in SCALES:
        for order in (1, -1):
            A, B = two_normals(rng, scale, widths=(1, rng.uniform(1.3, 4))[::order], gap=(-3, 3))
            A, B = with_priors(A, B, uneven_prior(rng))
            assume(discriminant(A, B) > 0.2)
            yield A, B
    sigmas = rng.permutation([rng.uniform(0.3, 1), rng.uniform(1.5, 3)])
    yield with_priors(normal(size, sigmas[0]), normal(size, sigmas[1]), 0.5)
    for order in (1, -1):  # a prior that is small, yet not extreme
        yield with_priors(*two_normals(rng, 1, widths=(2, 1)), 1e-5)[::order]


@matches_reference("find_strategy_2normal", **ROUNDS, **STRICT)
def one_threshold(rng, size):
    """Equal sigmas, with either class on the left."""
    for scale in SCALES:
        for gap in ((0.5, 3), (-3, -0.5)):
            yield with_priors(*two_normals(rng, scale, widths=(1, 1), gap=gap), uneven_prior(rng))


@matches_reference("find_strategy_2normal", **ROUNDS, **STRICT)
def no_threshold(rng, size):
    """One class wins everywhere: the priors are extreme, the densities are the same, or D < 0."""
    for order in (1, -1):
        for scale in (1, 1000):
            wide, narrow = two_normals(rng, scale, widths=(rng.uniform(1.4, 2), 1), gap=(-0.5, 0.5))
            yield with_priors(wide, narrow, round(rng.uniform(0.85, 0.97), 2))[::order]
        twin = normal(rng.uniform(-3, 3), rng.uniform(1, 3))
        yield with_priors(twin, twin, round(rng.uniform(0.6, 0.9), 2))[::order]
        for prior, widths in ((0, (1, 2)), (0, (2, 1)), (0, (1, 1)), (1e-12, (2, 1))):
            yield with_priors(*two_normals(rng, rng.choice(SCALES), widths=widths), prior)[::order]
    yield with_priors(normal(0, 1), normal(0, 1), 0.5)


def touching(rng, size):
    for mean, sigma in ((0, 2 ** (size - 1)), (rng.integers(-2, 3), rng.integers(1, 4))):
        ratio = 2 if mean == 0 else int(rng.integers(2, 5))
        wide = normal(mean, ratio * sigma) | {"Prior": ratio / (ratio + 1)}
        narrow = normal(mean, sigma) | {"Prior": 1 / (ratio + 1)}
        yield wide, narrow
        yield narrow, wide


@check("find_strategy_2normal", touching, **ROUNDS)
def densities_that_touch(student, A, B):
    """D is 0 up to rounding, so any strategy of the least risk will do."""
    q = expect_strategy(student.find_strategy_2normal(A, B))
    risk = A["Prior"] * error_of(0, A, q) + B["Prior"] * error_of(1, B, q)
    least = min(A["Prior"], B["Prior"])
    expect(risk <= least + 1e-6, f"Your strategy has the risk {risk:.6f}, but {least:.6f} is possible.")


@matches_reference("bayes_risk_2normal", public=(1,), hidden=(2, 3))
def any_strategy(rng, size):
    """Strategies with two thresholds, one or none, and any decisions. They need not be optimal."""
    for A, B, q in pairs_with_strategies(rng):
        yield *with_priors(A, B, uneven_prior(rng)), q


@matches_reference("classify_2normal", vectorized=True, public=(4,), hidden=(3, 20, 50))
def any_intervals(rng, size):
    """Strategies with two thresholds, one or none, and any decisions. No value lies on a threshold."""
    spread = 3 if size < 10 else 1000 if size < 30 else 1
    for q in strategies_of_every_kind(rng, 0, spread):
        t1, t2 = np.nan_to_num([q["t1"], q["t2"]], neginf=-spread, posinf=spread)
        x = np.r_[t1 - 0.1, t1 + 0.1, t2 - 0.1, t2 + 0.1, rng.uniform(-3, 3, size) * spread]
        yield rng.permutation(x.round(1) + 0.05).round(2), q
