"""Makes the students' template from the reference, so that nothing is written twice."""

import ast
import re
from collections.abc import Iterator

from grader.judge.examples import TEST_FILE, examples_test
from grader.judge.suite import Suite
from grader.syntax import parse


def template_files(suite: Suite) -> dict[str, str]:
    return template_modules(suite) | {TEST_FILE: examples_test(suite)}


def template_modules(suite: Suite) -> dict[str, str]:
    return {name: _blank(suite, source) for name, source in suite.solution.items()}


def withheld(suite: Suite, source: str) -> Iterator[tuple[ast.stmt, bool]]:
    """What students do not get, each with whether it stays as a stub or goes altogether."""
    to_write = {*suite.functions, *suite.assignment.ungraded}
    for node in parse(source).body:
        if _is_private(node):
            yield node, False
        elif isinstance(node, ast.FunctionDef) and node.name in to_write:
            yield node, True
        elif isinstance(node, ast.ClassDef) and node.name in to_write:
            supplied = {f"{node.name}.__init__", *suite.assignment.supplied}
            for member in node.body:
                if _is_private(member):
                    yield member, False
                elif isinstance(member, ast.FunctionDef) and f"{node.name}.{member.name}" not in supplied:
                    yield member, True


def _is_private(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
            names = [name]
        case ast.Assign(targets=targets):
            names = [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]
        case _:
            return False
    return any(name.startswith("_") and not name.endswith("__") for name in names)


def _blank(suite: Suite, source: str) -> str:
    lines = source.split("\n")
    for node, stub in reversed(list(withheld(suite, source))):
        if stub:
            assert isinstance(node, ast.FunctionDef)
            lines[node.lineno - 1 : _end(lines, node)] = _stub(lines, node)
        else:
            start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
            while start and _is_comment(lines[start - 1]):
                start -= 1
            lines[start : _end(lines, node)] = []
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).rstrip() + "\n"


def _stub(lines: list[str], node: ast.FunctionDef) -> list[str]:
    first = node.body[0]
    indent = " " * (node.col_offset + 4)
    if ast.get_docstring(node) is not None and first.lineno > node.lineno:
        head = lines[node.lineno - 1 : first.end_lineno]
        indent = lines[first.lineno - 1][: first.col_offset]
    else:
        returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        margin = lines[node.lineno - 1][: node.col_offset]
        head = [f"{margin}def {node.name}({ast.unparse(node.args)}){returns}:"]
    return [*head, f"{indent}raise NotImplementedError"]


def _end(lines: list[str], node: ast.stmt) -> int:
    """Past the node, and past the comments that trail inside it."""
    end = node.end_lineno or node.lineno
    for number, line in enumerate(lines[end:], end + 1):
        if _is_comment(line) and line.index("#") > node.col_offset:
            end = number
        elif line.strip():
            break
    return end


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
