"""The record of one case put to one solution."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.judge.cases import Case
from grader.judge.compare import Difference, Likeness, item_path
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
    _paths: dict[int, tuple[Any, str]] = field(default_factory=dict)

    def remember(self, value: Any, path: str) -> None:
        self._paths[id(value)] = value, path  # kept alive, or its id could be used again

    def path_of(self, value: Any) -> str | None:
        return self._paths.get(id(value), (None, None))[1]


current_trial: ContextVar[Trial] = ContextVar("the trial; expect() works only in the body of a check")


def rebuild(value: Any, change: Callable[[Any, str], Any], path: str = "") -> Any:
    """A copy of nested containers, with each part passed through `change` along with its path."""

    def part(key: Any, item: Any) -> Any:
        return rebuild(item, change, item_path(path, key))

    if isinstance(value, dict):
        value = {key: part(key, item) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        value = (list if isinstance(value, list) else tuple)(map(part, range(len(value)), value))
    elif isinstance(value, np.ndarray) and value.dtype == object:
        value = np.fromiter(map(part, range(value.size), value.flat), object).reshape(value.shape)
    return change(value, path)
