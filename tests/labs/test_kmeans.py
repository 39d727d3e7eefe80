import numpy as np
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans

from reference.rpz.kmeans import kmeans


def test_worked_example_of_k_means():
    np.random.seed(0)
    x = np.array([[16.0, 12, 50, 96, 34, 59, 22, 75, 26, 51]])
    labels, centroids, sq_dists = kmeans.k_means(x, 3, np.inf)
    assert labels.tolist() == [1, 1, 2, 0, 2, 2, 1, 0, 1, 2]
    assert_allclose(centroids, [[85.5, 19, 48.5]])
    assert_allclose(sq_dists, [9, 49, 2.25, 110.25, 210.25, 110.25, 9, 110.25, 49, 6.25])


def test_worked_examples_of_sampling():
    np.random.seed(0)
    assert [kmeans.random_sample(np.array([10, 2, 4, 8, 3])) for _ in range(2)] == [2, 3]
    np.random.seed(0)
    assert kmeans.k_meanspp(np.arange(100.0)[None], 3).tolist() == [[54, 82, 15]]


def test_agrees_with_scikit_learn():
    x = np.random.default_rng(0).normal(size=(3, 200))
    labels, centroids, sq_dists = kmeans.k_means(x, 4, np.inf, init_means=x[:, :4])
    theirs = KMeans(4, init=x[:, :4].T, n_init=1, tol=0).fit(x.T)
    assert labels.tolist() == theirs.labels_.tolist()
    assert_allclose(centroids.T, theirs.cluster_centers_)
    assert_allclose(sq_dists.sum(), theirs.inertia_)


def test_multiple_trials_find_the_generated_groups():
    np.random.seed(0)
    _, centroids, _ = kmeans.k_means_multiple_trials(kmeans.gen_kmeanspp_data(), 4, 10, np.inf)
    assert sorted(centroids.T.round().tolist()) == [[-5, 0], [0, -5], [0, 5], [5, 0]]


def test_quantized_colours_are_truncated_means():
    np.random.seed(0)
    im = np.array([[10, 11, 11, 11], [250, 251, 251, 251]], np.uint8)[..., None].repeat(3, axis=2)
    quantized = kmeans.quantize_colors(im, 2)
    assert quantized.dtype == np.uint8
    assert quantized.tolist() == [[[10] * 3] * 4, [[250] * 3] * 4]
