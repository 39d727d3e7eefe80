"""Applies a mistake to the source of the reference."""

import ast
from functools import lru_cache

from grader.judge.check import Mistake
from grader.syntax import parse


def definitions(source: str) -> dict[str, ast.FunctionDef | ast.ClassDef]:
    return {
        node.name: node for node in parse(source).body if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }


@lru_cache(maxsize=32)
def _line_spans(source: str) -> dict[str, tuple[int, int | None]]:
    """Parsed once for all of an assignment's mistakes: the first student who fails waits for them."""
    return {name: (node.lineno - 1, node.end_lineno) for name, node in definitions(source).items()}


def apply_edits(source: str, mistake: Mistake) -> str:
    """Each text must stand once in the mistake's function or, failing that, once in the whole file."""
    first, last = _line_spans(source)[mistake.function]
    lines = source.split("\n")
    start = len("\n".join(lines[:first]))
    end = len("\n".join(lines[:last])) + 1
    places = []
    for old, new in mistake.edits.items():
        span = (start, end) if old in source[start:end] else (0, len(source))
        if (count := source.count(old, *span)) != 1:
            raise ValueError(f"{old!r} stands {count} times in the reference; quote a text that stands once")
        places.append((source.index(old, *span), old, new))
    for index, old, new in sorted(places, reverse=True):
        source = source[:index] + new + source[index + len(old) :]
    return source
