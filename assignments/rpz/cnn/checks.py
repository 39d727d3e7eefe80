"""A draw gives the arguments of a constructor and several passes, which one object goes through in turn."""

from dataclasses import dataclass

import numpy as np

from grader.judge.authoring import check, expect_equal, reference

SIZES = {"public": (3,), "hidden": (2, 8)}  # few, because each draw is many passes
BONUS = {"public": (2,), "hidden": (5,), "required": False}


@dataclass(frozen=True)
class Pass:
    inputs: tuple  # of forward
    gradient: tuple  # the arguments of backward: none for a loss
    params: dict  # assigned before forward, as training would change them


def forward_passes(layer, passes, *, distracted=False):
    """Each output in turn. Distracted, it also makes a pass that no backward follows, as in evaluation."""
    forward = layer.forward  # looked up once, since each look is a trip to the sandbox
    for step in passes:
        for name, value in step.params.items():
            setattr(layer, name, value)
        if distracted and step is passes[-1]:
            forward(*passes[0].inputs)
        yield forward(*step.inputs)


def expect_forward(theirs, ours, passes):
    for actual, expected in zip(forward_passes(theirs, passes), forward_passes(ours, passes), strict=True):
        expect_equal(actual, expected)


def expect_backward(theirs, ours, passes):
    forwards = (forward_passes(layer, passes, distracted=True) for layer in (theirs, ours))
    for step, *_ in zip(passes, *forwards, strict=True):
        expect_equal(theirs.backward(*step.gradient), ours.backward(*step.gradient))
        if step.params:
            expect_equal(theirs.grads(), ours.grads())


def signed(rng, shape):
    """Within 3, never 0, and of both signs wherever there are two values."""
    signs = rng.permutation(np.resize(rng.permutation([-1, 1]), np.prod(shape))).reshape(shape)
    return signs * rng.uniform(0.1, 3, shape).round(1)


def linear_passes(rng, size):
    d, m = (size + 1, size) if size % 2 else (size, size + 1)
    for inputs, outputs, batches in ((d, m, (size + 2, 1)), (m, 1, (2, 3)), (size, size, (size, size))):
        yield (
            (inputs, outputs),
            [
                Pass(
                    (signed(rng, (B, inputs)),),
                    (signed(rng, (B, outputs)),),
                    {"W": signed(rng, (inputs, outputs)), "b": signed(rng, (1, outputs))},
                )
                for B in batches
            ],
        )


def shapes(size):
    return (size, 3), (size, 3), (size + 2,), (1, size), (2, 1, size), (2, size, 1, 2)


def activation_passes(rng, size):
    scales = (1, 10, 0.01, 3, 1, 5)
    return (), [
        Pass(((scale * signed(rng, shape)).round(3),), (signed(rng, shape),), {})
        for shape, scale in zip(shapes(size), scales, strict=True)
    ]


def error_passes(rng, size):
    passes = [Pass((signed(rng, shape), signed(rng, shape)), (), {}) for shape in shapes(size)]
    labelled = rng.uniform(size=(size, 1)).round(2), rng.integers(0, 2, (size, 1))
    return (), [*passes, Pass(labelled, (), {})]


def declare(name, draw, cases, **options):
    """A forward and a backward check of one class. `cases` tells students what the inputs are like."""

    def layers(student, settings):
        return getattr(student, name)(*settings), getattr(reference, name)(*settings)

    def forward(student, settings, passes):
        expect_forward(*layers(student, settings), passes)

    def backward(student, settings, passes):
        expect_backward(*layers(student, settings), passes)

    forward.__doc__ = f"The output for {cases}."
    backward.__doc__ = f"The gradients of the latest forward, for {cases}. Each object is used several times."
    check(name, draw, **options)(forward)
    check(name, draw, **options)(backward)


declare("Linear", linear_passes, "batches of one sample and more, with W and b assigned", **SIZES)
declare("ReLU", activation_passes, "arrays with one to four axes", **SIZES)
declare("Sigmoid", activation_passes, "arrays with one to four axes and values from -30 to 30", **SIZES)
declare("SE", error_passes, "arrays with one to four axes", **SIZES)


def with_zeros(rng, size):
    return (rng.permutation(np.append(signed(rng, size), 0)),)


@check("ReLU", with_zeros, public=(2,), hidden=(8,))
def forward_at_zero(student, x):
    """The output at exactly 0 is defined, though the gradient there is up to you."""
    expect_equal(student.ReLU().forward(x), reference.ReLU().forward(x))


def output_side(side, kernel, stride, padding=0):
    return (side + 2 * padding - kernel) // stride + 1


def convolution_passes(rng, size):
    for settings in ((1, 1, 2, 1, 0), (2, size - 1, 3, 2, 1), (size - 1, 2, 2, 3, 2)):
        inputs, outputs, kernel, *_ = settings
        passes = []
        for B, *sides in ((1, size + 1, size + 2), (2, size + 1, size)):
            g = signed(rng, (B, outputs, *(output_side(side, *settings[2:]) for side in sides)))
            params = {"W": signed(rng, (outputs, inputs, kernel, kernel)), "b": signed(rng, (outputs,))}
            passes.append(Pass((signed(rng, (B, inputs, *sides)),), (g,), params))
        yield settings, passes


def pooling_passes(rng, size):
    for kernel, stride in ((2, 2), (2, 1), (3, 2)):
        passes = []
        for shape in ((1, 2, size + 2, size + 3), (2, 1, size + 2, size + 1)):
            count = np.prod(shape)
            distinct = (rng.permutation(count).reshape(shape) - count * 4 // 5) / 10
            g = signed(rng, (*shape[:2], *(output_side(side, kernel, stride) for side in shape[2:])))
            passes.append(Pass((distinct,), (g,), {}))
        yield ((kernel,) if stride == kernel else (kernel, stride)), passes


def softmax_passes(rng, size):
    extreme = signed(rng, (size, 3)) + np.resize([1000, -1000], (size, 1))
    scores = (
        signed(rng, (size, size + 1)),
        signed(rng, (1, 2)),
        extreme,
        (400 * signed(rng, (size, 4))).round(),
    )
    return (), [Pass((x, rng.integers(x.shape[1], size=len(x))), (), {}) for x in scores]


declare("Conv2d", convolution_passes, "several channels, strides and paddings", **BONUS)
declare("MaxPool2d", pooling_passes, "separate and overlapping windows, which may not fit evenly", **BONUS)
declare("SoftmaxCrossEntropy", softmax_passes, "ordinary scores and ones in the thousands", **BONUS)
