"""Cuts a version into functions, and each function into fragments of its normal form."""

import ast
import functools
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from grader.similarity.expressions import OWN_FUNCTION, lines_of, parameters
from grader.similarity.flow import Flow, Function
from grader.similarity.sources import Version, parse_what_parses
from grader.similarity.values import Lines, Value, needed_for

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

TOP_LEVEL = "(top level)"


@dataclass(frozen=True, eq=False)
class Unit:
    """A function, or the code outside all functions."""

    name: str
    source: int  # its place among the version's sources
    is_driver: bool  # it gives nothing back: `main`, a plot, a script
    text: int  # a hash of the body as written, but for white space and comments
    form: int  # a hash of all its fragments
    fragments: Integers  # distinct
    lines: NDArray[np.int32]  # the first and the last line of each fragment's outermost operation


@dataclass(frozen=True)
class _Definition:
    """Equal where two functions are sure to have the same normal form."""

    written: str
    outside: frozenset[tuple[str, str]]  # the global names that it may use, and their labels
    keep_dead: bool
    tree: Function = field(compare=False)


def units_of(version: Version, *, keep_dead: bool = False) -> tuple[list[Unit], list[str]]:
    """Also what could not be read. A template needs `keep_dead`: its supplied lines lead nowhere yet."""
    units: list[Unit] = []
    problems = list(version.problems)
    for number, source in enumerate(version.sources):
        try:
            tree, problem = parse_what_parses(source)
            units += _units(tree, source.text.split("\n"), number, keep_dead)
        except RecursionError, MemoryError:
            problem = f"{source.name} is nested too deeply to compare."
        problems += [problem] if problem else []
    return [unit for unit in units if len(unit.fragments)], problems


def all_fragments(units: Iterable[Unit]) -> Integers:
    return distinct(joined(unit.fragments for unit in units))


def joined(arrays: Iterable[Integers]) -> Integers:
    return np.concatenate([np.empty(0, np.int64), *arrays])


def distinct(numbers: Integers) -> Integers:
    """Sorted. On short arrays this is several times faster than `np.unique`."""
    numbers = np.sort(numbers)
    return np.concatenate([numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]])


def _units(tree: ast.Module, text: list[str], source: int, keep_dead: bool) -> Iterator[Unit]:
    top = Flow({})
    top.run(tree.body)
    yield _unit(TOP_LEVEL, source, True, 0, [*top.effects, *top.exits, *top.assigned])
    # Imports, functions and constants mean the same inside a function. A script's data does not.
    outside = {name: "global" if value.inputs else value.label for name, value in top.variables.items()}
    for function, _ in top.functions:
        written = "\n".join(text[function.lineno - 1 : function.end_lineno])
        mentioned = frozenset((name, label) for name, label in outside.items() if name in written)
        units, start = _function_units(_Definition(written, mentioned, keep_dead, function))
        yield from (
            replace(unit, source=source, lines=unit.lines + function.lineno - start) for unit in units
        )


@functools.lru_cache(maxsize=256)
def _function_units(definition: _Definition) -> tuple[list[Unit], int]:
    """With the line that they were found at. Supplied helpers and unchanged attempts are followed once."""
    units, keep_dead, start = [], definition.keep_dead, definition.tree.lineno
    text = definition.written.split("\n")
    pending = [(definition.tree, {name: Value(label) for name, label in definition.outside})]
    for function, around in pending:
        given = parameters(function.args)
        flow = Flow(around | given)
        flow.variables.setdefault(function.name, Value(OWN_FUNCTION))
        flow.run(function.body)
        pending += flow.functions
        results = [value for value in (*flow.results, *flow.stored) if value.label != "None"]
        results = results or [flow.variables[n] for n in given if _changed_in_place(flow.variables[n])]
        is_driver = not results or function.name == "main"
        results += flow.exits
        results += flow.effects if is_driver or keep_dead else []
        results += [*flow.assigned, *flow.variables.values()] if keep_dead else []
        units.append(_unit(function.name, 0, is_driver, _as_written(function, text, start), results))
    return units, start


def _changed_in_place(value: Value) -> bool:
    if value.label == "loop":
        return _changed_in_place(value.inputs[1])
    if value.label == "choice":
        return any(branch.label in ("store", "append()", "loop") for branch in value.inputs[1:])
    return value.label in ("store", "append()") or value.label.endswith("=")


def _as_written(function: Function, text: list[str], start: int) -> int:
    first = function.body[-1 if len(function.body) == 1 else ast.get_docstring(function, False) is not None]
    body = "".join(
        line.partition("#")[0] for line in text[first.lineno - start : lines_of(function)[1] - start + 1]
    )
    return zlib.crc32("".join(body.split()).encode(errors="replace"))


def _unit(name: str, source: int, is_driver: bool, text: int, results: list[Value]) -> Unit:
    found: dict[int, Lines] = {}
    for value in needed_for(results):
        for shape in value.fragments():
            found[shape] = value.lines
    fragments = np.fromiter(found, np.int64, len(found))
    lines = np.array(list(found.values()), np.int32)
    return Unit(name, source, is_driver, text, hash(frozenset(found)), fragments, lines)
