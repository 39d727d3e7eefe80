"""Bonus: the layers of a convolutional network. Images are (B, channels, height, width).

They work together with the layers of numpy_nn.py, and with its train().
"""

import numpy as np


def _windows(x, size, stride):
    """(B, C, H', W', size, size): the part of x that each output pixel sees."""
    return np.lib.stride_tricks.sliding_window_view(x, (size, size), axis=(2, 3))[:, :, ::stride, ::stride]


def _add_windows(windows, shape, stride):
    """The adjoint of _windows: each pixel gets the sum over all windows that it lies in."""
    total = np.zeros(shape)
    rows, columns = windows.shape[2:4]
    for u, v in np.ndindex(windows.shape[4:]):
        total[:, :, u : u + rows * stride : stride, v : v + columns * stride : stride] += windows[..., u, v]
    return total


class Conv2d:
    def __init__(self, in_channels, out_channels, kernel_size, stride=1, padding=0):
        self.kernel_size, self.stride, self.padding = kernel_size, stride, padding
        self.W = np.random.randn(out_channels, in_channels, kernel_size, kernel_size) / 100
        self.b = np.random.randn(out_channels) / 100
        self.dL_wrt_W = self.dL_wrt_b = None

    def forward(self, x):
        """x: (B, in, H, W). Returns (B, out, H', W')."""
        p = self.padding
        self.padded = np.pad(x, [(0, 0), (0, 0), (p, p), (p, p)])
        self.windows = _windows(self.padded, self.kernel_size, self.stride)
        return np.einsum("ncijuv,ocuv->noij", self.windows, self.W) + self.b[:, None, None]

    def backward(self, dL_wrt_output):
        """Store each sample's gradients in dL_wrt_W (B, out, in, K, K) and dL_wrt_b (B, out).

        dL_wrt_output: (B, out, H', W'). Returns the gradient by the input, (B, in, H, W).
        """
        self.dL_wrt_W = np.einsum("ncijuv,noij->nocuv", self.windows, dL_wrt_output)
        self.dL_wrt_b = dL_wrt_output.sum(axis=(2, 3))
        dL_wrt_windows = np.einsum("noij,ocuv->ncijuv", dL_wrt_output, self.W)
        dL_wrt_padded = _add_windows(dL_wrt_windows, self.padded.shape, self.stride)
        inside = slice(self.padding, -self.padding or None)
        return dL_wrt_padded[:, :, inside, inside]

    def params(self):
        return {"W": self.W, "b": self.b}

    def grads(self):
        return {"W": self.dL_wrt_W, "b": self.dL_wrt_b}


class MaxPool2d:
    def __init__(self, kernel_size, stride=None):
        self.kernel_size, self.stride = kernel_size, stride or kernel_size

    def forward(self, x):
        """x: (B, C, H, W). Returns (B, C, H', W')."""
        windows = _windows(x, self.kernel_size, self.stride)
        first = windows.reshape(*windows.shape[:4], -1).argmax(axis=4)  # one winner, even in a tie
        self.is_largest = np.eye(self.kernel_size**2)[first].reshape(windows.shape)
        self.shape = x.shape
        return windows.max(axis=(4, 5))

    def backward(self, dL_wrt_output):
        """dL_wrt_output: (B, C, H', W'). Returns the gradient by the input, (B, C, H, W)."""
        return _add_windows(self.is_largest * dL_wrt_output[..., None, None], self.shape, self.stride)

    def params(self):
        return {}

    def grads(self):
        return {}


class SoftmaxCrossEntropy:
    def forward(self, x, y):
        """x: (B, classes) scores. y: (B,) integer labels. Returns (B,): each sample's loss."""
        shifted = x - x.max(axis=1, keepdims=True)
        log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        self.p, self.y = np.exp(log_p), y
        return -log_p[np.arange(len(y)), y]

    def backward(self):
        """Returns (B, classes): the gradient of each sample's loss by its scores."""
        return self.p - np.eye(self.p.shape[1])[self.y]
