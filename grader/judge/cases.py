"""Draws the inputs of a check from a seed, and works out what the reference makes of them."""

import contextlib
import copy
import hashlib
import inspect
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.judge.check import Arguments, Check
from sandbox import requests
from sandbox.codec import Handle
from sandbox.seeds import seed_generators

_MAX_DISCARDS = 2000
_scope: ContextVar[tuple[Mapping[str, Any], int]] = ContextVar("the reference's names and the case's seed")


class Discarded(Exception):
    """The drawn input would not be fair."""


@dataclass(frozen=True, eq=False)
class Case:
    args: Arguments
    seed: int  # of the generators, before each call
    size: int
    hidden: bool
    request: bytes = b""  # these two only where the result must match the reference's
    expected: Any = None


class _Reference:
    """The reference solution, called as a student's is: on copies, with the case's seed."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)

        def call(*args: Any, **kwargs: Any) -> Any:
            names, seed = _scope.get()
            if name not in names:
                raise NameError(f"the reference defines no {name}")
            seed_generators(seed)
            return names[name](*copy.deepcopy(args), **copy.deepcopy(kwargs))

        return call


reference = _Reference()


@contextlib.contextmanager
def reference_scope(names: Mapping[str, Any], seed: int) -> Iterator[None]:
    token = _scope.set((names, seed))
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _scope.reset(token)


def draw_cases(check: Check, names: Mapping[str, Any], source: str, size: int, *, hidden: bool) -> list[Case]:
    """One draw. The same check and `source` always start the same stream of numbers."""
    for attempt in range(_MAX_DISCARDS):
        digest = hashlib.sha256(f"{check.name}/{source}/{attempt}".encode()).digest()
        # From different bytes: the child is told the call's seed, and must learn nothing else from it.
        rng, seed = np.random.default_rng(int.from_bytes(digest[:16])), int.from_bytes(digest[-4:])
        with reference_scope(names, seed), contextlib.suppress(Discarded):
            seed_generators(seed)
            drawn: Any = check.draw(rng, size)
            inputs = [copy.deepcopy(args) for args in (drawn if inspect.isgenerator(drawn) else [drawn])]
            if not inputs or not all(isinstance(args, tuple) for args in inputs):
                raise TypeError("a draw must return or yield tuples of arguments; for one, write (x,)")
            return [_case(check, args, seed, size, hidden) for args in inputs]
    raise ValueError(f"assume() discarded {_MAX_DISCARDS} inputs in a row at size {size}; loosen it")


def _case(check: Check, args: Arguments, seed: int, size: int, hidden: bool) -> Case:
    if check.body:
        return Case(args, seed, size, hidden)
    request = requests.call(Handle(check.function), args, seed=seed)
    return Case(args, seed, size, hidden, request, getattr(reference, check.function)(*args))
