"""The layers of a neural network. Rows are samples, and B is the size of the batch."""

import numpy as np


class Layer:
    """Has forward(x), and backward(dL_wrt_output), which refers to the latest forward."""

    def params(self):
        """The trainable arrays, by name."""
        return {}

    def grads(self):
        """For each of params(), the gradients from the latest backward, with the batch as axis 0."""
        return {}


class Loss:
    """Has forward(x, y), for predictions and targets, and backward(), which refers to the latest forward."""


class Linear(Layer):
    def __init__(self, input_dimension, output_dimension):
        self.W = np.random.randn(input_dimension, output_dimension) / 100
        self.b = np.random.randn(1, output_dimension) / 100
        self.x = self.dL_wrt_W = self.dL_wrt_b = None

    def forward(self, x):
        """x: (B, in). Returns (B, out)."""
        self.x = x
        return x @ self.W + self.b

    def backward(self, dL_wrt_output):
        """Store each sample's gradients in dL_wrt_W (B, in, out) and dL_wrt_b (B, 1, out).

        dL_wrt_output: (B, out). Returns the gradient by the input, (B, in).
        """
        self.dL_wrt_W = self.x[:, :, None] * dL_wrt_output[:, None, :]
        self.dL_wrt_b = dL_wrt_output[:, None, :]
        return dL_wrt_output @ self.W.T

    def params(self):
        return {"W": self.W, "b": self.b}

    def grads(self):
        return {"W": self.dL_wrt_W, "b": self.dL_wrt_b}


class ReLU(Layer):
    def __init__(self):
        self.x = None

    def forward(self, x):
        """x: any shape. Returns the same shape."""
        self.x = x
        return np.maximum(x, 0)

    def backward(self, dL_wrt_output):
        """dL_wrt_output: shaped like x. Returns the gradient by x."""
        return dL_wrt_output * (self.x > 0)


class Sigmoid(Layer):
    def __init__(self):
        self.s = None

    def forward(self, x):
        """x: any shape. Returns the same shape."""
        self.s = 1 / (1 + np.exp(-x))
        return self.s

    def backward(self, dL_wrt_output):
        """dL_wrt_output: shaped like x. Returns the gradient by x."""
        return dL_wrt_output * self.s * (1 - self.s)


class SE(Loss):
    def __init__(self):
        self.difference = None

    def forward(self, x, y):
        """x, y: any one shape. Returns the squared error of each element, in that shape."""
        self.difference = x - y
        return self.difference**2

    def backward(self):
        """Returns the gradient by x, shaped like x."""
        return 2 * self.difference


# Supplied helpers


def load_data(path, class_a, class_b):
    """Two digits from an npz file with x_train, y_train, x_test and y_test.

    Returns (X_trn, y_trn), (X_tst, y_tst). X: (n, 784), standardized by the mean and deviation of all
    pixels of X_trn. y: (n, 1), 0 for class_a and 1 for class_b.
    """

    def select(images, digits):
        keep = np.isin(digits.ravel(), [class_a, class_b])
        return images[keep].reshape(keep.sum(), -1), (digits[keep] == class_b).astype(int).reshape(-1, 1)

    with np.load(path) as data:
        X_trn, y_trn = select(data["x_train"], data["y_train"])
        X_tst, y_tst = select(data["x_test"], data["y_test"])
    mean, std = X_trn.mean(), X_trn.std()
    return ((X_trn - mean) / std, y_trn), ((X_tst - mean) / std, y_tst)


def predict(layers, X):
    """Pass X through a list of layers."""
    for layer in layers:
        X = layer.forward(X)
    return X


def train(layers, loss, X, y, learning_rate=0.5, epochs=100, batch_size=32):
    """Stochastic gradient descent on a list of layers. Returns the mean loss of each epoch."""
    history = []
    for _ in range(epochs):
        losses = []
        for batch in np.split(np.random.permutation(len(X)), range(batch_size, len(X), batch_size)):
            losses.append(loss.forward(predict(layers, X[batch]), y[batch]))
            gradient = loss.backward()
            for layer in reversed(layers):
                gradient = layer.backward(gradient)
                for name, parameter in layer.params().items():
                    parameter -= learning_rate * layer.grads()[name].mean(axis=0)
        history.append(np.concatenate(losses).mean())
    return history


def main():
    X = np.random.uniform(-1, 1, (1000, 2))
    y = (X[:, :1] * X[:, 1:] > 0).astype(int)
    layers = [Linear(2, 16), ReLU(), Linear(16, 1), Sigmoid()]
    train(layers, SE(), X[:500], y[:500])
    print(f"Test accuracy: {np.mean((predict(layers, X[500:]) > 0.5) == y[500:]):.1%}")


if __name__ == "__main__":
    main()
