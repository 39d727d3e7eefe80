import numpy as np
import pytest

from reference.rpz.perceptron import perceptron as lab

trainers = pytest.mark.parametrize("train", [lab.perceptron, lab.kozinec])


@trainers
def test_separates_the_worked_example(train):
    X = np.array([[1, 1, 2, 2], [1, 3, 5, 6]])
    w, b = train(X, np.array([0, 0, 1, 1]), 100)
    assert np.sign(w @ X + b).tolist() == [1, 1, -1, -1]


@trainers
def test_inseparable_classes_give_nan(train):
    assert np.isnan(train(np.array([[3, 1, 2, 2], [2, 3, 5, 6]]), np.array([0, 0, 1, 0]), 100)).all()


@pytest.mark.parametrize("a", [7, 8, 9, 22, 23, 24])
@pytest.mark.parametrize("order", [1, -1])
def test_two_close_points_take_as_many_updates_as_the_check_assumes(a, order):
    X, y = np.array([[a, a + 1][::order]]), np.array([0, 1])
    assert np.isnan(lab.perceptron(X, y, (2 * a + 1) ** 2 + 3)[1])
    assert np.isfinite(lab.perceptron(X, y, (2 * a + 1) ** 2 + 4)[1])


def test_lifts_the_worked_example():
    lifted = lab.lift_dimension(np.array([[1, 0, 2], [3, 5, 1]]))
    assert lifted.tolist() == [[1, 0, 2], [3, 5, 1], [1, 0, 4], [3, 0, 2], [9, 25, 1]]


def test_the_inside_of_the_unit_circle_is_class_0():
    circle = {"w": np.array([0, 0, -1, 0, -1]), "b": 1}
    assert lab.classif_quadrat_perc(np.array([[0, 2, 0.5], [0, 0, -1.5]]), circle).tolist() == [0, 1, 1]
