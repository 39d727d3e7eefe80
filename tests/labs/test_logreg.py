import numpy as np
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from reference.rpz.logreg import logreg


def test_the_worked_examples():
    X, y, w = np.array([[1.0, 1, 1], [1, 2, 3]]), np.array([1, -1, -1]), np.array([1.5, -0.5])
    assert_allclose(logreg.logistic_loss(X, y, w), 0.66016195, atol=1e-8)
    assert_allclose(logreg.logistic_loss_gradient(X, y, w), [0.28450597, 0.82532575], atol=1e-8)
    assert_allclose(logreg.get_threshold([1.5, -0.7]), 2.14285714, atol=1e-8)
    X = np.array([np.ones(6), [0.5, 1, 1.5, 2, 2.5, 3.5]])
    assert logreg.classify_images(X, w).tolist() == [1, 1, 1, 1, 1, -1]


def test_the_worked_descent():
    X, y = np.array([[1.0, 1, 1, 1], [1, 2, 3, 4]]), np.array([1, -1, 1, -1])
    w, wt, Et = logreg.logistic_loss_gradient_descent(X, y, np.zeros(2), 0.1)
    assert (wt.shape, Et.shape) == ((2, 18), (18,))
    assert_allclose(wt[:, 1], [0, -0.25])
    assert_allclose([*w, Et[0], Et[-1]], [0.9329433, -0.4843188, 0.6931472, 0.6169810], atol=1e-7)


def test_the_descent_finds_the_weights_that_scikit_learn_does():
    rng = np.random.default_rng(0)
    y = rng.choice([-1, 1], 80)
    X = np.vstack([np.ones(80), rng.normal(0.5 * y, 1, (2, 80))])
    fitted = LogisticRegression(alpha=0, fit_intercept=False, tol=1e-9).fit(X.T, y)
    w, _, _ = logreg.logistic_loss_gradient_descent(X, y, np.zeros(3), 1e-6)
    assert_allclose(w, fitted.coef_[0], atol=1e-4)
