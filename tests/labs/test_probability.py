import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from reference.foundations.probability import probability


def test_the_trams():
    joint = np.array([[0.05, 0.15, 0.10, 0.25, 0.05], [0.20, 0, 0.05, 0, 0.15]])
    assert_allclose(np.concatenate(probability.marginals(joint)), [0.6, 0.4, 0.25, 0.15, 0.15, 0.25, 0.2])
    assert_allclose(probability.conditionals(joint)[:, [2, 4]].sum(axis=1), [0.25, 0.5])


def test_a_patient_who_is_probably_healthy_is_still_treated():
    prior, positive = np.array([0.01, 0.99]), np.array([[0.9, 0.09]])
    posteriors = probability.bayes_rule(prior, positive)
    assert_allclose(posteriors, [[0.0917, 0.9083]], atol=5e-5)
    assert probability.map_decision(prior, positive).tolist() == [1]
    assert probability.least_risk_decision(posteriors, np.array([[0, 20], [1, 0]])).tolist() == [0]


def test_coins_agree_with_scipy():
    k = np.arange(101)
    for p in (0.0, 0.2, 1.0):
        assert_allclose(probability.bernoulli_moments(p), stats.bernoulli.stats(p))
        assert_allclose(probability.binomial_mass(k, 100, p), stats.binom.pmf(k, 100, p))


def test_the_mixture_near_and_far():
    posteriors = probability.mixture_posterior(np.array([0, 300]), np.full(2, 0.5), np.arange(2), np.ones(2))
    assert_allclose(posteriors, [[0.6225, 0.3775], [0, 1]], atol=5e-5)


def test_only_the_host_makes_switching_pay():
    assert_allclose(probability.three_doors(np.full(3, 1 / 3), 1, 3, False), [1 / 3, 2 / 3, 0])
    assert_allclose(probability.three_doors(np.full(3, 1 / 3), 1, 3, True), [1 / 2, 1 / 2, 0])
