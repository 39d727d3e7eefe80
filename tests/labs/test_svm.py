import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from reference.rpz.svm import svm as lab

SOLVER = {"verb": False, "t_max": np.inf}
LINEAR = {"kernel": "linear", **SOLVER}
QUADRATIC = {"kernel": "polynomial", "d": 2, **SOLVER}
RBF = {"kernel": "rbf", "sigma": 2, **SOLVER}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (LINEAR, [[-1, 0, 3], [3, 1.5, -4.1]]),
        (QUADRATIC, [[0, 1, 16], [16, 6.25, 9.61]]),
        (RBF, [[0.367879, 0.666144, 0.521394], [0.882497, 0.855345, 0.077984]]),
    ],
)
def test_kernels_of_the_worked_example(options, expected):
    Xi, Xj = np.array([[0, 1], [1, -1]]), np.array([[2, 1.5, -1.1], [-1, 0, 3]])
    assert_allclose(lab.get_kernel(Xi, Xj, options), expected, atol=1e-5)


def test_trains_the_worked_example():
    X = np.array([[1.0, 2, 1, -1, -1, -2], [1, 1, 2, -1, -2, -1]])
    model = lab.svm(X, np.array([-1, 1, 1, 1, -1, -1]), 0.1, LINEAR)
    assert_allclose([*model["alpha"], model["b"]], [0.1, 0.1, 0.077778, 0.1, 0.1, 0.077778, 0], atol=1e-5)
    assert model["fun"](X, model).tolist() == [1, 1, 1, -1, -1, -1]


@pytest.mark.parametrize(
    ("options", "theirs"),
    [
        (LINEAR, SVC(C=2, kernel="linear")),
        (QUADRATIC, SVC(C=2, kernel="poly", degree=2, gamma=1, coef0=1)),
        (RBF, SVC(C=2, gamma=1 / 8)),
    ],
)
def test_agrees_with_scikit_learn(options, theirs):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2, 31))
    y = np.where(X[0] + rng.normal(0, 0.6, 31) > 0.2, 1, -1)
    model = lab.svm(X, y, 2, options)
    assert_allclose(lab._decision_values(X, model), theirs.fit(X.T, y).decision_function(X.T), atol=0.02)

    np.random.seed(0)
    itrn, itst = lab.crossval(31, 4)
    accuracies = cross_val_score(theirs, X.T, y, cv=zip(itrn, itst, strict=True))
    assert lab.svm_crossvalidation(itrn, itst, X, y, 2, options) == pytest.approx(1 - accuracies.mean())


def test_the_solver_finds_a_feasible_start_and_respects_bounds():
    x, objective, _, finished = lab.gsmo(np.eye(3), np.zeros(3), [1, -2, 1], b=6, lb=-1, ub=[5, 5, 1.5])
    assert finished
    assert_allclose([*x, objective], [2.5, -1, 1.5, 4.75], atol=1e-3)


def test_measures_the_worked_example():
    images = np.dstack([[[5, 0], [3, 0]], [[10, 8], [0, 0]]]).astype(np.uint8)
    X, _, normalization = lab.compute_measurements_2d({"images": images, "labels": np.array([1, -1])})
    assert X.tolist() == [[1, -1], [-1, 1]]
    assert normalization == {"lr_mean": 5, "lr_std": 3, "ud_mean": 10, "ud_std": 8}
