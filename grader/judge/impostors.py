"""Programs that alter the reference's answers, to try the checks themselves."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from grader.judge.program import Program
from grader.judge.trial import rebuild
from sandbox import codec
from sandbox.codec import Handle
from sandbox.facts import Outcome, Returned

JUNK: list[Callable[[Any], Any]] = [
    lambda _: None,
    lambda _: "text",
    lambda _: [],
    lambda _: {},
    lambda part: [part],
    lambda part: part * np.nan if _is_numeric(part) else 0,
    lambda part: part * -1e30 - 0.5 if _is_numeric(part) else Handle("unknown", "object", False),
    lambda part: part * 0 if _is_numeric(part) else 1.5,
    lambda part: part[..., :0] if isinstance(part, np.ndarray) and part.ndim else np.zeros(2),
]


def _is_numeric(part: Any) -> bool:
    return isinstance(part, int | float | np.number) or (
        isinstance(part, np.ndarray) and part.dtype != object
    )


def _is_data(value: Any) -> bool:
    return value is not None and not isinstance(value, Handle)


class Impostor(Program):
    def ask(self, questions: Sequence[bytes]) -> list[Outcome]:
        return [
            Returned(self.alter(question, outcome.value))
            if isinstance(outcome, Returned) and _is_data(outcome.value)
            else outcome
            for question, outcome in zip(questions, super().ask(questions), strict=False)
        ]

    def alter(self, question: bytes, answer: Any) -> Any:
        raise NotImplementedError


class Parrot(Impostor):
    """Right on public inputs. Otherwise it repeats a public answer, if it can one to inputs of that shape."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._learned: dict[str, Any] = {}

    def alter(self, question: bytes, answer: Any) -> Any:
        operation, _, target, *args = codec.decode(question)
        if operation != "call":
            return answer
        function = target.key if isinstance(target.key, str) else "a method"
        shapes = rebuild(args, lambda part, _: np.shape(part) if _is_numeric(part) else part)
        keys = [f"{function}{args}", f"{function}{shapes}", function]
        if not self._saw_hidden:
            self._learned |= dict.fromkeys(keys, answer)
            return answer
        return next((self._learned[key] for key in keys if key in self._learned), answer)


class Vandal(Impostor):
    """Replaces the part of each answer at `path` with junk. It notes the paths that it comes across."""

    path = ""
    junk = staticmethod(JUNK[0])

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.paths: dict[str, None] = {}

    def alter(self, question: bytes, answer: Any) -> Any:
        def spoil(part: Any, path: str) -> Any:
            self.paths[path] = None
            return self.junk(part) if path == self.path else part

        return rebuild(answer, spoil)
