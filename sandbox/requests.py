"""What a child can be asked. A request is bytes, so it can be made once and sent to many children."""

from collections.abc import Mapping, Sequence

from sandbox.codec import Handle, encode


def load(file: str, names: Mapping[str, Sequence[str]]) -> bytes:
    """Import a file, and make `Handle(name)` the first of that name's spellings which it defines.

    The answer is the list of the names found.
    """
    return encode(("load", 0, file, {name: list(spellings) for name, spellings in names.items()}))


def call(
    function: Handle, args: Sequence[object], kwargs: Mapping[str, object] | None = None, *, seed: int = 0
) -> bytes:
    return encode(("call", seed, function, tuple(args), dict(kwargs or {})))


def get(owner: Handle, attribute: str) -> bytes:
    return encode(("get", 0, owner, attribute))


def assign(owner: Handle, attribute: str, value: object) -> bytes:
    return encode(("assign", 0, owner, attribute, value))


def count_lines(function: Handle, args: Sequence[object], *, seed: int = 0) -> bytes:
    """Call, and answer with (file, line, times it ran, calls it made into libraries) for each line."""
    return encode(("count_lines", seed, function, tuple(args)))


def measure(function: Handle, args: Sequence[object], *, seed: int = 0) -> bytes:
    """Call, and answer with the CPU seconds that the child says it took."""
    return encode(("measure", seed, function, tuple(args)))
