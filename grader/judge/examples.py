"""Writes the public examples as a test that needs nothing but numpy."""

import dataclasses
import functools
import inspect
import re
import textwrap
import threading
from collections.abc import Sequence

from grader.judge import compare
from grader.judge.cases import Case
from grader.judge.check import Check
from grader.judge.feedback.snippet import imports, literal, statements
from grader.judge.suite import Suite
from grader.judge.trying import try_cases
from sandbox import codec
from sandbox.facts import Outcome, Returned
from sandbox.server import Server

TEST_FILE = "test_examples.py"
_MAX_CHARACTERS = 20_000  # of one example
_generators = threading.Lock()  # numpy's global one is seeded here, and the site calls from many threads

_HEAD = '''"""The public examples of {title}. Run `python {file}` beside your solution.

The grader also tries hidden inputs{left_out}.
"""

import unittest

'''
_BASE = """

def optional(test):
    def run(self):
        try:
            test(self)
        except (ImportError, NotImplementedError):
            self.skipTest("optional, and not written")

    return run


class Examples(unittest.TestCase):
    def expect(self, actual, expected, path, **likeness):
        for difference in differences(actual, expected, Likeness(**likeness), path):
            self.fail(f"{difference.problem}\\nexpected: {difference.expected}\\nactual: {difference.actual}")
"""


class _Reference:
    """Answers as a program would, from the reference in this very process."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self._server = Server("", suite.reference)

    def begin(self, function: str, *, hidden: bool) -> None:
        return None

    def ask(self, questions: Sequence[bytes]) -> list[Outcome]:
        return [Returned(codec.decode(self._server.answer(question))[1]) for question in questions]

    def take_output(self) -> str:
        return ""


@functools.lru_cache(maxsize=64)
def examples_test(suite: Suite) -> str:
    with _generators:
        methods = {check: _method(suite, check) for check in suite.checks}
    left_out = ",\nand properties of results that may rightly differ from the reference's"
    head = _HEAD.format(
        title=suite.assignment.name, file=TEST_FILE, left_out="" if all(methods.values()) else left_out
    )
    comparison = inspect.getsource(compare).split('"""\n', 1)[1].strip()
    tests = "".join(f"\n{textwrap.indent(method, '    ')}\n" for method in methods.values() if method)
    return f'{head}{comparison}\n{_BASE}{tests}\n\nif __name__ == "__main__":\n    unittest.main()\n'


def _method(suite: Suite, check: Check) -> str:
    examples = [_example(suite, check, case) for case in suite.public_cases(check)]
    code = "\n\n".join(example for example in examples if 0 < len(example) <= _MAX_CHARACTERS)
    if not code:
        return ""
    body = textwrap.indent("\n".join([*imports(suite, code), "", code]), "    ")
    decorator = "" if check.required else "@optional\n"
    return f"{decorator}def test_{re.sub(r'[^a-zA-Z0-9]+', '_', check.name)}(self):\n{body}"


def _example(suite: Suite, check: Check, case: Case) -> str:
    """Nothing, if the check tests properties: then the reference's answer is not the only right one."""
    [trial] = try_cases(_Reference(suite), check, [case])
    if trial.tests_properties or not trial.comparisons:
        return ""
    lines = statements(suite, trial)
    for path, expected, likeness in trial.comparisons:
        settings = ", ".join(
            f"{key}={value}" for key, value in dataclasses.asdict(likeness).items() if value is not False
        )
        lines += [f"expected = {literal(expected)}", f"self.expect({path}, expected, {path!r}, {settings})"]
    return "\n".join(lines)
