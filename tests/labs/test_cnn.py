import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.signal import correlate
from scipy.special import log_softmax, softmax

from reference.rpz.cnn import numpy_cnn, numpy_nn

X = np.array([[-2, -1.2, -0.4], [0.4, 1.2, 2]])


def test_worked_example_of_linear():
    layer = numpy_nn.Linear(3, 2)
    layer.W, layer.b = np.array([[1, 0.6], [0.2, -0.2], [-0.6, -1]]), np.array([[-0.5, 0.5]])
    assert_allclose(layer.forward(X), [[-2.5, -0.06], [-1.06, -1.5]])
    gradient = layer.backward(np.array([[1, 4 / 3], [5 / 3, 2]]))
    assert_allclose(gradient, [[1.8, -0.066667, -1.933333], [2.866667, -0.066667, -3]], atol=1e-5)


def test_worked_examples_of_the_elementwise_classes():
    relu, sigmoid, loss = numpy_nn.ReLU(), numpy_nn.Sigmoid(), numpy_nn.SE()
    g = np.array([[-3, 1.2, -0.5], [-0.4, 2.2, 3]])
    assert_allclose(relu.forward(X), [[0, 0, 0], [0.4, 1.2, 2]])
    assert_allclose(relu.backward(g), [[0, 0, 0], [-0.4, 2.2, 3]])
    output, gradient = sigmoid.forward(X), sigmoid.backward(g)
    assert_allclose(output, [[0.119203, 0.231475, 0.401312], [0.598688, 0.768525, 0.880797]], atol=1e-5)
    assert_allclose(gradient, [[-0.314981, 0.213473, -0.12013], [-0.096104, 0.391368, 0.314981]], atol=1e-5)
    assert_allclose(loss.forward(np.array([1, -2]), np.array([0.5, 1])), [0.25, 9])
    assert_allclose(loss.backward(), [1, -6])


def test_convolution_agrees_with_scipy():
    layer, x = numpy_cnn.Conv2d(2, 3, 3, 2, 1), np.random.default_rng(0).normal(size=(1, 2, 6, 7))
    padded = np.pad(x[0], [(0, 0), (1, 1), (1, 1)])
    expected = [correlate(padded, W, "valid")[0, ::2, ::2] + b for W, b in zip(layer.W, layer.b, strict=True)]
    assert_allclose(layer.forward(x)[0], expected, atol=1e-12)


def test_cross_entropy_agrees_with_scipy_on_huge_scores():
    loss, x, y = numpy_cnn.SoftmaxCrossEntropy(), X + np.array([[2000], [-2000]]), np.array([2, 0])
    assert_allclose(loss.forward(x, y), -log_softmax(x, axis=1)[[0, 1], y])
    assert_allclose(loss.backward(), softmax(x, axis=1) - np.eye(3)[y])


@pytest.mark.parametrize(
    ("make", "settings", "shape"),
    [
        (numpy_nn.Linear, (3, 2), (4, 3)),
        (numpy_cnn.Conv2d, (2, 3, 3, 2, 1), (2, 2, 5, 6)),
        (numpy_cnn.Conv2d, (1, 2, 2), (2, 1, 3, 4)),
        (numpy_cnn.MaxPool2d, (3, 2), (2, 2, 5, 6)),
    ],
)
def test_gradients_agree_with_finite_differences(make, settings, shape):
    rng, layer = np.random.default_rng(0), make(*settings)
    x = rng.normal(size=shape)
    g = rng.normal(size=layer.forward(x).shape)
    gradients = [(x, layer.backward(g))]
    gradients += [(value, layer.grads()[name].sum(axis=0)) for name, value in layer.params().items()]
    for variable, gradient in gradients:

        def loss(values, variable=variable):
            variable.flat = values
            return np.sum(layer.forward(x) * g)

        assert_allclose(gradient.ravel(), approx_fprime(variable.flatten(), loss), atol=1e-5)
