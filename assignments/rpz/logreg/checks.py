import numpy as np

from grader.judge.authoring import assume, matches_reference, reference

MAX_SCORE = 300  # the textbook formulas must not overflow
DESCENT = {
    "public": (4, 6, 8),
    "hidden": (5, 9, 12, 16, 24, 32, 50),
    "rtol": 1e-6,
    "atol": 1e-8,
    "quick": True,  # with a wrong loss or gradient, a descent may never end
}


def labelled(rng, d, n, scale=1):
    """Classes of unequal size that overlap."""
    y = np.where(rng.random(n) < rng.uniform(0.3, 0.7), 1, -1)
    features = rng.normal(rng.uniform(-0.5, 0.5, (d - 1, 1)) * y + rng.uniform(-0.5, 0.5), 1)
    return np.vstack([np.ones(n), (scale * features).round(2)]), y


def weights(rng, d):
    return (rng.choice([-1, 1], d) * rng.uniform(0.1, 2, d)).round(2)


def models(rng, size):
    """One feature and several, a square X, and more features than samples."""
    d = rng.integers(3, 7)
    for rows, columns in ((2, size + 1), (d, size + 1), (d, d), (d, d - 1)):
        yield *labelled(rng, rows, columns), weights(rng, rows)


def scored_models(rng, size):
    yield from models(rng, size)
    X, y = labelled(rng, 3, size + 1)
    yield X, y, np.zeros(3)
    w = (20 * weights(rng, 3)).round()
    assume(np.abs(w @ X).max() < MAX_SCORE)
    yield X, y, w


@matches_reference("logistic_loss", vectorized=True)
def losses(rng, size):
    """Any number of features and samples, with zero, ordinary and large weights."""
    yield from scored_models(rng, size)


@matches_reference("logistic_loss_gradient", vectorized=True)
def gradients(rng, size):
    """Any number of features and samples, with zero, ordinary and large weights."""
    yield from scored_models(rng, size)


def problem(rng, size, scale=1):
    """Small problems stop early, so that their trajectories can be read."""
    d = rng.integers(2, min(size // 2, 5) + 1)
    return *labelled(rng, d, size + 2, scale), rng.choice(
        [0.1, 0.05] if size < 9 else [0.1, 0.02, 0.005, 0.001]
    ).item()


def fair_trials(X, y, w, epsilon):
    """Whether each trial of the descent is accepted, and the length of its move.

    Discards the input if rounding could change the path. The reference cannot tell: it keeps no rejected
    trials, and never ends where the loss stalls.
    """
    signed, step, trials = y * X, 1.0, []
    loss = np.logaddexp(0, -w @ signed).mean()
    while True:
        move = step * signed @ (1 / (1 + np.exp(w @ signed))) / len(y)
        margins, length = (w + move) @ signed, np.linalg.norm(move)
        gain = loss - np.logaddexp(0, -margins).mean()
        assume(len(trials) < 100 and np.abs(margins).max() < MAX_SCORE)
        assume(abs(gain) > 1e-9 and abs(length / epsilon - 1) > 2e-3)
        trials.append((gain > 0, length))
        if gain < 0:
            step /= 2
        elif length > epsilon:
            w, loss, step = w + move, loss - gain, 2 * step
        else:
            assume(margins.min() < 0)
            return trials


@matches_reference("logistic_loss_gradient_descent", **DESCENT)
def random_starts(rng, size):
    """The whole trajectory, from random weights."""
    X, y, epsilon = problem(rng, size)
    w = weights(rng, len(X))
    assume(not all(accepted for accepted, _ in fair_trials(X, y, w, epsilon)))
    return X, y, w, epsilon


@matches_reference("logistic_loss_gradient_descent", **DESCENT)
def starts_at_and_near_zero(rng, size):
    """The start is zero, or shorter than epsilon. The descent still makes at least one move."""
    X, y, epsilon = problem(rng, size)
    for w in (np.zeros(len(X)), (weights(rng, len(X)) * epsilon / 5).round(6)):
        assume(len(fair_trials(X, y, w, epsilon)) > 1)
        yield X, y, w, epsilon


@matches_reference("logistic_loss_gradient_descent", **DESCENT)
def first_trial_rejected(rng, size):
    """From zero, with large features, so that the step of 1 overshoots."""
    X, y, epsilon = problem(rng, size, scale=4)
    w = np.zeros(len(X))
    trials = fair_trials(X, y, w, epsilon)
    assume(not trials[0][0] and sum(accepted for accepted, _ in trials) > 1)
    return X, y, w, epsilon


@matches_reference("logistic_loss_gradient_descent", **DESCENT | {"public": (4,), "hidden": (5, 9)})
def distant_starts(rng, size):
    """From far away, where the loss falls steadily and the step grows into the hundreds."""
    X, y = labelled(rng, 2, size + 2)
    w = weights(rng, 2)
    w = (w * 0.8 * MAX_SCORE / np.abs(w @ X).max()).round()
    assume([accepted for accepted, _ in fair_trials(X, y, w, 0.1)[:9]] == [True] * 9)
    return X, y, w, 0.1


@matches_reference("logistic_loss_gradient_descent", **DESCENT)
def short_moves(rng, size):
    """A short trial ends the descent if it is accepted, even the first one. A rejected one never does."""
    for scale, accepted in ((1, True), (4, False)):
        X, y, _ = problem(rng, size, scale)
        zero = np.zeros(len(X))
        fair_trials(X, y, zero, 0.01)
        # Near the optimum the first trial is short, and only large features make it overshoot.
        w = reference.logistic_loss_gradient_descent(X, y, zero, 0.01)[0].round(2)
        first_accepted, length = fair_trials(X, y, w, 0.1)[0]
        assume(first_accepted == accepted and length < 0.1)
        yield X, y, w, 0.1


@matches_reference("classify_images", vectorized=True)
def labels(rng, size):
    """Any number of features and samples; scores close to 0; all samples on one side."""
    for X, _, w in models(rng, size):
        assume(np.abs(w @ X).min() > 2e-3)
        yield X, w
    X, _ = labelled(rng, 2, size + 1)
    w = weights(rng, 2)
    assume(np.abs(w @ X).min() > 2e-3)
    yield X, (w / 1000).round(5)
    yield X, np.array([rng.choice([-20.0, 20.0]), w[1]])


@matches_reference("get_threshold", public=(1, 2), hidden=(1, 2, 3))
def thresholds(rng, size):
    """Weights of either sign, a zero bias, and a very small slope."""
    for factors in ([1, 1], [-size, 1], [0, 1], [1, 0.001]):
        yield ((weights(rng, 2) * factors).round(5),)
