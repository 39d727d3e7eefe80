import numpy as np
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KernelDensity

from reference.rpz.parzen import parzen


def test_the_worked_examples():
    density = parzen.parzen(np.array([1, 2, 3]), np.array([-1, 0, 2, 1.5, 0]), 1.0)
    assert_allclose(density, [0.22639369, 0.17268428, 0.07609717], atol=1e-8)
    assert_allclose(parzen.compute_Lh(*parzen.crossval(10, 10), np.arange(10.0), 2), -2.665282, atol=1e-6)
    labels = parzen.classify_bayes_parzen(np.array([0, 1.5, 2]), np.zeros(1), np.full(1, 2), 0.8, 0.2, 1, 1)
    assert labels.tolist() == [0, 0, 1]


def test_the_cross_validated_likelihood_agrees_with_scikit_learn():
    x = np.random.default_rng(0).normal(0, 900, 47)
    itrn, itst = parzen.crossval(47, 10)
    scores = cross_val_score(KernelDensity(bandwidth=400), x[:, None], cv=zip(itrn, itst, strict=True))
    assert_allclose(parzen.compute_Lh(itrn, itst, x, 400), scores.mean())


def test_crossval_tests_each_sample_once_and_trains_on_the_rest():
    itrn, itst = parzen.crossval(11, 3)
    assert [len(test) for test in itst] == [4, 4, 3]
    assert sorted(np.concatenate(itst)) == list(range(11))
    assert all(sorted([*train, *test]) == list(range(11)) for train, test in zip(itrn, itst, strict=True))
