"""The student's code as the body of a check sees it: ordinary calls that cross into the sandbox."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from grader.judge.suite import Suite
from grader.judge.trial import Failure, Step, Trial, rebuild
from sandbox import requests
from sandbox.codec import Handle
from sandbox.facts import Outcome, Returned


class Callee(Protocol):
    """A solution that can be called. See `Program`, which is one."""

    suite: Suite

    def begin(self, function: str, *, hidden: bool) -> Failure | None: ...
    def ask(self, questions: Sequence[bytes]) -> Iterable[Outcome]: ...
    def take_output(self) -> str: ...


class Ended(BaseException):
    """A call gave no result, so the check cannot go on."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Line:
    """Carries requests to the program, and writes each down as a step of the trial."""

    def __init__(self, program: Callee, trial: Trial) -> None:
        self.program, self.trial = program, trial
        self._results = 0

    def call(self, target: Remote, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
        request = requests.call(target._handle, _sendable(args), _sendable(kwargs), seed=self.trial.case.seed)
        return self._step(request, target._expression, args, kwargs, self._new_name())

    def get(self, owner: Remote, attribute: str) -> Any:
        expression = f"{owner._expression}.{attribute}"
        return self._step(requests.get(owner._handle, attribute), expression, None, {}, expression)

    def assign(self, owner: Remote, attribute: str, value: Any) -> None:
        request = requests.assign(owner._handle, attribute, _sendable(value))
        self._step(request, f"{owner._expression}.{attribute}", (value,), {}, None)

    def receive(self, value: Any, name: str) -> Any:
        value = rebuild(value, self._stand_in, name)
        self.trial.results.append((value, name))
        return value

    def _new_name(self) -> str:
        self._results += 1
        return "result" if self._results == 1 else f"result{self._results}"

    def _step(
        self,
        request: bytes,
        target: str,
        args: tuple[Any, ...] | None,
        kwargs: Mapping[str, Any],
        name: str | None,
    ) -> Any:
        [outcome] = self.program.ask([request])
        self.trial.steps.append(Step(target, args, kwargs, name, outcome))
        if not isinstance(outcome, Returned):
            raise Ended(outcome)
        return self.receive(outcome.value, name or "")

    def _stand_in(self, part: Any, path: str) -> Any:
        return _remote_type(part.kind, part.callable)(self, part, path) if isinstance(part, Handle) else part


class Remote:
    """An object that lives in the sandbox. Its attributes can be read and set."""

    _line: Line
    _handle: Handle
    _expression: str

    def __init__(self, line: Line, handle: Handle, expression: str) -> None:
        vars(self).update(_line=line, _handle=handle, _expression=expression)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):  # numpy and copy probe for these
            raise AttributeError(attribute)
        return self._line.get(self, attribute)

    def __setattr__(self, attribute: str, value: Any) -> None:
        self._line.assign(self, attribute, value)

    def __repr__(self) -> str:
        return self._expression


class _RemoteFunction(Remote):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._line.call(self, args, kwargs)


@functools.lru_cache(maxsize=64)
def _remote_type(kind: str, is_callable: bool) -> type[Remote]:
    """Named as the real object's type is, so that messages about it read right."""
    return type(kind if kind.isidentifier() else "object", (_RemoteFunction if is_callable else Remote,), {})


def _sendable(value: Any) -> Any:
    return rebuild(value, lambda part, _: part._handle if isinstance(part, Remote) else part)


class Student:
    def __init__(self, program: Callee, trial: Trial) -> None:
        self._line = Line(program, trial)

    def __getattr__(self, function: str) -> Callable[..., Any]:
        program = self._line.program
        if function not in program.suite.functions:
            raise AttributeError(f"no check grades {function}, so students need not write it")
        if failure := program.begin(function, hidden=self._line.trial.case.hidden):
            raise Ended(failure)
        return _RemoteFunction(self._line, Handle(function), function)
