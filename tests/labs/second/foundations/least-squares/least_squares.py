"""Plain loops, with Cramer's rule and the normal equations in place of the pseudo-inverse."""

import statistics

import numpy as np


def fit_line(points):
    xx = xy = yy = sum_x = sum_y = 0
    for x, y in points:
        xx, xy, yy, sum_x, sum_y = xx + x * x, xy + x * y, yy + y * y, sum_x + x, sum_y + y
    determinant = xx * yy - xy * xy
    return (sum_x * yy - sum_y * xy) / determinant, (sum_y * xx - sum_x * xy) / determinant


def design_matrix(x, degree):
    return [[value**power for power in range(degree + 1)] for value in x]


def fit_polynomial(x, y, degree):
    A = np.array(design_matrix(x, degree))
    return np.linalg.inv(A.T @ A) @ A.T @ y


def mean_squared_error(estimates, truth):
    return statistics.fmean(error * error for error in estimates - truth)


def bias_variance(estimates, truth):
    squared_bias = (statistics.fmean(estimates) - truth) ** 2
    return [squared_bias, mean_squared_error(estimates, truth) - squared_bias]


def shrunken_mean(x):
    estimate = 0
    for count, sample in enumerate(x, 2):
        estimate += (sample - estimate) / count
    return estimate
