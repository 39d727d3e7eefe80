"""Experiments on the inputs: does the code ignore an argument, or read it as something else?"""

import functools
import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.judge.cases import Case
from grader.judge.compare import Likeness, as_numbers, differences
from grader.judge.feedback.parts import parts_of
from grader.judge.program import Program
from grader.judge.suite import Suite
from grader.judge.trial import Trial, as_data, rebuild
from sandbox import requests
from sandbox.codec import Handle
from sandbox.facts import Outcome, Returned

Inputs = Mapping[str, Any]
_MAX_PARTS = 16
_PATIENCE = 1.0  # seconds, after which no further guess is tried
_MAX_TEXTS = 1000
_ALIKE = Likeness(rtol=1e-7, atol=1e-12)
# With the kinds of number that each is plausible for.
_MISREADINGS: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("transposed", "if", np.transpose),
    ("squared", "f", lambda x: x**2),
    ("under a square root", "f", lambda x: np.sqrt(np.abs(x))),
    ("negated", "f", lambda x: -x),
    ("subtracted from 1", "if", lambda x: 1 - x),
    ("greater by 1", "if", lambda x: x + 1),
    ("less by 1", "if", lambda x: x - 1),
]


@dataclass(frozen=True)
class _Change:
    """Puts at each path what `how` makes of the part that is at the path beside it."""

    moves: tuple[tuple[str, str], ...]
    how: Callable[[Any], Any] = lambda x: x

    def apply(self, inputs: Inputs) -> list[Any]:
        parts = _parts(inputs)
        new = {path: self.how(parts[source]) for path, source in self.moves if source in parts}
        return [
            rebuild(value, lambda part, path: new.get(path, part), name) for name, value in inputs.items()
        ]


def _each(paths: Sequence[str], how: Callable[[Any], Any]) -> _Change:
    return _Change(tuple((path, path) for path in paths), how)


_NO_CHANGE = _Change(())


@dataclass(frozen=True)
class _Call:
    function: str
    case: Case
    inputs: Inputs
    given: Outcome | None  # by the student's code


class Prober:
    """Changed inputs may make any code hang, so the reference too runs in a child, of its own."""

    def __init__(self, student: Program, reference: Program) -> None:
        self._student, self._reference = student, reference
        self._give_up = time.monotonic() + _PATIENCE

    def probe(self, function: str, trials: Sequence[Trial], inputs: Sequence[Inputs]) -> Iterator[str]:
        """What it says holds in the passing trials too. Each trial is a single call."""
        # Failing ones first: they rule most guesses out at once.
        ordered = sorted(zip(trials, inputs, strict=True), key=lambda pair: not pair[0].failure)
        calls = [
            _Call(function, trial.case, named, _telling(trial.steps[0].outcome)) for trial, named in ordered
        ]
        if len(calls) < 3 or not _differ(calls[0].given, self._right(calls[0], _NO_CHANGE)):
            return
        parts = dict(itertools.islice(_parts(calls[0].inputs).items(), _MAX_PARTS))
        yield from self._as_if(calls, _mix_ups(parts))
        for paths in filter(self._in_time, _independent(parts)):
            if self._ignores(calls, paths):
                yield f"Your results stay the same when {_listed(paths)} changed, but the right ones do not."
        yield from self._as_if(calls, _misreadings(parts))

    def _in_time(self, guess: object) -> bool:
        return time.monotonic() < self._give_up

    def _as_if(self, calls: list[_Call], guesses: Iterator[tuple[str, _Change]]) -> Iterator[str]:
        for words, change in filter(self._in_time, guesses) if _varied(calls) else ():
            if all(_alike(call.given, self._right(call, change)) for call in calls):
                yield f"Your results are those that would be right if {words}."

    def _ignores(self, calls: list[_Call], paths: Sequence[str]) -> bool:
        tries = list(itertools.product(calls, [_each(paths, _shrunk), _each(paths, _stretched)]))
        if not all(_alike(call.given, _ask(self._student, call, change)) for call, change in tries):
            return False
        return (
            sum(_differ(self._right(call, change), self._right(call, _NO_CHANGE)) for call, change in tries)
            > 2
        )

    def _right(self, call: _Call, change: _Change) -> Outcome | None:
        known = _known(self._reference.suite, call.case)
        if change not in known:
            known[change] = _ask(self._reference, call, change)
        return known[change]


def _varied(calls: list[_Call]) -> bool:
    """Results that are all one value can be had from the reference in many ways."""
    numbers = [as_numbers(getattr(call.given, "value", None)) for call in calls]
    return len({value for array in numbers if array is not None for value in array.flat[:50]}) != 1


def _parts(inputs: Inputs) -> dict[str, Any]:
    """The numbers and arrays among the inputs, by path."""
    return {
        path: part
        for name, value in inputs.items()
        for path, part in parts_of(value, name)
        if not isinstance(part, list | tuple | bool)
        and (numbers := as_numbers(part)) is not None
        and numbers.dtype.kind in "if"
    }


def _groups(parts: Inputs) -> list[tuple[str, ...]]:
    """Each argument alone, and the entries under one key in all dicts together."""
    groups: dict[str, list[str]] = {}
    for path in parts:
        key = path.rpartition('["')[2] if path.endswith('"]') else path.partition("[")[0]
        groups.setdefault(key, []).append(path)
    return [tuple(paths) for paths in groups.values()]


def _misreadings(parts: Inputs) -> Iterator[tuple[str, _Change]]:
    for paths, (words, kinds, how) in itertools.product(_groups(parts), _MISREADINGS):
        if np.asarray(parts[paths[0]]).dtype.kind in kinds:
            yield f"{' and '.join(paths)} were {words}", _each(paths, how)


def _mix_ups(parts: Inputs) -> Iterator[tuple[str, _Change]]:
    for first, second in itertools.combinations(parts, 2):
        if np.ndim(parts[first]) == np.ndim(parts[second]):
            yield f"{first} and {second} were swapped", _Change(((first, second), (second, first)))
            # Names that differ in one letter, as h_A and h_B do.
            if len(first) == len(second) > 1 and sum(map(str.__ne__, first, second, strict=True)) == 1:
                yield f"{second} were the same as {first}", _Change(((second, first),))
                yield f"{first} were the same as {second}", _Change(((first, second),))


def _independent(parts: Inputs) -> Iterator[tuple[str, ...]]:
    """Leaves out what right code may ignore: a length that an array has too, or one of two complements."""
    lengths = {length for part in parts.values() for length in np.shape(part)}
    scalars = {path: part for path, part in parts.items() if np.ndim(part) == 0}
    pairs = [(a, b) for a, b in itertools.combinations(scalars, 2) if abs(scalars[a] + scalars[b] - 1) < 1e-9]
    for paths in _groups(parts):
        if not (len(paths) == 1 and isinstance(parts[paths[0]], int) and parts[paths[0]] in lengths):
            yield tuple(sorted({*paths, *(path for pair in pairs if {*pair} & {*paths} for path in pair)}))


def _shrunk(x: Any) -> Any:
    return _scaled(x, 0.05, 0.9) if np.asarray(x).dtype.kind == "f" else _shifted(x, -1)


def _stretched(x: Any) -> Any:
    return _scaled(x, 1.1, 6) if np.asarray(x).dtype.kind == "f" else _shifted(x, 1)


def _scaled(x: Any, low: float, high: float) -> Any:
    """Each value by a factor of its own, or what depends only on ratios would not change."""
    if not np.isfinite(x).all():
        return x
    return (x * (low + (high - low) * (np.abs(x) * 7919.37 % 1)))[()]


def _shifted(x: Any, step: int) -> Any:
    if np.ndim(x):
        return (np.minimum if step < 0 else np.maximum)(np.roll(x, step), np.flip(x))
    return -x if abs(x) == 1 and step < 0 else x + 2 * step


def _listed(paths: Sequence[str]) -> str:
    return (
        f"{paths[0]} is"
        if len(paths) == 1
        else f"{' and '.join(paths[:2])}{' and so on' * (len(paths) > 2)} are"
    )


def _ask(program: Program, call: _Call, change: _Change) -> Outcome | None:
    if program.begin(call.function, hidden=False):
        return None
    args = as_data(change.apply(call.inputs))
    return _telling(program.glance(requests.call(Handle(call.function), args, seed=call.case.seed)))


def _telling(outcome: Outcome) -> Returned | None:
    """Not an object that stayed in the sandbox, which may hold anything, nor text too long to go through."""
    if not isinstance(outcome, Returned):
        return None
    parts = [part for _, part in parts_of(outcome.value)]
    texts = sum(part.size for part in parts if isinstance(part, np.ndarray) and part.dtype.kind in "SU")
    return None if texts >= _MAX_TEXTS or any(isinstance(part, Handle) for part in parts) else outcome


def _alike(first: Outcome | None, second: Outcome | None) -> bool:
    return isinstance(first, Returned) and isinstance(second, Returned) and not _differ(first, second)


def _differ(first: Outcome | None, second: Outcome | None) -> bool:
    if not (isinstance(first, Returned) and isinstance(second, Returned)):
        return False
    return any(differences(first.value, second.value, _ALIKE))


@functools.lru_cache(maxsize=2048)
def _known(suite: Suite, case: Case) -> dict[_Change, Outcome | None]:
    return {}
