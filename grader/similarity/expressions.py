"""Turns expressions into values. Spellings that a copier swaps mechanically become one; the rest are kept."""

import ast
from collections.abc import Sequence

from grader.similarity.values import Lines, Value, choice, item, parameter, repeated, subscript

OWN_FUNCTION = "function"  # any that the file defines, since it may have been renamed
GLOBAL = "@"  # starts the label of an imported or built-in name
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_SYNONYMS = {"T": "transpose", "amin": "min", "amax": "max", "absolute": "abs", "flatten": "ravel"}
_OPERATORS = {"dot": "MatMult", "matmul": "MatMult", "multiply": "Mult", "divide": "Div", "power": "Pow"}
_NEUTRAL = {"Add": "0", "Sub": "0", "Mult": "1"}


def lines_of(node: ast.expr | ast.stmt) -> Lines:
    return node.lineno, node.end_lineno or node.lineno


class Scope:
    """What each variable holds at one point of the code."""

    def __init__(self, variables: dict[str, Value]) -> None:
        self.variables = variables
        self.stored: list[Value] = []  # assignments to attributes, which outlive the function

    def value(self, node: ast.expr) -> Value:
        if isinstance(node, ast.Name):
            return self.variables.get(node.id) or Value(GLOBAL + node.id)
        if isinstance(node, ast.Constant):
            huge = isinstance(node.value, int) and node.value.bit_length() > 64
            return Value("huge" if huge else repr(node.value))
        lines = lines_of(node)
        match node:
            case ast.Call():
                return self._call(node, lines)
            case ast.Subscript():
                return subscript(self.value(node.value), self.value(node.slice), lines)
            case ast.Attribute(value=ast.Name("self")):
                return self.variables.get(f"self.{node.attr}") or Value("field")
            case ast.Attribute():
                owner = self.value(node.value)
                if owner.label.startswith(GLOBAL):
                    return Value("None" if node.attr == "newaxis" else f"{owner.label}.{node.attr}")
                return Value(f"{_SYNONYMS.get(node.attr, node.attr)}()", (owner,), lines, f".{node.attr}")
            case ast.BinOp():
                return self.operation(self.value(node.left), node.op, node.right, lines)
            case ast.Tuple() | ast.List():
                return Value(type(node).__name__, [self.value(part) for part in node.elts], lines)
            case ast.Slice(None, None, None):
                return Value(":")
            case ast.Slice(lower, upper, step):
                bounds = zip((lower, upper, step), ("0", "None", "1"), strict=True)
                return Value(":", [self.value(b) if b else Value(default) for b, default in bounds], lines)
            case ast.Compare(left, [operator], [right]):
                label, sides = type(operator).__name__, [self.value(left), self.value(right)]
                return Value(_MIRRORED.get(label, label), sides[::-1] if label in _MIRRORED else sides, lines)
            case ast.UnaryOp(ast.USub(), ast.Constant() as number):
                return Value("-" + self.value(number).label)
            case ast.UnaryOp():
                return Value(type(node.op).__name__, (self.value(node.operand),), lines)
            case ast.BoolOp():
                return Value(type(node.op).__name__, [self.value(part) for part in node.values], lines)
            case ast.IfExp():
                return choice(self.value(node.test), self.value(node.body), self.value(node.orelse), lines)
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp():
                return self._as_loop(node.generators, Value("List"), "append()", [node.elt], lines)
            case ast.DictComp():
                stored = [node.key, node.value] if node.value else [node.key]  # as in {**d for d in ds}
                return self._as_loop(node.generators, Value("Dict"), "store", stored, lines)
            case ast.Lambda():
                return Value(
                    "lambda", (Scope(self.variables | parameters(node.args)).value(node.body),), lines
                )
            case ast.NamedExpr():
                self.assign(node.target, value := self.value(node.value))
                return value
            case ast.JoinedStr():
                return Value("text")
        parts = [self.value(part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
        return Value(type(node).__name__, parts, lines)

    def operation(self, left: Value, operator: ast.operator, right: ast.expr, lines: Lines) -> Value:
        label, other = type(operator).__name__, self.value(right)
        if isinstance(right, ast.Constant) and _NEUTRAL.get(label) == other.label:
            return left
        if label == "Add" and other.label == "List" and len(other.inputs) == 1:
            return Value("append()", (left, *other.inputs), lines)
        return Value(label, (left, other), lines)

    def assign(self, target: ast.expr, value: Value) -> None:
        lines = lines_of(target)
        match target:
            case ast.Name():
                self.variables[target.id] = value
            case ast.Tuple() | ast.List():
                for position, part in enumerate(target.elts):
                    self.assign(part, subscript(value, Value(str(position)), lines))
            case ast.Subscript():
                index = self.value(target.slice)
                indices = index.inputs if index.label == "Tuple" else [index]
                self.assign(target.value, Value("store", (self.value(target.value), *indices, value), lines))
            case ast.Attribute(ast.Name("self")):
                self.variables[f"self.{target.attr}"] = value
                self.stored.append(value)
            case ast.Attribute():
                self.assign(target.value, Value(f".{target.attr}=", (self.value(target.value), value), lines))
            case ast.Starred():
                self.assign(target.value, value)

    def _call(self, node: ast.Call, lines: Lines) -> Value:
        called = self.value(node.func)
        match called.label, node.args:
            case "@sum", [ast.GeneratorExp() | ast.ListComp() as terms]:
                return self._as_loop(terms.generators, Value("0"), "Add", [terms.elt], lines)
            case "@list", [ast.GeneratorExp() | ast.ListComp() as elements]:
                return self.value(elements)
            case (("@list" | "@dict"), []) if not node.keywords:
                return Value(called.label[1:].title())
        inputs = [self.value(argument) for argument in node.args]
        if called.label == "@range" and len(inputs) == 2 and inputs[0].label == "0":
            del inputs[0]
        keywords = sorted(node.keywords, key=lambda keyword: keyword.arg or "")
        inputs += [self.value(keyword.value) for keyword in keywords]
        inputs[:0] = called.inputs
        name = called.label.removeprefix(GLOBAL).removesuffix("()").rpartition(".")[2]
        if name in ("copy", "asarray") and len(inputs) == 1:
            return inputs[0]
        if name in (OWN_FUNCTION, "range") or called.spelling == ".append":
            return Value(name + "()", inputs, lines)
        spelling = " ".join([called.spelling or called.label, *(keyword.arg or "**" for keyword in keywords)])
        return Value(_OPERATORS.get(name) or f"{_SYNONYMS.get(name, name)}()", inputs, lines, spelling)

    def _as_loop(
        self,
        generators: Sequence[ast.comprehension],
        start: Value,
        step: str,
        parts: Sequence[ast.expr],
        lines: Lines,
    ) -> Value:
        """A comprehension, as the value of the loop that would build the same thing."""
        if not generators:
            return Value(step, (start, *map(self.value, parts)), lines)
        first, inner = generators[0], Scope(dict(self.variables))
        sequence = self.value(first.iter)
        inner.assign(first.target, item(sequence, lines))
        result = inner._as_loop(generators[1:], start, step, parts, lines)
        for test in reversed(first.ifs):
            result = choice(inner.value(test), result, start, lines)
        return repeated(sequence, result, lines)


def parameters(arguments: ast.arguments) -> dict[str, Value]:
    every = [
        *arguments.posonlyargs,
        *arguments.args,
        *arguments.kwonlyargs,
        arguments.vararg,
        arguments.kwarg,
    ]
    return {argument.arg: parameter(position) for position, argument in enumerate(every) if argument}
