"""Writes the steps of a trial as Python that runs on a student's own machine."""

import contextlib
import inspect
import math
import operator
import re
from typing import Any

import numpy as np

from grader.judge.suite import Suite
from grader.judge.trial import Step, Trial

_WIDTH = 100
_INDENT = "    "


def literal(value: Any) -> str:
    """Python that gives exactly this value, with numpy imported as np."""
    if isinstance(value, np.ndarray):
        dtype = "object" if value.dtype == object else f"np.{value.dtype}"
        if value.size == 0:
            return f"np.zeros({value.shape}, dtype={dtype})"
        implied = value.dtype in (np.float64, np.int64, bool) or value.dtype.kind in "US"
        return f"np.array({literal(value.tolist())}{'' if implied else f', dtype={dtype}'})"
    if isinstance(value, np.generic):
        return f"np.{type(value).__name__}({literal(value.item())})"
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else re.sub("inf|nan", r"np.\g<0>", repr(value))
    if isinstance(value, dict):
        return _bracket("{", [f"{literal(key)}: {literal(item)}" for key, item in value.items()], "}")
    if isinstance(value, list):
        return _bracket("[", list(map(literal, value)), "]")
    if isinstance(value, tuple):
        return _bracket("(", list(map(literal, value)), ",)" if len(value) == 1 else ")")
    return value.__name__ if inspect.isfunction(value) else repr(value)


def _bracket(opening: str, items: list[str], closing: str) -> str:
    line = ", ".join(items)
    if len(line) < _WIDTH - 30 and "\n" not in line:
        return opening + line + closing
    if not any(mark in line for mark in "[({"):  # plain numbers fill whole lines
        count = max(1, (_WIDTH - 20) // (max(map(len, items)) + 2))
        items = [", ".join(items[start : start + count]) for start in range(0, len(items), count)]
    body = "".join(f"{_INDENT}{item},\n".replace("\n", "\n" + _INDENT, item.count("\n")) for item in items)
    return f"{opening}\n{body}{closing.lstrip(',')}"


def named_arguments(suite: Suite, step: Step) -> dict[str, Any]:
    """The positional arguments of a call to a graded function, under the reference's names for them."""
    if step.target in suite.functions and step.args is not None:
        with contextlib.suppress(TypeError):
            named = inspect.signature(suite.reference[step.target]).bind_partial(*step.args).arguments
            if len(named) == len(step.args) and all(
                map(operator.is_, named.values(), step.args, strict=True)
            ):
                return dict(named)
    return {}


def statements(suite: Suite, trial: Trial) -> list[str]:
    seeded = any("random" in source for source in suite.solution.values())
    lines = []
    for step in trial.steps:
        if step.args is None:
            continue
        if step.name is None:
            lines.append(f"{step.target} = {literal(step.args[0])}")
            continue
        named = named_arguments(suite, step)
        lines += [f"{name} = {literal(value)}" for name, value in named.items()]
        arguments = list(named) or list(map(literal, step.args))
        arguments += [f"{name}={literal(value)}" for name, value in step.kwargs.items()]
        lines += [f"np.random.seed({trial.case.seed})"] if seeded else []
        lines.append(f"{step.name} = {step.target}({', '.join(arguments)})")
    return lines


def imports(suite: Suite, code: str) -> list[str]:
    words = set(re.findall(r"[^\W\d]\w*", code))
    lines = []
    for name, file in suite.functions.items():
        if name in words:
            module, spellings = file.removesuffix(".py"), [name, *suite.assignment.aliases.get(name, ())]
            if len(spellings) == 1:
                lines += [f"from {module} import {name}"]
            else:
                choices = " or ".join(f'getattr({module}, "{spelling}", None)' for spelling in spellings)
                lines += [f"import {module}", f"{name} = {choices}"]
    return lines


def snippet(suite: Suite, trial: Trial) -> str:
    code = "\n".join(statements(suite, trial))
    return "\n".join(["import numpy as np", *imports(suite, code), "", code]) if code else ""
