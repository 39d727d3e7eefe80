"""The normal form: a graph of what is computed from what. It has no variables and no order of statements."""

import zlib
from collections.abc import Iterable, Iterator, Sequence

DEPTH = 4
_UNORDERED = frozenset({"Add", "Mult", "BitAnd", "BitOr", "BitXor", "Eq", "NotEq", "And", "Or"})

Lines = tuple[int, int]
NOWHERE = (0, 0)


class Value:
    """`shapes[d]` is a hash of the operation with its inputs to depth d, the same in every process.

    `spelling` tells `np.sum(x)` from `x.sum()`. It is evidence here, but no part of the shapes built on this
    value, so that one changed spelling does not hide all the code around it.
    """

    __slots__ = ("height", "inputs", "label", "later", "lines", "shapes", "spelling")

    def __init__(
        self, label: str, inputs: Sequence[Value] = (), lines: Lines = NOWHERE, spelling: str = ""
    ) -> None:
        self.label, self.inputs, self.lines, self.spelling = label, inputs, lines, spelling
        self.later: tuple[Value, ...] = ()  # what takes its place in the next round of a loop
        own = zlib.crc32(label.encode(errors="replace"))
        self.shapes: tuple[int, ...]
        if not inputs:
            self.height, self.shapes = 0, (own,) * (DEPTH + 1)
            return
        self.height = 1 + max([value.height for value in inputs])
        levels: Iterable[tuple[int, ...]] = zip((own,) * DEPTH, *[v.shapes for v in inputs], strict=False)
        if label in _UNORDERED:
            levels = [tuple(sorted(level)) for level in levels]
        self.shapes = (own, *map(hash, levels))

    def fragments(self) -> Sequence[int]:
        shapes = self.shapes[1 : self.height + 1]
        if not self.spelling:
            return shapes
        spelling = zlib.crc32(self.spelling.encode(errors="replace"))
        return [*shapes, *(shape ^ spelling for shape in shapes)]


def parameter(position: int) -> Value:
    """From afar all parameters look alike, so moving code to another function changes little."""
    value = Value("parameter")
    value.shapes = (value.shapes[0], *[value.shapes[0] + position + 1] * DEPTH)
    return value


def choice(test: Value, yes: Value, no: Value, lines: Lines) -> Value:
    """The same for `if` and for its negation with the branches swapped."""
    if test.label == "Not":
        return choice(test.inputs[0], no, yes, lines)
    if opposite := {"NotEq": "Eq", "IsNot": "Is", "NotIn": "In"}.get(test.label):
        return Value("choice", (Value(opposite, test.inputs, test.lines), no, yes), lines)
    if test.label == "LtE":
        return Value("choice", (Value("Lt", test.inputs[::-1], test.lines), no, yes), lines)
    return Value("choice", (test, yes, no), lines)


def item(sequence: Value, lines: Lines) -> Value:
    """One element, whether a loop takes it directly, by `enumerate` or by `zip`."""
    if sequence.label == "enumerate()" and len(sequence.inputs) == 1:
        positions = Value("range()", (Value("len()", sequence.inputs, lines),), lines)
        return Value("Tuple", (item(positions, lines), item(sequence.inputs[0], lines)), lines)
    if sequence.label == "zip()":
        return Value("Tuple", [item(part, lines) for part in sequence.inputs], lines)
    return Value("item", (sequence,), lines)


def subscript(whole: Value, index: Value, lines: Lines) -> Value:
    if whole.label == "Tuple" and index.label.isdecimal() and int(index.label) < len(whole.inputs):
        return whole.inputs[int(index.label)]
    if whole.label == "shape()" and index.label == "0":
        return Value("len()", whole.inputs, lines, ".shape[0]")
    if index.label == "item" and (counted := _counted(index.inputs[0])) and counted.shapes == whole.shapes:
        return item(whole, lines)
    return Value("[]", (whole, *(index.inputs if index.label == "Tuple" else [index])), lines)


def repeated(sequence: Value, result: Value, lines: Lines) -> Value:
    if sequence.label == "enumerate()" and sequence.inputs:
        sequence = sequence.inputs[0]
    return Value("loop", (_counted(sequence) or sequence, result), lines)


def needed_for(results: Iterable[Value]) -> Iterator[Value]:
    """Dead code is whatever this does not reach."""
    pending = list(results)
    seen = set(pending)
    while pending:
        yield (value := pending.pop())
        for other in (*value.inputs, *value.later):
            if other not in seen:
                seen.add(other)
                pending.append(other)


def _counted(sequence: Value) -> Value | None:
    """The x of `range(len(x))`."""
    for label in ("range()", "len()"):
        if sequence.label != label or len(sequence.inputs) != 1:
            return None
        sequence = sequence.inputs[0]
    return sequence
