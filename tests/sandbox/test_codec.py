import collections
import contextlib

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from sandbox import codec
from sandbox.codec import Handle, Malformed, TooLarge, decode, encode

DTYPES = st.sampled_from(["?", "i1", "u1", "i4", "i8", "u8", "f2", "f4", "f8", "c16", "U3", "S2"]).map(
    np.dtype
)
KEYS = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.text(max_size=5)
LEAVES = (
    KEYS
    | st.integers(-(2**200), 2**200)
    | st.floats()
    | st.complex_numbers()
    | st.binary(max_size=5)
    | arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
    | st.sampled_from([np.float32(1.5), np.uint8(200), np.True_, Handle(3, "Layer", False)])
)


def objects(items):
    return np.fromiter(items, object)


VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        (lists := st.lists(inner, max_size=3))
        | lists.map(tuple)
        | lists.map(objects)
        | st.dictionaries(KEYS, inner, max_size=3)
    ),
    max_leaves=8,
)


def spelled(value):
    """Exact down to types, shapes and NaN."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, [spelled(item) for item in value.ravel().tolist()]
    if isinstance(value, dict):
        return "dict", spelled(list(value.items()))
    return (
        (type(value), [*map(spelled, value)])
        if isinstance(value, list | tuple)
        else (type(value), repr(value))
    )


def frame(structure, memory=b""):
    packed = msgspec.msgpack.encode(structure)
    return codec.HEADER.pack(len(packed), len(memory)) + packed + memory


@given(VALUES)
def test_plain_data_comes_back_exactly(value):
    assert spelled(decode(encode(value))) == spelled(value)


@settings(max_examples=400)
@given(VALUES, st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_frame_is_refused_or_is_plain_data(value, damage):
    data = bytearray(encode(value))
    for position, byte in damage:
        data[position % len(data)] = byte
    with contextlib.suppress(Malformed, TooLarge):
        decoded = decode(data)
        assert spelled(decode(encode(decoded))) == spelled(decoded)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        frame({"a": 1}),
        frame(msgspec.msgpack.Ext(1, b"")),
        frame([3, "|O", [1]], bytes(8)),
        frame([3, "<f8,<f8", [1]], bytes(16)),
        frame([3, "<f8", [2]], bytes(8)),
        frame([3, "<f8", [-1]], bytes(8)),
        frame([3, "<f8", [2**62, 2**62]]),
        frame([3, "<f8", [10**9, 0]]),
        frame([3, "<U1", [1]], b"\xff" * 4),
        frame([4, [2, 2], [1]]),
        frame([2, [[0, []]], [1]]),
        frame([2, [1, 2], [1]]),
        frame([5, "pickle", b"."]),
        frame([5, "int", b"f" * 1000]),
        frame([0, [0] * (codec.MAX_ITEMS + 1)]),
        codec.HEADER.pack(300_001, 0) + b"\x92\x00\x91" * 100_000 + b"\x00",
    ],
    ids=lambda data: data[8:24].hex(),
)
def test_hostile_frames_are_refused(data):
    with pytest.raises((Malformed, TooLarge)):
        decode(data)


def test_subclasses_lose_their_behaviour():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    point = collections.namedtuple("Point", "x")(Agreeable(1))
    value = collections.OrderedDict(a=point, b=np.ma.array([1.0]), c=np.array([1], ">i4"))
    assert spelled(decode(encode(value))) == spelled({"a": (1.0,), "b": np.ones(1), "c": np.ones(1, "<i4")})


def test_what_is_not_plain_is_kept_back():
    odd = [{1, 2}, {(1, 2): 3}, 10**400, np.datetime64("2030-01-01"), print]
    assert decode(encode(odd, lambda value: Handle(0))) == [Handle(0)] * 5
    with pytest.raises(TypeError, match="a set is not plain data"):
        encode(odd)
