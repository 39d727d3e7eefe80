"""Gives each kind of failure its verdict, and the sentences that tell a student what to do about it."""

import re

from grader.judge.examination import CUT_SHORT
from grader.judge.loops import LARGE, Loop
from grader.judge.program import IMPORT_ALLOWANCE, OUT_OF_TIME
from grader.judge.report import Location, Verdict
from grader.judge.suite import Suite
from grader.judge.trial import Absent, Failure, Unloadable, Wrong
from grader.text import printable
from sandbox import scratch
from sandbox.facts import Cause, Raised, Stopped

_STOPS = {
    Cause.CPU: Verdict.TIME_LIMIT,
    Cause.WALL: Verdict.TIME_LIMIT,
    Cause.MEMORY: Verdict.MEMORY_LIMIT,
    Cause.PRINTED: Verdict.OUTPUT_LIMIT,
    Cause.RESULT: Verdict.OUTPUT_LIMIT,
    Cause.DISK: Verdict.OUTPUT_LIMIT,
    Cause.CRASH: Verdict.CRASHED,
}
# All that is said about a hidden case. Nothing here may come from the child.
ON_HIDDEN = {
    Verdict.WRONG_ANSWER: "The public examples pass, but a hidden input gets a wrong answer.",
    Verdict.TOO_SLOW: "The small inputs pass, but a large one takes too long. Is a loop left?",
    Verdict.ERROR: "The public examples pass, but a hidden input raises an exception.",
    Verdict.MISSING: "The public examples pass, but a hidden input reaches a part that is not written yet.",
    Verdict.TIME_LIMIT: "The public examples pass, but a hidden input takes too long.",
    Verdict.MEMORY_LIMIT: "The public examples pass, but a hidden input takes too much memory.",
    Verdict.OUTPUT_LIMIT: "The public examples pass, but a hidden input gives too much output.",
    Verdict.CRASHED: "The public examples pass, but a hidden input crashes Python.",
}
_RENAMED_IN_NUMPY = {
    "int": "int",
    "float": "float",
    "complex": "complex",
    "object": "object",
    "str": "str",
    "float_": "np.float64",
    "NaN": "np.nan",
    "NAN": "np.nan",
    "Inf": "np.inf",
    "infty": "np.inf",
    "Infinity": "np.inf",
    "PINF": "np.inf",
    "NINF": "-np.inf",
    "product": "np.prod",
    "cumproduct": "np.cumprod",
    "alltrue": "np.all",
    "asscalar": "the array's .item()",
    "math": "the module math",
    "mat": "np.asmatrix",
    "trapz": "np.trapezoid",
    "in1d": "np.isin",
}
_REMEDIES = {
    "EOFError": "Nobody is there to type: remove the call of input(), and use the function's arguments.",
    "BdbQuit": "Nobody is there to debug: remove the call of breakpoint() or set_trace().",
    "SystemExit": "Remove the call of exit(): a function should return its result.",
    "FileNotFoundError": "Only the files that you upload are there. The checks bring their own data.",
    "PermissionError": "Your code may use only the files in its own folder: no network, no other programs.",
    "RecursionError": "A function keeps calling itself: does the recursion have an end?",
}
_AT_IMPORT = (
    'Keep only imports and definitions at the top level; put the rest under `if __name__ == "__main__":`.'
)


def verdict_of(failure: Failure) -> Verdict:
    match failure:
        case Wrong():
            return Verdict.WRONG_ANSWER
        case Absent() | Raised("NotImplementedError"):
            return Verdict.MISSING
        case Stopped(cause) | Unloadable(_, Stopped(cause)):
            return _STOPS[cause]
    return Verdict.ERROR


def explain(suite: Suite, function: str, failure: Failure, where: Location | None) -> str:
    place = f" ({where.label})" if where else ""
    match failure:
        case Wrong():
            return failure.problem
        case Absent(name, file_uploaded=True):
            return f"{name} is not defined in {suite.functions[name]}. Is it spelled just as in the template?"
        case Absent(name):
            together = (
                " Upload all of the assignment's files together." if len(suite.wanted.modules) > 1 else ""
            )
            if not any(check.required for check in suite.checks if check.function == name):
                return f"{name} is optional, and not in this upload. It belongs in {suite.functions[name]}."
            return f"The upload does not define {name}, which belongs in {suite.functions[name]}.{together}"
        case Raised("NotImplementedError"):
            return f"{function} is not written yet{place}."
        case Raised():
            return _error(suite, failure, place)
        case Stopped():
            return f"{function} {_stop(suite, failure, 1)}"
        case Unloadable(file, Stopped() as stopped):
            return f"Importing {file} {_stop(suite, stopped, IMPORT_ALLOWANCE)} {_AT_IMPORT}"
        case Unloadable(file, Raised() as raised):
            ran_code = not re.fullmatch("(Syntax|Indentation|Tab|Import|ModuleNotFound)Error", raised.kind)
            advice = f" {_AT_IMPORT}" if ran_code else ""
            return f"{file} cannot be imported. {_error(suite, raised, place)}{advice}"
    raise AssertionError(failure)


def _error(suite: Suite, raised: Raised, place: str) -> str:
    message, remedy = printable(raised.message, 600).strip(), _REMEDIES.get(raised.kind, "")
    removed = re.match(r"(?:module 'numpy' has no attribute '|`np\.)(\w+)", message)
    if removed and removed[1] in _RENAMED_IN_NUMPY:
        message = f"np.{removed[1]} no longer exists in numpy."
        remedy = f"Write {_RENAMED_IN_NUMPY[removed[1]]} instead."
    elif raised.kind == "ModuleNotFoundError":
        remedy = (
            f"You may import the standard library, {', '.join(suite.assignment.packages)} and files that you "
            "upload. If you do not use this import, delete it."
        )
    text = printable(raised.kind, 80) + place + (f": {message}" if message else "")
    return f"{text}{'' if text.endswith(('.', '?', '!')) else '.'} {remedy}".strip()


def _stop(suite: Suite, stopped: Stopped, allowance: int) -> str:
    limits = suite.assignment.limits
    if stopped is OUT_OF_TIME:
        return "did not get to finish, because earlier checks used up all of the upload's time."
    if stopped is CUT_SHORT:
        return (
            "ran far longer than this input needs, and was stopped early because a check above fails. "
            "Mend that first: a wrong result can keep a loop from ending."
        )
    return {
        Cause.CPU: f"ran out of its {limits.cpu_seconds * allowance:g} s of CPU time. Does every loop end?",
        Cause.WALL: f"was stopped after {limits.wall_seconds * allowance:g} s. Does it sleep or wait?",
        Cause.MEMORY: f"needed more than {limits.memory_mb} MB of memory. Is an array far too large?",
        Cause.PRINTED: f"printed more than {limits.output_mb} MB. Remove the prints from loops.",
        Cause.RESULT: f"returned more than {limits.output_mb} MB, or very long or deep lists.",
        Cause.DISK: f"wrote more than {scratch.MAX_BYTES >> 20} MB or {scratch.MAX_ENTRIES} files.",
        Cause.CRASH: f"crashed Python ({stopped.detail}).",
    }[stopped.cause]


def explain_loop(function: str, loop: Loop, where: Location | None) -> str:
    if loop.line is None:
        return f"{function} failed while its loops were being counted, so it cannot be called vectorized."
    line = where.label if where else "one line"
    fact = f"called a function {loop.count:,} times" if loop.disguised else f"ran {loop.count:,} times"
    slower = (
        f"; {float(f'{loop.slowdown:.2g}'):,.0f}x slower than the reference" if loop.slowdown >= 2 else ""
    )
    remedy = (
        "np.vectorize, apply_along_axis and map are loops too."
        if loop.disguised
        else "Operate on whole arrays instead."
    )
    return f"{function} loops over the samples: {line} {fact} on an input of size {LARGE}{slower}. {remedy}"
