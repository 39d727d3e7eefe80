import numpy as np
import pytest
from scipy.stats import norm

from reference.rpz.minimax import minimax

A = {"Mean": 47.285714285714285, "Sigma": 470.3207155869323}
B = {"Mean": -553.8142857142857, "Sigma": 547.6104531209635}


def test_discrete_example_outside_its_tied_ratios():
    p1 = np.array([[0.12, 0.06, 0.14], [0.08, 0.12, 0.18], [0.04, 0.12, 0.14]])
    p2 = np.array([[0.1, 0.075, 0.175], [0.175, 0.05, 0.125], [0.1, 0.025, 0.175]])
    q, opt_i, *curves = minimax.minimax_strategy_discrete(p1, p2)
    eps1, eps2 = np.delete(curves, [3, 4], axis=1)
    assert (q.tolist(), opt_i) == ([[0, 1, 1], [1, 0, 0], [1, 0, 1]], 5)
    assert eps1 == pytest.approx([0, 0.04, 0.12, 0.46, 0.58, 0.76, 0.88, 1])
    assert eps2 == pytest.approx([1, 0.9, 0.725, 0.3, 0.2, 0.075, 0.025, 0])


def test_continuous_example():
    q, risk = minimax.minimax_strategy_cont(A, B)
    assert (q["t1"], q["t2"]) == pytest.approx((-230.444, 3705.078), abs=0.01)
    assert q["decision"].tolist() == [1, 0, 1]
    assert risk == pytest.approx(0.277424, abs=1e-5)


def test_risk_of_a_fixed_strategy_runs_between_scipys_tail_masses():
    q = {"t1": -100, "t2": -100, "decision": np.array([1, 0, 0])}
    error_A, error_B = norm.cdf(-100, *A.values()), norm.sf(-100, *B.values())
    risks = minimax.risk_fix_q_cont(A, B, np.array([0, 0.5, 1]), q)
    assert risks == pytest.approx([error_B, (error_A + error_B) / 2, error_A])


def test_test_set_is_labelled_by_position_in_the_string():
    images = np.arange(4).reshape(1, 1, 4)
    chosen, labels = minimax.create_test_set(images, np.array([0, 1, 2, 0]), "NA", np.array(list("ACN")))
    assert (chosen.ravel().tolist(), labels.tolist()) == ([0, 2, 3], [1, 0, 1])
