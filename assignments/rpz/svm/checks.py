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

KERNELS = ("linear", "polynomial", "rbf")
MAX_STEPS = 150  # of the solver, on any problem that is drawn: a student's copy may be in plain loops
T_MAX = 1000  # ample for right code, and soon over where a wrong kernel or C leaves no optimum
SLACK = 1e-2  # of the optimality conditions, ten times the solver's


def kernel_options(rng, kernel, degree=None):
    parameters = {
        "linear": {},
        "polynomial": {"d": degree or int(rng.integers(2, 4))},
        "rbf": {"sigma": float(rng.choice([0.6, 0.8, 1.3, 1.7, 2.5]))},
    }
    return {"kernel": kernel, **parameters[kernel], "verb": False, "t_max": T_MAX}


def decision_values(X, model):
    K = reference.get_kernel(model["sv"], X, model["options"])
    return (model["alpha"] * model["y"]) @ K + model["b"]


def pairs_of_sets(rng, size, options):
    d = rng.integers(2, 6)
    yield rng.normal(size=(d, size)).round(1), rng.normal(size=(d, size + 1)).round(1), options
    yield rng.integers(-2, 3, (2, size)), rng.integers(-2, 3, (2, size)), options
    yield rng.integers(-2, 3, (1, size + 1)), rng.normal(size=(1, size)).round(1), options


@matches_reference("get_kernel", public=(2,), hidden=(1, 4, 12))
def linear_kernel(rng, size):
    """Two sets of equal or different size, as floats and as signed integers."""
    yield from pairs_of_sets(rng, size, kernel_options(rng, "linear"))


@matches_reference("get_kernel", public=(2,), hidden=(1, 6))
def polynomial_kernel(rng, size):
    """Degrees 1 to 3."""
    for degree in (2, 3, 1):
        yield from pairs_of_sets(rng, size, kernel_options(rng, "polynomial", degree))


@matches_reference("get_kernel", vectorized=True, public=(2, 3), hidden=(1, 4, 7, 12))
def rbf_kernel(rng, size):
    """Narrow and wide Gaussians."""
    yield from pairs_of_sets(rng, size, kernel_options(rng, "rbf"))


def two_classes(rng, n, noise):
    """Distinct points of unit scale, beside a boundary that misses the origin. Without noise, with a gap."""
    while True:
        d = rng.integers(2, 5)
        X, direction = rng.normal(size=(d, n)), rng.normal(size=d)
        direction /= np.linalg.norm(direction)
        y = np.where(direction @ X + rng.normal(0, noise, n) > 0, 1, -1)
        X = (0.8 * X + np.outer(direction, 0.5 + (0 if noise else 0.3) * y)).round(2)
        if min(np.sum(y > 0), np.sum(y < 0)) >= 2 and len({*map(tuple, X.T)}) == n:
            return X, y


def columns_of(sv, X):
    """The column of X that is nearest to each support vector."""
    return np.abs(sv[:, :, None] - X[:, None, :]).max(axis=0).argmin(axis=1)


def optimality(model, X, y, C):
    """For each sample: its multiplier, its margin y f(x), and how far the two are from fitting together."""
    alpha = np.zeros(len(y))
    alpha[columns_of(model["sv"], X)] = model["alpha"]
    margin = y * decision_values(X, model)
    violation = np.maximum(np.where(alpha < C - 1e-8, 1 - margin, 0), np.where(alpha > 1e-8, margin - 1, 0))
    return alpha, margin, violation


def quick_solution(X, y, C, options):
    """The reference's model, or None if the solver needs too many steps."""
    model = reference.svm(X, y, C, options | {"t_max": MAX_STEPS})
    return model if optimality(model, X, y, C)[2].max() <= SLACK / 10 else None


def problem(rng, n, C, options):
    while True:
        X, y = two_classes(rng, n, noise=0 if np.isinf(C) else 0.7)
        if quick_solution(X, y, C, options):
            return X, y, C, options


def no_sample_on_the_margin(rng, n):
    """Every multiplier is 0 or C, and the support vectors alone would put the bias in a wrong place."""
    options = kernel_options(rng, "linear")
    while True:
        (X, y), C = two_classes(rng, n, noise=0.7), float(rng.choice([0.02, 0.05]))
        if (model := quick_solution(X, y, C, options)) and np.all(model["alpha"] == C):
            K = reference.get_kernel(model["sv"], model["sv"], options)
            model["b"] = reference.compute_bias(K, model["y"], model["alpha"], C)
            if optimality(model, X, y, C)[2].max() > 3 * SLACK:
                return X, y, C, options


def overlapping_classes(rng, size):
    for kernel, values_of_C in zip(KERNELS, ([0.5, 2.5], [0.05, 0.3], [1.5, 4.0]), strict=True):
        yield problem(rng, size, float(rng.choice(values_of_C)), kernel_options(rng, kernel))
    yield no_sample_on_the_margin(rng, 7)
    yield problem(rng, size, 0.0005, kernel_options(rng, "linear"))  # tiny multipliers count too


def separable_classes(rng, size):
    for kernel in KERNELS:
        yield problem(rng, size, np.inf, kernel_options(rng, kernel, int(rng.integers(1, 4))))

    # Classes so close that the multipliers are large, and no modest C can stand in for infinity.
    X, y, C, options = problem(rng, size, np.inf, kernel_options(rng, "linear"))
    yield (X / 20).round(4), y, C, options


def one_step(rng, size):
    X, y = two_classes(rng, size, noise=0.7)
    options = kernel_options(rng, str(rng.choice(KERNELS)))
    assume(len(reference.svm(X, y, 0.5, options | {"t_max": 2})["alpha"]) > 2)
    return X, y, 0.5, options | {"t_max": 1}


def expect_optimal(result, X, y, C, options):
    form = {"sv": array(len(X), None), "y": array(None), "alpha": array(None), "b": array()}
    model = expect_form(result, form | {"options": ..., "fun": ...})
    count = model["sv"].shape[1]
    expect(count, "The model has no support vectors.")
    expect(callable(model["fun"]), 'The key "fun" should hold the function classif_svm itself.')
    expect_equal(model["options"], options)

    columns = columns_of(model["sv"], X)
    expect(np.allclose(model["sv"], X[:, columns], 1e-6, 1e-8), "A support vector is not a column of X.")
    expect(np.all(np.diff(columns) > 0), "The support vectors should keep their order in X, each once.")
    expect_equal(model["y"], y[columns])
    alpha = expect_form(model["alpha"], array(count))
    expect(alpha.min() > 0, f"A multiplier is {alpha.min():.6g}, but support vectors have positive ones.")
    expect(alpha.max() <= C + 1e-8, f"A multiplier is {alpha.max():.6g}, which is more than C.")
    balance = alpha @ y[columns]
    expect(abs(balance) < 1e-6, f"The sum of y·alpha is {balance:.6g}, but should be 0.")

    alpha, margin, violation = optimality(model | {"options": options}, X, y, C)
    i = violation.argmax()
    rule = "below C needs y·f(x) ≥ 1" if margin[i] < 1 else "above 0 needs y·f(x) ≤ 1"
    expect(
        violation[i] <= SLACK,
        f"The multipliers or the bias are not optimal: sample {i} has alpha = {alpha[i]:.6g} and "
        f"y·f(x) = {margin[i]:.6g}, but an alpha {rule}.",
    )


@check("svm", overlapping_classes, public=(6, 9), hidden=(8, 14, 24))
def soft_margin(student, X, y, C, options):
    """Overlapping classes, each kernel, and a C so small that no sample lies on the margin."""
    expect_optimal(student.svm(X, y, C, options), X, y, C, options)


@check("svm", separable_classes, public=(5,), hidden=(8, 16))
def hard_margin(student, X, y, C, options):
    """Separable classes and C = inf, with each kernel."""
    expect_optimal(student.svm(X, y, C, options), X, y, C, options)


@check("svm", one_step, public=(6,), hidden=(10, 20))
def step_limit(student, X, y, C, options):
    """With t_max = 1 the solver takes one step, which changes two multipliers."""
    count = len(expect_form(student.svm(X, y, C, options), {"alpha": array(None)})["alpha"])
    expect(count <= 2, f"The model has {count} support vectors, but one step of gsmo makes at most 2.")


def models_and_points(rng, size):
    for kernel in KERNELS:
        d, count = rng.integers(2, 5), rng.integers(2, 6)
        model = {
            "sv": rng.normal(size=(d, count)).round(1),
            "y": rng.permutation(np.resize([1, -1], count)),
            "alpha": rng.uniform(0.1, 2, count).round(2),
            "b": 0.0,
            "options": kernel_options(rng, kernel),
        }
        X = rng.normal(size=(d, 2 * size + 10)).round(1)
        model["b"] = -np.quantile(decision_values(X, model), rng.uniform(0.3, 0.7)).round(2)
        X = X[:, np.abs(decision_values(X, model)) > 1e-3][:, :size]
        assume(X.shape[1] == size)
        yield X, model


@check("classif_svm", models_and_points, public=(4, 12), hidden=(1, 3, 15, 30, 30))
def given_models(student, X, model):
    """Models with each kernel and a bias, on one point or many."""
    labels = student.classif_svm(X, model | {"fun": student.classif_svm})
    expect_equal(labels, reference.classif_svm(X, model))


def clear_samples(X, y, C, options, train):
    """Which samples get the same class from every model that is optimal on `train`, and which are errors."""
    model = len(set(y[train])) == 2 and quick_solution(X[:, train], y[train], C, options)
    # Without a sample on the margin, a whole interval of biases is optimal.
    if not model or not np.any((model["alpha"] > 0.05 * C) & (model["alpha"] < 0.95 * C)):
        return None
    f = decision_values(X, model)
    return np.abs(f) >= 0.05, f * y < 0


def folds(rng, n, C, options, partition):
    """Folds of unequal size, on which pooling the errors would give another number."""
    while True:
        X, y = two_classes(rng, n, noise=1)
        cuts = np.sort(rng.choice(np.arange(2, n - 1), rng.integers(2, 4) if partition else 1, replace=False))
        itst = np.split(rng.permutation(n), cuts)
        itrn = [rng.permutation(np.setdiff1d(np.arange(n), test)) for test in itst]
        if not partition:
            itrn = [train[: len(train) * 3 // 4] for train in itrn]
        errors = []
        for train, test in zip(itrn, itst, strict=True):
            if not (found := clear_samples(X, y, C, options, train)) or not found[0][test].all():
                break
            errors.append(found[1][test])
        else:
            if abs(np.mean([e.mean() for e in errors]) - np.concatenate(errors).mean()) > 1e-3:
                return itrn, itst, X, y, C, options


@matches_reference("svm_crossvalidation", public=(10, 14), hidden=(14, 18, 24))
def unequal_folds(rng, size):
    """Two to four folds of unequal size, with each kernel. A training set need not be all that is left."""
    values_of_C = rng.choice([0.2, 4.0]), rng.choice([0.03, 0.1]), rng.choice([2.0, 8.0])
    for kernel, C, partition in zip(KERNELS, values_of_C, rng.permutation([True, True, False]), strict=True):
        yield folds(rng, size, float(C), kernel_options(rng, kernel), partition)


def image_sets(rng, size):
    """Wide, tall and square images of even sizes. In the largest, a half's sum overflows 16 bits."""
    for h, w in [(2, 4), (4, 2)] if size < 5 else [(6, 10), (10, 10), (44, 28)]:
        images = rng.integers(0, 256, (h, w, size), dtype=np.uint8)
        yield {"images": images, "labels": rng.choice([-1, 1], size)}


@matches_reference("compute_measurements_2d", vectorized=True, public=(3, 4), hidden=(2, 6, 15))
def own_normalization(rng, size):
    """Wide, tall and square uint8 images, standardized by their own statistics."""
    for number, data in enumerate(image_sets(rng, size)):
        _, _, normalization = reference.compute_measurements_2d(data)
        assume(min(normalization["lr_std"], normalization["ud_std"]) > 1)
        yield (data, None) if number % 2 else (data,)


@matches_reference("compute_measurements_2d", public=(1, 3), hidden=(1, 4, 9))
def supplied_normalization(rng, size):
    """One image or many, standardized by the statistics that are passed in."""
    for data in image_sets(rng, size):
        values = rng.uniform([-90, 100, -90, 100], [90, 400, 90, 400]).round(1).tolist()
        yield data, dict(zip(["lr_mean", "lr_std", "ud_mean", "ud_std"], values, strict=True))
