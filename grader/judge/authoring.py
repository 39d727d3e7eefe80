"""All that `checks.py` and `mistakes.py` need. See docs/writing-assignments.md."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypedDict, Unpack

from grader.judge.cases import Discarded, reference
from grader.judge.check import Check, Draw, Mistake, declared
from grader.judge.compare import differences
from grader.judge.forms import array, conform, sequence
from grader.judge.trial import Wrong, current_trial

__all__ = [
    "array",
    "assume",
    "check",
    "expect",
    "expect_equal",
    "expect_form",
    "matches_reference",
    "mistake",
    "reference",
    "sequence",
]


class _Closeness(TypedDict, total=False):
    rtol: float
    atol: float
    dtypes: bool
    exact_keys: bool


class _Options(_Closeness, total=False):
    public: tuple[int, ...]
    hidden: tuple[int, ...]
    required: bool
    weight: int
    vectorized: bool
    large: int
    quick: bool


def matches_reference[D: Draw](function: str, **options: Unpack[_Options]) -> Callable[[D], D]:
    """On a `draw(rng, size)` that returns a tuple of arguments, or yields several."""
    if not isinstance(function, str):  # or the check would be lost without a word
        raise TypeError('name the graded function in quotes, as in @matches_reference("mean")')

    def declare(draw: D) -> D:
        declared.append(Check(function=function, **_words(draw), draw=draw, body=None, **options))
        return draw

    return declare


def check[Body: Callable[..., None]](
    function: str, draw: Draw, **options: Unpack[_Options]
) -> Callable[[Body], Body]:
    """On a `body(student, *drawn)` that calls the student's code and states what it expects."""

    def declare(body: Body) -> Body:
        declared.append(Check(function=function, **_words(body), draw=draw, body=body, **options))
        return body

    return declare


def _words(function: Callable[..., object]) -> dict[str, Any]:
    description = " ".join((inspect.getdoc(function) or "").split())
    return {"title": function.__name__.strip("_").replace("_", " "), "description": description}


def mistake(function: str, title: str, edits: Mapping[str, str], hint: str, *, slow: bool = False) -> None:
    """A plausible wrong solution: the reference with each key of `edits` replaced by its value."""
    declared.append(Mistake(function=function, title=title, hint=hint, edits=edits, slow=slow))


def assume(condition: object) -> None:
    """In a draw: unless this holds, throw the input away and draw another."""
    if not condition:
        raise Discarded("assume() works only in a draw")


def expect(condition: object, message: str) -> None:
    current_trial.get().tests_properties = True
    if not condition:
        raise Wrong(message)


def expect_equal(
    actual: Any, expected: Any, what: str = "the value", **closeness: Unpack[_Closeness]
) -> None:
    """`what` names a value that was worked out from a result; a part of a result goes by its path."""
    trial = current_trial.get()
    likeness = dataclasses.replace(trial.likeness, **closeness)
    path = trial.path_of(actual)
    if path:
        trial.comparisons.append((path, expected, likeness))
    if found := list(differences(actual, expected, likeness, path or what)):
        raise Wrong(found[0].problem, found)


def expect_form(value: Any, form: Any) -> Any:
    """The value with float arrays where the form has `array(...)`, so that it is safe to compute with."""
    trial = current_trial.get()
    path = trial.path_of(value) or "result"
    formed = conform(value, form, path)
    trial.results.append((formed, path))
    return formed
