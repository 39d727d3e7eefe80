"""Sample uploads, made from an assignment's reference and its known mistakes."""

import re
from collections.abc import Mapping

from grader.intake.upload import File
from grader.judge.suite import Suite

KINDS = ("right", "wrong", "slow")

_ENDLESS = """

def {name}(*args, **kwargs):
    step, error = 0, 1.0
    while error > 1e-6:
        step += 1
    return error
"""


def sample(suite: Suite, kind: str) -> list[File]:
    if kind == "right":
        return as_files(suite.solution)
    for mistake in suite.mistakes:
        if mistake.slow == (kind == "slow"):
            return as_files(suite.spoiled(mistake))
    return as_files(_with_endless_loop(suite))


def as_files(sources: Mapping[str, str]) -> list[File]:
    return [File(name, text.encode()) for name, text in sources.items()]


def _with_endless_loop(suite: Suite) -> dict[str, str]:
    sources = dict(suite.solution)
    for name in (mistake.function for mistake in suite.mistakes):
        for file, text in sources.items():
            if re.search(rf"^(def|class) {re.escape(name)}\b", text, re.MULTILINE):
                return sources | {file: text + _ENDLESS.format(name=name)}
    return {
        file: text + _ENDLESS.format(name="converge") + "\n\nconverge()\n" for file, text in sources.items()
    }
