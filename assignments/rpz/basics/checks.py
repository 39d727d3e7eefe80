import string

import numpy as np

from grader.judge.authoring import assume, matches_reference

IMAGES = {"public": (1, 3), "hidden": (1, 4, 15, 50)}


def matrix(rng, shape, dtype):
    """Holds a 3, and the nearest values on either side of it."""
    step = 1 if dtype is np.int64 else 0.1
    values = rng.uniform(-6, 16, shape).round(0 if step == 1 else 1)
    values.flat[rng.choice(values.size, 3, replace=False)] = 3 - step, 3, 3 + step
    return values.astype(dtype)


def columns(rng, n, dtype):
    """From five columns on, neither the median nor another norm selects the same ones."""
    while True:
        D = rng.normal(0, rng.uniform(1, 8, n), (2, n)).round(0 if dtype is np.int64 else 1)
        norms = np.hypot(*D)
        rivals = [lengths > lengths.mean() for lengths in (norms**2, np.abs(D).sum(axis=0))]
        rivals.append(norms > np.median(norms))
        telling = n < 5 or (np.array(rivals) != (norms > norms.mean())).any(axis=1).all()
        if telling and np.abs(norms - norms.mean()).min() > 1e-3:
            return (D + np.array([[4], [6]])).round(1).astype(dtype)


@matches_reference("matrix_manip", dtypes=True, vectorized=True, public=(1, 9), hidden=(1, 2, 9, 30))
def integer_matrices(rng, size):
    """Square, wide and tall matrices of int64. The arrays that you return must be of int64 too."""
    for shape in ((4, 4), (2, 3), (3, 5), (6, 4)):
        yield matrix(rng, shape, np.int64), columns(rng, size + 1, np.int64)


@matches_reference("matrix_manip", dtypes=True, public=(4,), hidden=(2, 7, 20))
def float_and_mixed_matrices(rng, size):
    """A, B or both are of float64. Each array that you return has the type of its source."""
    for type_A, type_B in ((np.float64, np.float64), (np.float64, np.int64), (np.int64, np.float64)):
        shape = rng.integers([2, 3], [size + 3, size + 4])
        yield matrix(rng, shape, type_A), columns(rng, size + 1, type_B)


def data_sets(rng, size):
    """The letter is first, last or inside the alphabet. With an odd count of images, no mean is a half."""
    shapes = [(2, 4), (3, 2), (10, 10)]
    if size > 3:
        shapes += [(13, 8), (7, 20), (16, 12)]
    for index, shape in enumerate(shapes):
        alphabet = rng.choice(list(string.ascii_uppercase), rng.integers(3, 5 + min(size, 20)), replace=False)
        label = (0, len(alphabet) - 1, 1)[index % 3]
        assume(ord(alphabet[label]) - ord("A") != label)
        others = np.delete(np.arange(len(alphabet)), label)
        labels = rng.permutation(np.r_[np.full(2 * size + 1, label), others, rng.choice(others, size)])
        images = rng.integers(0, 256, (*shape, len(labels)), dtype=np.uint8)
        # Both signs of the feature, far outside the range of eight bits.
        first, second = np.flatnonzero(labels == label)[:2]
        images[:, : shape[1] // 2, first] //= 8
        images[:, shape[1] // 2 :, second] //= 8
        yield str(alphabet[label]), alphabet, images, labels


@matches_reference("compute_letter_mean", dtypes=True, vectorized=True, **IMAGES)
def mean_images(rng, size):
    """Images of several shapes, and alphabets in any order. The result is rounded, and of type uint8."""
    yield from data_sets(rng, size)


@matches_reference("compute_lr_features", vectorized=True, **IMAGES)
def signed_features(rng, size):
    """Images of several shapes, with either half the brighter, and alphabets in any order."""
    yield from data_sets(rng, size)
