import numpy as np
import pytest
from scipy.integrate import trapezoid
from scipy.stats import norm

from reference.rpz.bayes import bayes


def normals(*classes):
    return [dict(zip(("Mean", "Sigma", "Prior"), k, strict=True)) for k in classes]


def test_discrete_example():
    A = {"Prob": np.array([0.2, 0.3, 0.4, 0.1]), "Prior": 0.3}
    B = {"Prob": np.array([0.5, 0.4, 0.1, 0]), "Prior": 0.7}
    q = bayes.find_strategy_discrete(A, B, 1 - np.eye(2))
    assert q.tolist() == [1, 1, 0, 0]
    assert bayes.bayes_risk_discrete(A, B, 1 - np.eye(2), q) == pytest.approx(0.22)


@pytest.mark.parametrize(
    ("A", "B", "thresholds", "decision", "risk"),
    [
        (
            (124.2625, 1434.45420083, 0.61538462),
            (-2010.98, 558.42857106, 0.38461538),
            (-3535.997150, -1248.768490),
            [0, 1, 0],
            0.1351928,
        ),
        ((0, 1, 0.5), (2, 1, 0.5), (1, 1), [0, 0, 1], 0.1586553),
        ((0, 2, 2 / 3), (0, 1, 1 / 3), (0, 0), [0, 0, 0], 1 / 3),
    ],
)
def test_normal_examples(A, B, thresholds, decision, risk):
    q = bayes.find_strategy_2normal(*normals(A, B))
    assert (q["t1"], q["t2"]) == pytest.approx(thresholds)
    assert q["decision"].tolist() == decision
    assert bayes.bayes_risk_2normal(*normals(A, B), q) == pytest.approx(risk)


@pytest.mark.parametrize("A", [(1, 1, 0.3), (1, 2, 0.3), (-1, 2, 0.6), (1, 3, 0.9), (0, 1, 0.1), (0, 2, 0.4)])
def test_strategy_picks_the_larger_of_scipys_weighted_densities(A):
    B = (0, 2, 1 - A[2])
    x = np.linspace(-25, 25, 20_000)
    joint = np.array([prior * norm.pdf(x, mean, sigma) for mean, sigma, prior in (A, B)])
    q = bayes.find_strategy_2normal(*normals(A, B))
    assert (bayes.classify_2normal(x, q) == joint.argmax(axis=0)).all()
    assert bayes.bayes_risk_2normal(*normals(A, B), q) == pytest.approx(trapezoid(joint.min(axis=0), x), 1e-5)
