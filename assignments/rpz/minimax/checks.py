import math

import numpy as np

from grader.judge.authoring import (
    array,
    assume,
    check,
    expect,
    expect_equal,
    expect_form,
    matches_reference,
    reference,
)

from ..normals import (
    discriminant,
    error_of,
    expect_strategy,
    pairs_of_every_kind,
    pairs_with_strategies,
    two_normals,
    with_priors,
)


def tables(rng, support):
    """Two square tables that are positive on their row of `support`, with distinct positive finite ratios."""
    cells = support.shape[1]
    total = 100 if cells < 10 else 1000 if cells < 30 else 10**7
    while True:
        weights = rng.uniform(0.1, 1, support.shape) ** 2 * support
        counts = support + rng.multinomial(
            total - support.sum(axis=1), weights / weights.sum(1, keepdims=True)
        )
        shared = counts[:, support.all(axis=0)]
        if (counts.astype(bool) == support).all() and (
            np.diff(np.sort(np.log(shared[0] / shared[1]))) > 1e-5
        ).all():
            return tuple(counts.reshape(2, math.isqrt(cells), -1) / total)


@matches_reference(
    "minimax_strategy_discrete", vectorized=True, public=(4, 9), hidden=(4, 9, 16, 25, 100, 441)
)
def distinct_ratios(rng, size):
    """Tables without zeros, where only one order and one split are right."""
    p1, p2 = tables(rng, np.ones((2, max(2, math.isqrt(size)) ** 2), dtype=bool))
    _, best, eps1, eps2 = reference.minimax_strategy_discrete(p1, p2)
    assume(np.diff(np.sort(np.maximum(eps1, eps2))[:2]) > 1e-6)
    if size > 4:  # neither the least sum of the errors nor the least gap between them gives the same split
        assume(best not in (np.argmin(eps1 + eps2), np.argmin(abs(eps1 - eps2))))
    yield p1, p2
    yield p2, p1


def sparse_tables(rng, size):
    """Cells of four kinds: 0/0, ratio 0, infinite ratio, and both positive."""
    kinds = np.array([[0, 0, 1, 1], [0, 1, 0, 1]], dtype=bool)
    for sure, shares in (
        ([0, 0, 1, 2, 3, 3, 3], [0.4, 0.1, 0.1, 0.4]),
        ([0, 1, 2, 3], [0.2, 0.5, 0.2, 0.1]),
        ([0, 1, 2], [0.4, 0.3, 0.3, 0]),
    ):
        cells = rng.permutation(np.r_[sure, rng.choice(4, (size + 2) ** 2 - len(sure), p=shares)])
        p1, p2 = tables(rng, kinds[:, cells])
        _, best, eps1, eps2 = reference.minimax_strategy_discrete(p1, p2)
        yield p1, p2, max(eps1[best], eps2[best])


@check("minimax_strategy_discrete", sparse_tables, public=(1, 2), hidden=(1, 3, 8, 19))
def tables_with_zeros(student, p1, p2, least):
    """Ratios of 0, infinity and 0/0. Equal ratios may come in any order."""
    form = (array(*p1.shape), array(), array(p1.size + 1), array(p1.size + 1))
    q, opt_i, eps1, eps2 = expect_form(student.minimax_strategy_discrete(p1, p2), form)
    expect(np.isin(q, (0, 1)).all(), "q may hold only 0 and 1.")
    expect(not q[p1 + p2 == 0].any(), "A cell where both probabilities are 0 must get the decision 0.")
    expect(q.sum() == opt_i, f"opt_i is {opt_i:g}, but q gives the decision 1 to {q.sum():g} cells.")
    expect_equal(eps1[[0, -1]], [0, 1], "the pair of eps1's first and last values")
    expect_equal(eps2[[0, -1]], [1, 0], "the pair of eps2's first and last values")
    expect(np.diff(eps1).min() > -1e-9, "eps1 must never fall from one split to the next.")
    expect(np.diff(eps2).max() < 1e-9, "eps2 must never rise from one split to the next.")
    errors = p1[q == 1].sum(), p2[q == 0].sum()
    expect_equal(eps1[int(opt_i)], errors[0], "eps1[opt_i], the error of your q on class 1,")
    expect_equal(eps2[int(opt_i)], errors[1], "eps2[opt_i], the error of your q on class 2,")
    expect_equal(max(errors), least, "the larger error of your q")
    expect_equal(np.maximum(eps1, eps2).min(), least, "the least maximum of your two curves")


def images_with(rng, lr, ul):
    """Noisy images whose continuous features are about 100 times `lr` and `ul`."""
    sign = np.repeat([1, -1], 5)
    images = 128 + sign[:, None] * lr + sign[:, None, None] * ul + rng.integers(-5, 6, (10, 10, len(lr)))
    return rng.permutation(images, axis=2).astype(np.uint8, order="C")


@matches_reference("classify_discrete", vectorized=True, public=(2, 8), hidden=(3, 30, 100, 200))
def images_of_all_kinds(rng, size):
    """Images of 10 by 10 pixels, whose two features cover the range from -10 to 10, or a part of it."""
    whole = np.c_[[-60, 60], [60, -60], rng.integers(-45, 36, (2, size))]
    for features in (whole, rng.integers(-25, 21, (2, size))):
        yield images_with(rng, *features), rng.integers(0, 2, (21, 21))


@matches_reference("risk_fix_q_cont", vectorized=True, public=(2,), hidden=(1, 12))
def any_strategy(rng, size):
    """Strategies with two thresholds, one or none. The priors come in any order, and include 0 and 1."""
    for A, B, q in pairs_with_strategies(rng):
        yield A, B, rng.permutation(np.r_[0, 1, rng.uniform(0.02, 0.98, size).round(2)]), q


@matches_reference("worst_risk_cont", public=(1,), hidden=(2, 3, 4))
def priors_between_0_and_1(rng, size):
    """Equal and unequal sigmas, with either class the one that errs more."""
    for A, B in pairs_of_every_kind(rng):
        prior = round(rng.uniform(0.08, 0.42), 2)
        for p in (prior, round(1 - prior, 2)):
            assume(abs(discriminant(*with_priors(A, B, p))) > 0.2)
            yield A, B, p


@matches_reference("worst_risk_cont", public=(1,), hidden=(2, 3))
def one_class_always_wins(rng, size):
    """Priors of exactly 0 and 1, and others whose optimal strategy has no threshold."""
    for order in (1, -1):
        A, B = two_normals(rng, size, widths=(2, 1)[::order], gap=(0.5, 0.6))
        for prior in (0.0, 1.0, 0.95 if order == 1 else 0.05):
            yield A, B, prior


def minimax_risk(A, B):
    """By bisection: as its prior grows, A's error falls and B's rises, and the optimum is where they meet."""
    low, high = 0, 1
    while high - low > 1e-8:
        prior = (low + high) / 2
        q = reference.find_strategy_2normal(*with_priors(A, B, prior))
        low, high = (prior, high) if error_of(0, A, q) > error_of(1, B, q) else (low, prior)
    return error_of(0, A, q)


def separated_classes(rng, size):
    # Where the classes overlap most, the errors are the most sensitive to a prior that is slightly off.
    close = [two_normals(rng, 300, widths=(1, rng.uniform(1.3, 3))[::k], gap=(0.55, 0.9)) for k in (1, -1)]
    for A, B in (*close, *pairs_of_every_kind(rng)):
        yield A, B, minimax_risk(A, B)


@check("minimax_strategy_cont", separated_classes, public=(1,), hidden=(2,))
def equal_and_least_errors(student, A, B, least):
    """The returned risk, and the strategy's error on each class, are within 0.0001 of the optimum."""
    q, risk = expect_form(student.minimax_strategy_cont(A, B), (..., array()))
    q = expect_strategy(q)
    expect_equal(error_of(0, A, q), least, "the error of your q on class A", rtol=0, atol=1e-4)
    expect_equal(error_of(1, B, q), least, "the error of your q on class B", rtol=0, atol=1e-4)
    expect_equal(risk, least, rtol=0, atol=1e-4)
