"""Plain loops, no base classes, and other names for what is stored."""

import math

import numpy as np


class Linear:
    def __init__(self, input_dimension, output_dimension):
        self.W = np.zeros((input_dimension, output_dimension))
        self.b = np.zeros((1, output_dimension))

    def forward(self, x):
        self.rows = x
        out = np.zeros((len(x), self.W.shape[1]))
        for i, k in np.ndindex(out.shape):
            out[i, k] = self.b[0, k] + sum(x[i, j] * self.W[j, k] for j in range(len(self.W)))
        return out

    def backward(self, g):
        self.dL_wrt_W = [np.outer(row, gradient) for row, gradient in zip(self.rows, g, strict=True)]
        self.dL_wrt_b = [[gradient] for gradient in g]
        return [self.W @ gradient for gradient in g]

    def grads(self):
        return {"W": self.dL_wrt_W, "b": self.dL_wrt_b}


class ReLU:
    def forward(self, x):
        self.off = x < 0
        x[self.off] = 0
        return x

    def backward(self, g):
        g[self.off] = 0
        return g


class Sigmoid:
    def forward(self, x):
        self.half = x / 2
        return np.reshape([(1 + math.tanh(value)) / 2 for value in self.half.flat], x.shape)

    def backward(self, g):
        for place in np.ndindex(g.shape):
            g[place] /= 4 * math.cosh(self.half[place]) ** 2
        return g


class SE:
    def forward(self, x, y):
        self.pair = x, y
        return x * x - 2 * x * y + y * y

    def backward(self):
        x, y = self.pair
        return 2 * x - 2 * y
