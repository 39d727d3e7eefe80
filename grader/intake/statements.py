"""Splits a cell into top-level statements, each with the global names that it binds, changes and uses."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from grader.intake.cells import dedent
from grader.intake.outline import outline
from grader.syntax import parse

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MUTATORS = frozenset({"append", "extend", "insert", "update", "add", "setdefault", "fill", "sort"})
_IMPORTED = re.compile(r"^(?:lazy )?(?:import|from) .*\b(\w++)[ \t]*+$", re.MULTILINE)


class Kind(Enum):
    IMPORT = auto()
    DEFINITION = auto()
    ASSIGNMENT = auto()  # also an if, try or with that binds a name
    ACTION = auto()  # a loop, a call, or a change to an object
    BROKEN = auto()  # a whole cell with a syntax error


@dataclass(frozen=True, eq=False)
class Statement:
    kind: Kind
    cell: int
    line: int
    text: str
    binds: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()


@dataclass
class _Names:
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)
    declared_global: set[str] = field(default_factory=set)


def statements(cell: int, text: str) -> list[Statement]:
    """Raises RecursionError or MemoryError where the code is nested too deeply for Python."""
    try:
        tree = parse(text)
    except SyntaxError, ValueError:
        binds = frozenset([*outline(text), *_IMPORTED.findall(text)])
        return [Statement(Kind.BROKEN, cell, 1, text.rstrip(), binds)]
    lines = text.encode().split(b"\n")
    return [_statement(cell, node, lines) for node in _top_level(tree.body)]


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """One import for each name, so that each can fail alone. In a notebook, `__main__` blocks do run."""
    for node in body:
        match node:
            case ast.If(test=ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
                yield from _top_level(node.body)
            case ast.Import(aliases):
                yield from (ast.copy_location(ast.Import([alias]), alias) for alias in aliases)
            case ast.ImportFrom(module, aliases, level) if len(module or "") + level < 200:
                yield from (ast.copy_location(ast.ImportFrom(module, [a], level), a) for a in aliases)
            case ast.Pass():
                pass
            case _:
                yield node


def _statement(cell: int, node: ast.stmt, lines: list[bytes]) -> Statement:
    names, line = _names([node]), node.lineno
    if isinstance(node, ast.Import | ast.ImportFrom):
        return Statement(Kind.IMPORT, cell, line, ast.unparse(node), frozenset(names.binds))
    if isinstance(node, _DEFINITIONS):
        kind = Kind.DEFINITION
        line = min([line, *(decorator.lineno for decorator in node.decorator_list)])
    elif names.binds and not isinstance(node, ast.For | ast.While | ast.Expr):
        kind = Kind.ASSIGNMENT
    else:
        kind = Kind.ACTION
    own = lines[line - 1 : node.end_lineno]
    own[-1] = own[-1][: node.end_col_offset]
    before, own[0] = own[0][: node.col_offset], own[0][node.col_offset :]
    text = b"\n".join(own).decode(errors="replace")
    if before.isspace():
        text = dedent(text, before.decode())
    return Statement(kind, cell, line, text, *map(frozenset, (names.binds, names.changes, names.uses)))


def _names(body: Iterable[ast.AST]) -> _Names:
    """The names of one scope. Inner scopes add only what they take from outside."""
    found, pending = _Names(), list(body)
    while pending:
        node = pending.pop()
        match node:
            case ast.Name(name, context):
                (found.binds if isinstance(context, ast.Store) else found.uses).add(name)
            case ast.alias(name, alias):
                found.binds.add(alias or name.partition(".")[0])
            case ast.Global(declared):
                found.declared_global.update(declared)
            case ast.ExceptHandler(name=str(name)):
                found.binds.add(name)
            case ast.AugAssign(ast.Name(name)):
                found.changes.add(name)
                found.uses.add(name)
            case ast.Attribute(owner, ctx=ast.Store()) | ast.Subscript(owner, ctx=ast.Store()):
                found.changes.update(_root(owner))
            case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in _MUTATORS:
                found.changes.update(_root(owner))
        if isinstance(node, _DEFINITIONS):
            found.binds.add(node.name)
        outside, free = _enter(node)
        found.uses |= free
        pending += outside
    return found


def _enter(node: ast.AST) -> tuple[Iterable[ast.AST], set[str]]:
    """The parts of the node that run in the enclosing scope, and the free names of the rest."""
    if isinstance(node, _COMPREHENSIONS):
        first = node.generators[0]
        rest = [child for child in ast.iter_child_nodes(node) if child is not first]
        inner = _names([first.target, *first.ifs, *rest])
        return [first.iter], inner.uses - inner.binds
    if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return ast.iter_child_nodes(node), set()
    body: list[ast.AST] = [*node.body] if isinstance(node.body, list) else [node.body]
    inner, inside = _names(body), set(body)
    outside = [child for child in ast.iter_child_nodes(node) if child not in inside]
    if isinstance(node, ast.ClassDef):  # methods do not see the class's own names
        return outside, inner.uses
    a = node.args
    parameters = {p.arg for p in (*a.posonlyargs, *a.args, *a.kwonlyargs, a.vararg, a.kwarg) if p}
    return outside, (inner.uses - inner.binds - parameters) | inner.declared_global


def _root(node: ast.expr) -> list[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return [node.id] if isinstance(node, ast.Name) else []
