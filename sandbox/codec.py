"""Plain data as bytes. Decoding trusts nothing, and can build nothing but the types named here.

A frame is a header, the structure in MessagePack, then the arrays' memory in order of appearance.
"""

import functools
import itertools
import math
import operator
import re
import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

MAX_DEPTH = 32
MAX_ITEMS = 100_000  # Python objects; the numbers in an array do not count
MAX_STRUCTURE_BYTES = 2**21
MAX_INT_BITS = 1000  # so that every integer converts to a float

HEADER = struct.Struct("<II")
_DTYPE = re.compile(r"[<|](b1|[iu][1248]|f(2|4|8|16)|c(8|16|32)|[US][1-9]\d{0,4})", re.ASCII)


class Malformed(ValueError):
    """The bytes are not a frame."""


class TooLarge(ValueError):
    """The value is past a limit on size or depth."""

    def __str__(self) -> str:
        return f"a value may hold {MAX_ITEMS:,} Python objects, {MAX_DEPTH} deep; arrays can hold more"


@dataclass(frozen=True)
class Handle:
    """Stands for an object that stays in the child."""

    key: int | str
    kind: str = "function"
    callable: bool = True


class _Tagged(msgspec.Struct, array_like=True):
    pass


class _List(_Tagged, tag=0):
    items: list[_Node]


class _Tuple(_Tagged, tag=1):
    items: list[_Node]


class _Dict(_Tagged, tag=2):
    keys: list[_Node]
    values: list[_Node]


class _Array(_Tagged, tag=3):
    dtype: str
    shape: list[int] | None  # None for a numpy scalar


class _Objects(_Tagged, tag=4):
    shape: list[int]
    items: list[_Node]


class _Special(_Tagged, tag=5):
    """What MessagePack has no type for."""

    kind: str
    data: bytes


class _Handle(_Tagged, tag=6):
    key: int | str
    kind: str
    callable: bool


_Node = None | bool | int | float | str | _List | _Tuple | _Dict | _Array | _Objects | _Special | _Handle
_DECODER: msgspec.msgpack.Decoder[_Node] = msgspec.msgpack.Decoder(_Node)


def _not_plain(value: object) -> Handle:
    raise TypeError(f"a {type(value).__name__} is not plain data, so it cannot be sent to the sandbox")


def encode(value: object, keep: Callable[[Any], Handle] = _not_plain) -> bytes:
    """A frame. `keep` is given each object that is not plain data."""
    writer = _Writer(keep)
    structure = msgspec.msgpack.encode(writer.visit(value))
    size = sum(map(len, writer.buffers))
    if len(structure) > MAX_STRUCTURE_BYTES or size >= 2**32:
        raise TooLarge
    return b"".join([HEADER.pack(len(structure), size), structure, *writer.buffers])


def frame_size(start: bytes | bytearray) -> int:
    """The length of the frame whose header is at the start of these bytes."""
    structure, arrays = HEADER.unpack_from(start)
    return int(HEADER.size + structure + arrays)


def decoded_size(frame: bytes | bytearray) -> int:
    """About the most memory that its value can take: a byte of structure may become a Python object."""
    structure, arrays = HEADER.unpack_from(frame)
    return int(64 * structure + arrays)


def decode(frame: bytes | bytearray, fetch: Callable[[Handle], object] = lambda handle: handle) -> Any:
    """The value in a frame, with arrays fresh and writable. `fetch` is given each handle."""
    if len(frame) < HEADER.size or frame_size(frame) != len(frame):
        raise Malformed("wrong length")
    end = HEADER.size + HEADER.unpack_from(frame)[0]
    if end > HEADER.size + MAX_STRUCTURE_BYTES:
        raise TooLarge
    view = memoryview(frame)
    try:
        return _Reader(view[end:], fetch).visit(_DECODER.decode(view[HEADER.size : end]))
    except TooLarge:
        raise
    except (ValueError, RecursionError) as error:  # msgspec's errors are ValueErrors
        raise Malformed(str(error)) from error


class _Walk[Visited]:
    """Holds both directions to the same limits."""

    def __init__(self) -> None:
        self.depth = 0
        self.items = 0

    def visit(self, value: Any) -> Visited:
        raise NotImplementedError

    def each(self, values: Any) -> list[Visited]:
        self.items += len(values)
        self.depth += 1
        if self.items > MAX_ITEMS or self.depth > MAX_DEPTH:
            raise TooLarge
        visited = list(map(self.visit, values))
        self.depth -= 1
        return visited


class _Writer(_Walk[_Node]):
    def __init__(self, keep: Callable[[Any], Handle]) -> None:
        super().__init__()
        self.keep = keep
        self.buffers: list[bytes] = []

    def visit(self, value: Any) -> _Node:
        match value:
            case None | bool():
                return value
            case np.ndarray() | np.generic():
                return self.array(value)
            case float():
                return float(value)
            case str():
                return str.encode(value, errors="backslashreplace").decode()
            case int() if value.bit_length() < 64:
                return int(value)
            case tuple():
                return _Tuple(self.each(value))
            case list() | range():
                return _List(self.each(value))
            case dict() if all(map(_is_key, value)):
                return _Dict(self.each(value.keys()), self.each(value.values()))
            case int() if value.bit_length() <= MAX_INT_BITS:
                return _Special("int", hex(value).encode())
            case complex():
                return _Special("complex", repr(complex(value)).encode())
            case bytes():
                return _Special("bytes", bytes(value))
        return self.handle(value)

    def array(self, value: NDArray[Any] | np.generic) -> _Node:
        array = np.asarray(value)
        if array.dtype == object:
            return _Objects(list(array.shape), self.each(array.ravel()))
        if not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder())
        if not _DTYPE.fullmatch(array.dtype.str):
            return self.handle(value)
        self.buffers.append(array.tobytes())
        return _Array(array.dtype.str, list(array.shape) if isinstance(value, np.ndarray) else None)

    def handle(self, value: object) -> _Node:
        handle = value if isinstance(value, Handle) else self.keep(value)
        return _Handle(handle.key, handle.kind, handle.callable)


class _Reader(_Walk[Any]):
    def __init__(self, memory: memoryview, fetch: Callable[[Handle], object]) -> None:
        super().__init__()
        self.memory = memory
        self.fetch = fetch

    def visit(self, node: _Node) -> Any:
        if not isinstance(node, _Tagged):
            return node
        match node:
            case _Array():
                return self.array(node)
            case _Tuple():
                return tuple(self.each(node.items))
            case _List():
                return self.each(node.items)
            case _Dict():
                keys = self.each(node.keys)
                if not all(map(_is_key, keys)):
                    raise Malformed("unsupported key")
                return dict(zip(keys, self.each(node.values), strict=True))
            case _Objects():
                self.count_rows(_checked(node.shape))
                return np.fromiter(self.each(node.items), object).reshape(node.shape)
            case _Handle():
                return self.fetch(Handle(node.key, node.kind[:80], node.callable))
            case _Special("int", data) if (number := int(data, 16)).bit_length() <= MAX_INT_BITS:
                return number
            case _Special("complex", data):
                return complex(data.decode())
            case _Special("bytes", data):
                return data
        raise Malformed("unknown kind of value")

    def array(self, node: _Array) -> Any:
        dtype, shape = _dtype(node.dtype), _checked(node.shape or [])
        size = math.prod(shape) * dtype.itemsize
        if not size:
            self.count_rows(shape)
        data, self.memory = self.memory[:size], self.memory[size:]
        # numpy takes it for granted that booleans are 0 or 1 and that characters exist.
        if dtype.kind == "U" and np.frombuffer(data, np.uint32).max(initial=0) > sys.maxunicode:
            raise Malformed("not a character")
        array = np.frombuffer(data, np.uint8 if dtype.kind == "b" else dtype).reshape(shape).astype(dtype)
        return array[()] if node.shape is None else array

    def count_rows(self, shape: list[int]) -> None:
        """Rows that take no bytes to send become objects all the same, once the array is gone through."""
        self.items += sum(itertools.accumulate(shape[:-1], operator.mul))
        if self.items > MAX_ITEMS:
            raise TooLarge


@functools.lru_cache(maxsize=64)
def _dtype(code: str) -> np.dtype[Any]:
    if not _DTYPE.fullmatch(code):
        raise Malformed("unsupported dtype")
    return np.dtype(code)


def _is_key(key: object) -> bool:
    """Not tuples or long integers, of which any number can be made to share one hash."""
    if isinstance(key, int):
        return key.bit_length() < 64
    return key is None or isinstance(key, str | float | np.integer | np.bool_)


def _checked(shape: list[int]) -> list[int]:
    if len(shape) > MAX_DEPTH or (shape and min(shape) < 0):
        raise Malformed("impossible shape")
    # An empty array costs nothing to send, but listing a billion empty rows would cost us.
    if 0 in shape and math.prod(filter(None, shape)) > MAX_ITEMS:
        raise TooLarge
    return shape
