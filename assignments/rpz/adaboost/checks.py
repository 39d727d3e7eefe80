import numpy as np

from grader.judge.authoring import (
    array,
    check,
    expect,
    expect_equal,
    expect_form,
    matches_reference,
    reference,
    sequence,
)

STUMP = {"idx": array(), "theta": array(), "parity": array()}


def replay(stumps, X, y):
    """For each stump, the weights that those before it have left, and its error under them."""
    D = np.where(y == 1, 0.5 / np.sum(y == 1), 0.5 / np.sum(y == -1))
    for stump in stumps:
        missed = np.sign(stump["parity"] * (X[int(stump["idx"])] - stump["theta"])) != y
        error = D[missed].sum()
        yield D, error
        D = D / np.where(missed, 2 * error, 2 * (1 - error))


def noisy_classes(rng, d, n, steps, minority):
    """Every round has a useful but imperfect stump, which beats calling all samples one class."""
    while True:
        y = rng.permutation(np.where(np.arange(n) < rng.integers(2, (n + 1) // 2), minority, -minority))
        X = (rng.normal(0, 2, (d, n)) + rng.normal(0, 0.8, (d, 1)) * y).round(1)
        classifier, errors, _ = reference.adaboost(X, y, steps)
        if len(errors) < steps or errors.min() < 0.01 or errors.max() > 0.49:
            continue
        rounds = replay(classifier["wc"], X, y)
        if all(error < min(D[y == 1].sum(), D[y == -1].sum()) + 1e-12 for D, error in rounds):
            return X, y, steps


def training_sets(rng, size):
    yield noisy_classes(rng, 2, size, 3, minority=1)
    yield noisy_classes(rng, rng.integers(3, 5), size, min(size // 2, 10), minority=-1)
    yield noisy_classes(rng, 1, size, 1, minority=rng.choice([-1, 1]))


def extreme_sets(rng, size):
    """One feature and one round. The more samples, the closer the two errors come to 0.5 and to 0."""
    few = rng.integers(size // 4, size // 3 + 1)
    evenly_mixed = np.diff(np.linspace(0, 2 * few, 2 * size + 1).round()) > 0
    one_astray = np.arange(size) <= few
    one_astray[rng.integers(1, few)] = False
    for in_minority in (evenly_mixed, one_astray):
        y = rng.choice([-1, 1]) * np.where(in_minority, 1, -1)
        x, order = rng.uniform(0.1, 1, len(y)).cumsum().round(2), rng.permutation(len(y))
        yield x[None, order], y[order], 1


def expect_boosting(student, X, y, steps):
    form = ({"wc": sequence(STUMP), "alpha": array(steps)}, array(steps), array(steps))
    classifier, errors, bound = expect_form(student.adaboost(X, y, steps), form)
    stumps = classifier["wc"]
    expect(len(stumps) == steps, f"There should be {steps} stumps, but there are {len(stumps)}.")
    expect(all(stump["idx"] in range(len(X)) for stump in stumps), "Each idx should be a row of X.")
    expect(all(abs(stump["parity"]) == 1 for stump in stumps), "Each parity should be 1 or -1.")

    replayed = []
    for t, (D, error) in enumerate(replay(stumps, X, y)):
        _, least = reference.find_best_weak(X, y, D)
        weights = "the weights that your earlier stumps should leave" if t else "the class-balanced weights"
        expect(
            0 < error <= least + 1e-9,
            f"Under {weights}, the stump of round {t + 1} has the error {error:.6g}, "
            f"but the best one has {least:.6g}.",
        )
        replayed.append(error)
    epsilon = np.array(replayed)
    expect_equal(errors, epsilon)
    expect_equal(classifier["alpha"], np.log((1 - epsilon) / epsilon) / 2)
    expect_equal(bound, np.cumprod(2 * np.sqrt(epsilon * (1 - epsilon))))


@check("adaboost", training_sets, public=(8, 12), hidden=(9, 15, 30, 60))
def unbalanced_classes(student, X, y, steps):
    """Noisy classes of unequal size, for 1 to 10 rounds. Of equally good stumps, any will do."""
    expect_boosting(student, X, y, steps)


# Alpha is tiny near an error of 0.5, and a guard of 1e-8 against an error of 0 must not show in it.
@check("adaboost", extreme_sets, public=(18,), hidden=(120,), atol=1e-7)
def extreme_errors(student, X, y, steps):
    """The best stump is barely better than a guess, or it misses just one sample."""
    expect_boosting(student, X, y, steps)


def classifiers_and_points(rng, size):
    """No point lies on a threshold, and no score is 0: each is an odd number of hundredths."""
    shapes = [(2, 3), (rng.integers(3, 6), rng.integers(4, 11)), (rng.integers(1, 4), 1), (3, 5)]
    for d, count in shapes:
        stumps = [
            {
                "idx": int(rng.integers(d)),
                "theta": (rng.integers(-20, 20) * 10 + 5) / 100,
                "parity": parity,
            }
            for parity in rng.permutation(np.resize(rng.permutation([1, -1]), count)).tolist()
        ]
        hundredths = 2 * rng.integers(5, 80, count) + (np.arange(count) == 0)
        yield {"wc": np.array(stumps), "alpha": hundredths / 100}, rng.uniform(-3, 3, (d, size)).round(1)


@matches_reference("adaboost_classify", vectorized=True, public=(4, 10), hidden=(1, 3, 5, 20, 40, 60))
def given_classifiers(rng, size):
    """1 to 10 stumps of either parity and unequal weight, on one point or many."""
    yield from classifiers_and_points(rng, size)


@matches_reference("compute_error", vectorized=True, public=(4, 10), hidden=(1, 3, 5, 20, 40, 60))
def growing_classifiers(rng, size):
    """1 to 10 stumps of either parity and unequal weight, on classes of unequal size."""
    for classifier, X in classifiers_and_points(rng, size):
        yield classifier, X, rng.choice(rng.permutation([1, -1]), size, p=[0.3, 0.7])
