"""A loop over every output, and scipy for the softmax."""

import numpy as np
from scipy import special


def windows(shape, side, stride):
    return (shape[2] - side) // stride + 1, (shape[3] - side) // stride + 1


class Conv2d:
    def __init__(self, in_channels, out_channels, kernel_size, stride=1, padding=0):
        self.K, self.S, self.P = kernel_size, stride, padding
        self.W = np.zeros((out_channels, in_channels, kernel_size, kernel_size))
        self.b = np.zeros(out_channels)

    def terms(self, shape):
        """Each output, weight and pixel that meet in a product. The padding adds nothing, so is skipped."""
        for n, o, i, j in np.ndindex(shape):
            for c, u, v in np.ndindex(self.W.shape[1:]):
                row, column = self.S * i + u - self.P, self.S * j + v - self.P
                if 0 <= row < self.images.shape[2] and 0 <= column < self.images.shape[3]:
                    yield (n, o, i, j), (o, c, u, v), (n, c, row, column)

    def forward(self, x):
        self.images = x
        out = np.zeros((len(x), len(self.W), *windows(np.add(x.shape, 2 * self.P), self.K, self.S)))
        for output, weight, pixel in self.terms(out.shape):
            out[output] += self.W[weight] * x[pixel]
        return out + self.b.reshape(-1, 1, 1)

    def backward(self, g):
        by_input = np.zeros(self.images.shape)
        self.dL_wrt_W = np.zeros((len(g), *self.W.shape))
        self.dL_wrt_b = g.sum(axis=3).sum(axis=2)
        for output, weight, pixel in self.terms(g.shape):
            by_input[pixel] += g[output] * self.W[weight]
            self.dL_wrt_W[output[0]][weight] += g[output] * self.images[pixel]
        return by_input

    def grads(self):
        return {"W": self.dL_wrt_W, "b": self.dL_wrt_b}


class MaxPool2d:
    def __init__(self, kernel_size, stride=None):
        self.K, self.S = kernel_size, kernel_size if stride is None else stride

    def forward(self, x):
        self.shape, self.winners = x.shape, {}
        out = np.zeros(x.shape[:2] + windows(x.shape, self.K, self.S))
        for n, c, i, j in np.ndindex(out.shape):
            pixels = [(n, c, self.S * i + u, self.S * j + v) for u, v in np.ndindex(self.K, self.K)]
            out[n, c, i, j], self.winners[n, c, i, j] = max((x[pixel], pixel) for pixel in pixels)
        return out

    def backward(self, g):
        by_input = np.zeros(self.shape)
        for output, pixel in self.winners.items():
            by_input[pixel] += g[output]
        return by_input


class SoftmaxCrossEntropy:
    def forward(self, x, y):
        self.samples = list(zip(x, y, strict=True))
        return [special.logsumexp(scores) - scores[label] for scores, label in self.samples]

    def backward(self):
        return [special.softmax(scores) - np.eye(len(scores))[label] for scores, label in self.samples]
