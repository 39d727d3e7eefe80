"""The record of one case put to one solution."""

import operator
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.judge.cases import Case
from grader.judge.compare import Difference, Likeness, item_path
from sandbox.codec import Handle
from sandbox.facts import Outcome, Raised, Stopped


class Wrong(BaseException):
    """The result is not right. Not an Exception, so that no `except` in a check can swallow it."""

    def __init__(self, problem: str, differences: Sequence[Difference] = ()) -> None:
        self.problem, self.differences = problem, differences


@dataclass(frozen=True)
class Absent:
    """The upload does not define the function."""

    name: str
    file_uploaded: bool


@dataclass(frozen=True)
class Unloadable:
    """The file failed while it was being imported."""

    file: str
    outcome: Raised | Stopped


Failure = Wrong | Raised | Stopped | Absent | Unloadable


@dataclass(frozen=True)
class Step:
    """A call of `target` or, where `args` is None, a look at it."""

    target: str  # a Python expression
    args: tuple[Any, ...] | None
    kwargs: Mapping[str, Any]
    name: str | None  # the variable for the result; None if args[0] is assigned to the target
    outcome: Outcome


@dataclass
class Trial:
    case: Case
    likeness: Likeness
    steps: list[Step] = field(default_factory=list)
    failure: Failure | None = None
    output: str = ""
    # What the check asked of the results, from which the students' own tests are written.
    comparisons: list[tuple[str, Any, Likeness]] = field(default_factory=list)
    tests_properties: bool = False
    results: list[tuple[Any, str]] = field(default_factory=list)  # as the check got them, with their paths

    def path_of(self, value: Any) -> str | None:
        """Where in the results this very object lies."""
        paths = []

        def note(part: Any, path: str) -> Any:
            if part is value:
                paths.append(path)
            return part

        for result, path in reversed(self.results):
            rebuild(result, note, path)
            if paths:
                return paths[0]
        return None


current_trial: ContextVar[Trial] = ContextVar("the trial; expect() works only in the body of a check")


def rebuild(value: Any, change: Callable[[Any, str], Any], path: str = "") -> Any:
    """Passes each part of nested containers through `change`, with its path, innermost first.

    A container is copied only if something in it has changed.
    """
    if isinstance(value, dict):
        keys, items = list(value), list(value.values())
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        items = list(value.flat if isinstance(value, np.ndarray) else value)
        keys = list(range(len(items)))
    else:
        return change(value, path)
    changed = [rebuild(item, change, item_path(path, key)) for key, item in zip(keys, items, strict=True)]
    if any(map(operator.is_not, changed, items, strict=True)):
        if isinstance(value, np.ndarray):
            value = np.fromiter(changed, object).reshape(value.shape)
        elif isinstance(value, dict):
            value = dict(zip(keys, changed, strict=True))
        else:
            value = tuple(changed) if isinstance(value, tuple) else changed
    return change(value, path)


def as_data(value: Any) -> Any:
    """With None for each object that lives in a sandbox, since those of two children cannot be compared."""
    return rebuild(value, lambda part, _: None if isinstance(part, Handle) or callable(part) else part)
