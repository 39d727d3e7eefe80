import numpy as np

from grader.judge.authoring import assume, matches_reference, reference

# The textbook form of the predictive density overflows with more samples, or with larger values.
MAX_SAMPLES = 30
KINDS = ((1, float), (5, int), (800, float), (800, int))  # scale and type; 800 is that of the image feature

NORMAL = {"public": (1, 3, 6), "hidden": (1, 2, 7, 16, MAX_SAMPLES), "vectorized": True}
CATEGORICAL = {"public": (2, 3, 6), "hidden": (2, 3, 4, 6, 11, 25)}
CLASSIFIER = {"public": (3, 5), "hidden": (4, 10, 25, 43), "rtol": 1e-6}


def samples(rng, count, scale, kind, spread=1):
    x = scale * spread * (rng.uniform(-1.5, 1.5) + rng.normal(size=count).clip(-3, 3))
    return x.round(2) if kind is float else x.round().astype(np.int64)


def prior(rng, scale):
    mu0, nu, alpha, beta = rng.uniform([-1.5, 0.3, 0.5, 0.3], [1.5, 6, 5, 4]).tolist()
    return round(scale * mu0, 2), round(nu, 1), round(alpha, 1), round(scale**2 * beta, 2)


def samples_and_priors(rng, size):
    for scale, kind in KINDS:
        yield samples(rng, size, scale, kind), *prior(rng, scale)


def counts_and_priors(rng, size):
    """Fractional and integer parameters, and the flat prior with a category that was never seen."""
    yield rng.integers(1, 40, size), rng.uniform(1, 6, size).round(1)
    yield rng.integers(1, 400, size), rng.integers(1, 20, size)
    unseen = rng.permutation([0, *rng.integers(1, 10, size - 1)])
    yield unseen, np.ones(size)
    yield unseen, rng.uniform(1.1, 3, size).round(1)


@matches_reference("ml_estim_normal", **NORMAL)
def normal_samples(rng, size):
    """From one sample upwards, floats and integers."""
    for scale, kind in KINDS:
        yield (samples(rng, size, scale, kind),)


@matches_reference("ml_estim_categorical", **CATEGORICAL)
def category_counts(rng, size):
    """Any number of categories, some of them never seen."""
    for counts, _ in list(counts_and_priors(rng, size))[:3]:
        yield (counts,)


@matches_reference("map_estim_normal", **NORMAL)
def normal_modes(rng, size):
    """From one sample upwards, floats and integers, under weak and strong priors."""
    yield from samples_and_priors(rng, size)


@matches_reference("map_estim_categorical", **CATEGORICAL)
def categorical_modes(rng, size):
    """Any number of categories, some of them never seen, under flat and uneven priors."""
    yield from counts_and_priors(rng, size)


@matches_reference("bayes_posterior_params_normal", **NORMAL)
def normal_posteriors(rng, size):
    """Odd and even numbers of samples, floats and integers."""
    yield from samples_and_priors(rng, size)


@matches_reference("bayes_posterior_params_categorical", **CATEGORICAL)
def categorical_posteriors(rng, size):
    """Any number of categories, with integer and fractional parameters."""
    yield from counts_and_priors(rng, size)


@matches_reference("bayes_estim_pdf_normal", atol=1e-14, **NORMAL)
def predictive_densities(rng, size):
    """Points near the samples and in the tails."""
    for scale, kind in KINDS:
        x_test = (scale * rng.uniform(-5, 5, size + 2)).round(2)
        yield x_test, samples(rng, min(size, MAX_SAMPLES), scale, kind), *prior(rng, scale)


@matches_reference("bayes_estim_categorical", **CATEGORICAL)
def predictive_probabilities(rng, size):
    """Any number of categories, some of them never seen."""
    yield from counts_and_priors(rng, size)


def two_classes(rng, size, scale, kind):
    """Of unequal size and spread."""
    few = rng.integers(2, min(size, MAX_SAMPLES - 4) + 1)
    counts = rng.permutation([few, few + rng.integers(1, 5)])
    spreads = rng.permutation([0.6, 1.6])
    return [samples(rng, count, scale, kind, spread) for count, spread in zip(counts, spreads, strict=True)]


def plug_in_case(rng, size, scale, classify, *training):
    """The arguments and the strategy. Test points lie all over, and close to each threshold on both sides."""
    q, _, DA, DC = classify(np.zeros(1), *training)
    narrow, wide = sorted([DA, DC], key=lambda distribution: distribution["Sigma"])
    assume(narrow["Sigma"] > 0.2 and 1.2 * narrow["Sigma"] < wide["Sigma"] < 3000)
    assume(all(abs(D["Mean"]) < 5 * D["Sigma"] for D in (DA, DC)))
    # How far the narrow class rises above the wide one at best. Near 0, rounding decides if thresholds exist.
    rise = np.log(narrow["Prior"] * wide["Sigma"] / (wide["Prior"] * narrow["Sigma"]))
    rise += (DA["Mean"] - DC["Mean"]) ** 2 / (2 * (wide["Sigma"] ** 2 - narrow["Sigma"] ** 2))
    assume(abs(rise) > 0.05)
    thresholds = np.array([t for t in (q["t1"], q["t2"]) if abs(t) < 12 * scale])
    near = thresholds[:, None] + scale * np.array([-0.02, 0.02])
    x = rng.permutation([*near.flat, *scale * rng.uniform(-6, 6, 5 * size)]).round(2)
    return (x[np.all(np.abs(x[:, None] - thresholds) > 1e-3 * scale, axis=1)], *training), q


def plug_in_cases(rng, size, classify, *, priors, thresholds):
    """Each of two classes takes its turn as A. The size also picks the scale and type of the samples."""
    scale, kind = KINDS[size % len(KINDS)]
    if thresholds:
        classes = two_classes(rng, size, scale, kind)
    else:
        classes = samples(rng, min(3 * size + 3, MAX_SAMPLES), scale, kind, 1.6), samples(rng, 3, scale, kind)
    parameters = [prior(rng, scale) if priors else () for _ in classes]
    for a, c in ((0, 1), (1, 0)):
        training = classes[a], classes[c], *parameters[a], *parameters[c]
        arguments, q = plug_in_case(rng, size, scale, classify, *training)
        assume(np.isfinite(q["t1"]) == thresholds)
        yield arguments


@matches_reference("mle_Bayes_classif", vectorized=True, **CLASSIFIER)
def ml_with_two_thresholds(rng, size):
    """Classes of unequal size, either of them the wider."""
    yield from plug_in_cases(rng, size, reference.mle_Bayes_classif, priors=False, thresholds=True)


@matches_reference("mle_Bayes_classif", **CLASSIFIER)
def ml_with_no_threshold(rng, size):
    """Many wide samples against a few narrow ones: one class wins everywhere."""
    yield from plug_in_cases(rng, size, reference.mle_Bayes_classif, priors=False, thresholds=False)


@matches_reference("map_Bayes_classif", vectorized=True, **CLASSIFIER)
def map_with_two_thresholds(rng, size):
    """Classes of unequal size, either of them the wider, each with its own prior parameters."""
    yield from plug_in_cases(rng, size, reference.map_Bayes_classif, priors=True, thresholds=True)


@matches_reference("map_Bayes_classif", **CLASSIFIER)
def map_with_no_threshold(rng, size):
    """Many wide samples against a few narrow ones: one class wins everywhere."""
    yield from plug_in_cases(rng, size, reference.map_Bayes_classif, priors=True, thresholds=False)


def clear_points(x, xA, xC, prior_A, prior_C):
    """Those of x that are no tie, with the scores of both classes there, (2, m)."""
    scores = np.array(
        [
            len(own) / (len(xA) + len(xC)) * reference.bayes_estim_pdf_normal(x, own, *parameters)
            for own, parameters in ((xA, prior_A), (xC, prior_C))
        ]
    )
    clear = np.abs(np.log(scores[0] / scores[1])) > 1e-4
    return x[clear], scores[:, clear]


@matches_reference("bayes_Bayes_classif", public=(3, 4, 5), hidden=(3, 6, 12, 25, 40), vectorized=True)
def predictive_labels(rng, size):
    """Each class has its own size and prior parameters. Points lie near a boundary, and far out."""
    for scale, kind in KINDS:
        xA, xC = two_classes(rng, size, scale, kind)
        prior_A, prior_C = prior(rng, scale), prior(rng, scale)
        grid, scores = clear_points((scale * np.linspace(-6, 6, 1201)).round(2), xA, xC, prior_A, prior_C)
        changes = np.flatnonzero(np.diff(scores[0] > scores[1]))
        # Each pair brackets a change more loosely, so that different errors give different labels.
        near = grid.take(changes[:, None] + [-15, -4, 0, 1, 5, 16], mode="clip")
        # Both scores are tiny in the tails, so a constant that is added to one of them decides.
        tails, scores = clear_points(
            (scale * np.sinh(np.linspace(-9, 9, 181))).round(2), xA, xC, prior_A, prior_C
        )
        far = tails[scores.max(axis=0) > 1e-14][[0, -1]]
        yield rng.permutation([*near.flat, *far, *rng.choice(grid, 5 * size)]), xA, xC, *prior_A, *prior_C
