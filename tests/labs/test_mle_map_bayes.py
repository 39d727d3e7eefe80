import importlib

import numpy as np
from numpy.testing import assert_allclose
from scipy import optimize, stats

lab = importlib.import_module("reference.rpz.mle-map-bayes.mle_map_bayes")
X, PRIOR = np.array([0.5, 0.6]), (0.5, 6.3, 0.9, 2.1)


def test_the_worked_normal_estimates():
    assert_allclose(lab.ml_estim_normal(np.array([1, 4, 6, 3, 4, 7])), [4.166667, 3.805556], atol=1e-6)
    estimate = lab.map_estim_normal(np.array([2, 7, 3, 5, 1, 0]), 0, 5, 1, 2.5)
    assert_allclose(estimate, [1.636364, 5.776860], atol=1e-6)
    assert_allclose(lab.bayes_posterior_params_normal(X, *PRIOR), [0.51204819, 8.3, 1.9, 2.10439759])


def test_the_worked_categorical_estimates():
    counts, alphas = np.array([3, 0, 1]), np.full(3, 2)
    assert_allclose(lab.ml_estim_categorical(counts), [3 / 4, 0, 1 / 4])
    assert_allclose(lab.map_estim_categorical(counts, alphas), [4 / 7, 1 / 7, 2 / 7])
    assert_allclose(lab.bayes_estim_categorical(counts, alphas), stats.dirichlet.mean([5, 2, 3]))


def test_the_predictive_density_is_students_t():
    x = np.array([-15, -10, 41, 14, 145, 76, 12, 44, 33, 149, -20, 31, -85, -255, 65, 86, -74, 226, -145, 4])
    density = lab.bayes_estim_pdf_normal(np.linspace(0, 1, 10), x / 100, -0.1, 4, 0.8, 2.1)
    assert_allclose(density[[0, 4, 9]], [0.3526544, 0.3390596, 0.2563119], atol=1e-7)
    mu0, nu, alpha, beta = lab.bayes_posterior_params_normal(X, *PRIOR)
    t = stats.t(2 * alpha, mu0, np.sqrt(beta * (nu + 1) / (alpha * nu)))
    assert_allclose(lab.bayes_estim_pdf_normal(np.arange(-9, 9), X, *PRIOR), t.pdf(np.arange(-9, 9)))


def test_the_map_estimate_maximizes_the_supplied_likelihood_times_prior():
    def objective(point):
        return -lab.mle_likelihood_normal(X, *point) * lab.norm_inv_gamma_pdf(*point, *PRIOR)

    peak = optimize.fmin(objective, [0, 1], xtol=1e-7, disp=False)
    assert_allclose(lab.map_estim_normal(X, *PRIOR), peak, atol=1e-5)
    expected = stats.normal_inverse_gamma.pdf(0.3, 1.7, *PRIOR)
    assert_allclose(lab.norm_inv_gamma_pdf(0.3, 1.7, *PRIOR), expected)


def test_the_worked_classifier():
    q, labels, _, DC = lab.mle_Bayes_classif(np.array([0, 3]), np.array([-1, 1]), np.array([-2, 2]))
    assert_allclose([q["t1"], q["t2"]], [-1.359556, 1.359556], atol=1e-6)
    assert (q["decision"].tolist(), labels.tolist()) == ([1, 0, 1], [0, 1])
    assert DC == {"Mean": 0, "Sigma": 2, "Prior": 0.5}


def test_a_large_wide_class_can_win_everywhere():
    wide, narrow = np.linspace(-4, 4, 30), np.array([-1, 1])
    for label, classes in enumerate([(wide, narrow), (narrow, wide)]):
        q, labels, _, _ = lab.mle_Bayes_classif(X, *classes)
        assert (q["t1"], q["t2"], *q["decision"], *labels) == (-np.inf, np.inf, *[label] * 5)
