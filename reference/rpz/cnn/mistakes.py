from grader.judge.authoring import mistake

mistake(
    "Linear",
    "bias missing",
    {"self.W + self.b": "self.W"},
    "Your output lacks the bias.",
)
mistake(
    "Linear",
    "weight gradient summed",
    {"self.x[:, :, None] * dL_wrt_output[:, None, :]": "self.x.T @ dL_wrt_output"},
    "Your gradient of W is summed over the batch. Keep one (in, out) matrix for each sample.",
)
mistake(
    "Linear",
    "bias gradient summed",
    {"dL_wrt_b = dL_wrt_output[:, None, :]": "dL_wrt_b = dL_wrt_output.sum(axis=0, keepdims=True)"},
    "Your gradient of b is summed over the batch. Keep one (1, out) row for each sample.",
)
mistake(
    "Linear",
    "weight gradient transposed",
    {"self.x[:, :, None] * dL_wrt_output[:, None, :]": "self.x[:, None, :] * dL_wrt_output[:, :, None]"},
    "Each sample's gradient of W is transposed. It should have the shape of W.",
)
mistake(
    "Linear",
    "middle axis missing",
    {"dL_wrt_b = dL_wrt_output[:, None, :]": "dL_wrt_b = dL_wrt_output"},
    "b has shape (1, out), so its gradients for a batch have shape (B, 1, out).",
)
mistake(
    "Linear",
    "g ignored for the bias",
    {"dL_wrt_b = dL_wrt_output[:, None, :]": "dL_wrt_b = np.ones_like(dL_wrt_output)[:, None, :]"},
    "Ones are the derivative of the output by b. The chain rule turns that into the derivative of the loss.",
)
mistake(
    "Linear",
    "stale input",
    {"self.x = x\n": "self.x = x if self.x is None else self.x\n"},
    "backward works with what the first forward stored. Each forward must replace it.",
)

mistake(
    "ReLU",
    "g ignored",
    {"dL_wrt_output * (self.x > 0)": "1.0 * (self.x > 0)"},
    "You return the layer's own derivative. The chain rule also needs the gradient that comes in.",
)
mistake(
    "ReLU",
    "masked by the sign of g",
    {"(self.x > 0)": "(dL_wrt_output > 0)"},
    "You block the negative gradients. It is the sign of the input that decides what passes.",
)
mistake(
    "ReLU",
    "output for mask",
    {"(self.x > 0)": "np.maximum(self.x, 0)"},
    "You multiply by the layer's output. What is the slope of max(0, x) where x is positive?",
)
mistake(
    "ReLU",
    "stale input",
    {"self.x = x\n": "self.x = x if self.x is None else self.x\n"},
    "backward works with what the first forward stored. Each forward must replace it.",
)

mistake(
    "Sigmoid",
    "derivative taken from x",
    {"self.s * (1 - self.s)": "self.x * (1 - self.x)", "self.s = 1 /": "self.x = x\n        self.s = 1 /"},
    "In s(1 - s), s is the output of the sigmoid. You put in its input.",
)
mistake(
    "Sigmoid",
    "g ignored",
    {"dL_wrt_output * self.s": "self.s"},
    "You return the layer's own derivative. The chain rule also needs the gradient that comes in.",
)
mistake(
    "Sigmoid",
    "sign of the exponent",
    {"np.exp(-x)": "np.exp(x)"},
    "Your sigmoid falls. It should approach 1 for large x.",
)

mistake(
    "SE",
    "reduced loss",
    {"self.difference**2": "np.mean(self.difference**2)"},
    "You average the loss. This layer returns the squared error of each element.",
)
mistake(
    "SE",
    "factor 2 missing",
    {"2 * self.difference": "self.difference"},
    "Your gradient is half of what it should be. Differentiate the square again.",
)
mistake(
    "SE",
    "wrong sign",
    {"2 * self.difference": "-2 * self.difference"},
    "Your gradient has the opposite sign. It is taken by the prediction x, not by the target y.",
)
mistake(
    "SE",
    "gradient averaged",
    {"2 * self.difference": "2 * self.difference / len(self.difference)"},
    "You divide the gradient by the batch size. Averaging is the job of the training loop.",
)
mistake(
    "SE",
    "stale input",
    {
        "self.difference = x - y": "self.difference = x - y if self.difference is None else self.difference",
        "self.difference**2": "(x - y) ** 2",
    },
    "backward works with what the first forward stored. Each forward must replace it.",
)

mistake(
    "Conv2d",
    "kernel flipped",
    {"self.windows, self.W)": "self.windows, self.W[:, :, ::-1, ::-1])"},
    "You flip the kernel, as signal processing does. Neural networks slide it as it is.",
)
mistake(
    "Conv2d",
    "bias missing",
    {" + self.b[:, None, None]": ""},
    "Your output lacks the bias of each channel.",
)
mistake(
    "Conv2d",
    "padded with the edge",
    {"(p, p), (p, p)])": "(p, p), (p, p)], mode='edge')"},
    "You pad with copies of the border. The padding should be zeros.",
)
mistake(
    "Conv2d",
    "overlaps overwritten",
    {"] += ": "] = "},
    "A pixel that lies in several windows gets gradient from each of them. Yours keeps just one.",
)

mistake(
    "MaxPool2d",
    "mean for maximum",
    {"return windows.max(axis=(4, 5))": "return windows.mean(axis=(4, 5))"},
    "You average each window. This layer takes its largest value.",
)
mistake(
    "MaxPool2d",
    "gradient to the whole window",
    {"self.is_largest * ": "np.ones(self.is_largest.shape) * "},
    "All pixels of a window get its gradient. Only one of them had any effect on the output.",
)

mistake(
    "SoftmaxCrossEntropy",
    "overflow",
    {"x - x.max(axis=1, keepdims=True)": "x"},
    "exp overflows on large scores. Softmax stays the same when a constant is subtracted from a row.",
)
mistake(
    "SoftmaxCrossEntropy",
    "reduced loss",
    {"-log_p[np.arange(len(y)), y]": "-log_p[np.arange(len(y)), y].mean()"},
    "You average the loss. This layer returns one value for each sample.",
)
mistake(
    "SoftmaxCrossEntropy",
    "wrong sign",
    {"self.p - np.eye(self.p.shape[1])[self.y]": "np.eye(self.p.shape[1])[self.y] - self.p"},
    "Your gradient has the opposite sign. Raising the score of the true class should lower the loss.",
)
