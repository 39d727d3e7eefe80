import numpy as np

from grader.judge.authoring import array, assume, check, expect, expect_form, matches_reference, reference

MAX_LIMIT = 4000  # even a solution that makes this many passes in plain loops has time to spare
TRAINING = {"public": (3, 8), "hidden": (2, 5, 10, 20, 30)}


def generous_limit(X, y, v):
    """Ten times Novikoff's bound for the separating v, whether an iteration is an update or a pass."""
    Z = np.vstack([X, np.ones(len(y))]) * (1 - 2 * y)
    margin = (v @ Z).min() / np.linalg.norm(v)
    return int(np.ceil(10 * np.sum(Z**2, axis=0).max() / margin**2)) + 10


def separable(rng, d, n, steps, reach=4):
    """Both classes beside a boundary that misses the origin, at multiples of 1 / steps.

    Where steps is a power of two the perceptron's arithmetic is exact, so rounding cannot decide
    whether a score is zero.
    """
    while True:
        w, b = rng.normal(size=d), rng.choice([-1, 1]) * rng.uniform(0.25, 0.5) * reach
        w /= np.linalg.norm(w)
        X = rng.integers(1 - reach * steps, reach * steps, (d, 10 * n + 20)) / steps
        X = X[:, np.abs(w @ X + b) > reach / 9][:, :n]
        y = (w @ X + b < 0).astype(int)
        if 0 < y.sum() < len(y) and (limit := generous_limit(X, y, np.append(w, b))) <= MAX_LIMIT:
            return X, y, limit


def real_points(rng, size):
    for d in (2, 1, 3, 5):
        yield separable(rng, d, size, steps=8)
    yield separable(rng, 2, size, steps=8, reach=1)  # weights kept as integers would never move


def integer_points(rng, size):
    for d in (2, 4):
        X, y, limit = separable(rng, d, size, steps=1)
        yield X.astype(int), y, limit

    # The two z are orthogonal: whichever is added first leaves the other exactly on the boundary.
    p, q = rng.choice([-2, -1, 1, 2], 2)
    X, y = np.array([[1, -1 - p * q], [p, q]]), rng.permutation(2)
    Z = np.vstack([X, [1, 1]]) * (1 - 2 * y)
    yield X, y, generous_limit(X, y, np.sum(Z / np.sum(Z**2, axis=0), axis=1))


def two_close_points(rng, size):
    """Neighbours a and a + 1 take (2a + 1)² + 4 updates in any order, so over 100 or 1000 passes."""
    a = size + int(rng.integers(3))
    X = rng.choice([-1.0, 1.0]) * rng.permutation([a, a + 1])[None]
    return X, rng.permutation(2), 10 * ((2 * a + 1) ** 2 + 4)


def points_in_general_position(rng, size):
    """Kozinec's steps are never exact, so no score may come near zero by design."""
    for d in (2, 3, 5):
        yield separable(rng, d, size, steps=1000)


def one_point_between_two(rng, size):
    for d, outer in ((2, 0), (rng.integers(3, 6), 1)):
        X, y, _ = separable(rng, d, max(size - 3, 2), steps=8)
        middle, offset = X[:, np.argmax(y == outer)], rng.choice([-1, -0.5, 0.25, 0.75], d)
        X, y = np.column_stack([X, middle - offset, middle + offset]), np.append(y, [1 - outer] * 2)
        order = rng.permutation(len(y))
        yield X[:, order], y[order], int(rng.integers(30, 100))


def expect_separation(result, X, y):
    w, b = expect_form(result, (..., array(finite=False)))
    expect(not np.isnan(b), "The result is NaN, but these classes can be separated well within the limit.")
    scores = expect_form(w, array(len(X))) @ X + b
    i = np.argmin(scores * (1 - 2 * y))
    expect(
        scores[i] > 0 if y[i] == 0 else scores[i] < 0,
        f"Sample {i} is of class {y[i]}, so its score w·x + b should be "
        f"{'negative' if y[i] else 'positive'}, but it is {scores[i]:.6g}.",
    )


def expect_nan(result, X):
    w, b = expect_form(result, (..., array(finite=False)))
    w = expect_form(w, array(len(X), finite=False) if np.iterable(w) else array(finite=False))
    expect(np.isnan(w).all() and np.isnan(b), "No hyperplane separates these classes: w and b should be NaN.")


@check("perceptron", real_points, **TRAINING)
def separable_classes(student, X, y, limit):
    """Points in 1 to 5 dimensions, beside a boundary that misses the origin. Any separating w, b will do."""
    expect_separation(student.perceptron(X, y, limit), X, y)


@check("perceptron", integer_points, **TRAINING)
def integer_coordinates(student, X, y, limit):
    """Integer arrays, where a sample may land exactly on the boundary. It must not stay there."""
    expect_separation(student.perceptron(X, y, limit), X, y)


@check("perceptron", two_close_points, public=(7,), hidden=(22,))
def narrow_margin(student, X, y, limit):
    """Two close points far from the origin, which take up to thousands of updates to separate."""
    expect_separation(student.perceptron(X, y, limit), X, y)


@check("perceptron", one_point_between_two, public=(5,), hidden=(5, 10, 20))
def inseparable_classes(student, X, y, limit):
    """A point lies midway between two of the other class, so the result is (nan, nan)."""
    expect_nan(student.perceptron(X, y, limit), X)


@matches_reference("lift_dimension", vectorized=True, public=(1, 3), hidden=(1, 2, 5, 30))
def points_of_the_plane(rng, size):
    """One point or many, as floats and as signed integers."""
    yield (rng.uniform(-5, 5, (2, size)).round(1),)
    yield (rng.integers(-30, 31, (2, size)),)


@matches_reference("classif_quadrat_perc", vectorized=True, public=(4, 10), hidden=(1, 2, 5, 20, 50, 60))
def random_conics(rng, size):
    """Points on either side of a conic, with large weights and small ones."""
    floats, integers = rng.uniform(-3, 3, (2, 2, size)).round(1), rng.integers(-4, 5, (2, size))
    for points, scale in zip([*floats, integers], (1, 0.01, 1), strict=True):
        w = (scale * rng.normal(size=5).round(1)).round(3)
        scores = w @ reference.lift_dimension(points)
        b = (scale * rng.normal(0, 0.5) - np.median(scores)).round(4)  # a numpy scalar, as training gives
        assume(np.abs(scores + b).min() > 1e-5)
        yield points, {"w": w, "b": b}


@check("kozinec", points_in_general_position, required=False, public=(3, 8), hidden=(5, 15, 30))
def separates_the_classes(student, X, y, limit):
    """Bonus task. Any separating w, b will do."""
    expect_separation(student.kozinec(X, y, limit), X, y)


@check("kozinec", one_point_between_two, required=False, public=(5,), hidden=(8, 20))
def gives_up_at_the_limit(student, X, y, limit):
    """Bonus task. Where no hyperplane separates the classes, the result is (nan, nan)."""
    expect_nan(student.kozinec(X, y, limit), X)
