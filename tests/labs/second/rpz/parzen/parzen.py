"""One call of scipy's density for each point, under the function's other name."""

import math

from scipy.stats import norm


def my_parzen(points, samples, h):
    return [sum(norm.pdf(samples, point, h)) / len(samples) for point in points]


def compute_Lh(itrn, itst, x, h):
    total = 0
    for train, test in zip(itrn, itst, strict=True):
        for density in my_parzen([x[i] for i in test], [x[i] for i in train], h):
            total += math.log(density)
    return total / 10


def classify_bayes_parzen(x_test, xA, xC, pA, pC, hA, hC):
    densities = zip(my_parzen(x_test, xA, hA), my_parzen(x_test, xC, hC), strict=True)
    return [a / c <= pC / pA for a, c in densities]
