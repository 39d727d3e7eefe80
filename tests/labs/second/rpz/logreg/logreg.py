"""One sample at a time, with the formulas as written and the weights updated in place."""

import math

import numpy as np


def logistic_loss(X, y, w):
    total = 0
    for i in range(len(y)):
        total += np.log(1 + np.exp(-y[i] * np.dot(w, X[:, i])))
    return total / len(y)


def logistic_loss_gradient(X, y, w):
    gradient = np.zeros(len(w))
    for i in range(len(y)):
        gradient -= y[i] * X[:, i] / (1 + np.exp(y[i] * np.dot(w, X[:, i]))) / len(y)
    return gradient


def logistic_loss_gradient_descent(X, y, w, epsilon):
    path, losses, step = [w.tolist()], [logistic_loss(X, y, w)], 1
    while len(path) == 1 or math.dist(path[-1], path[-2]) > epsilon:
        move = step * logistic_loss_gradient(X, y, w)
        loss = logistic_loss(X, y, w - move)
        if loss < losses[-1]:
            w -= move
            path.append(w.tolist())
            losses.append(loss)
            step *= 2
        else:
            step /= 2
    return w, list(zip(*path, strict=True)), losses


def classify_images(X, w):
    return [1.0 if 1 / (1 + math.exp(-np.dot(w, x))) >= 0.5 else -1.0 for x in X.T]


def get_threshold(w):
    return np.roots(w[::-1])[0]
