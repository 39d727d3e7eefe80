"""Follows the statements of one function, to learn which values it gives back and how they come about."""

import ast
from collections.abc import Sequence

from grader.similarity.expressions import GLOBAL, OWN_FUNCTION, Scope, lines_of
from grader.similarity.values import Lines, Value, choice, item, repeated

Function = ast.FunctionDef | ast.AsyncFunctionDef

_MUTATORS = frozenset(
    {"append", "appendleft", "extend", "insert", "update", "add", "remove", "discard", "pop", "popleft"}
    | {"clear", "fill", "sort", "reverse", "resize", "setdefault"}
)


class Flow(Scope):
    def __init__(self, variables: dict[str, Value]) -> None:
        super().__init__(variables)
        self.results: list[Value] = []  # returned or yielded
        self.exits: list[Value] = []  # the conditions under which it leaves a loop or returns
        self.effects: list[Value] = []  # calls whose result is not used: printing, drawing, saving
        self.assigned: list[Value] = []  # dead or not
        self.functions: list[tuple[Function, dict[str, Value]]] = []  # each with the variables around it

    def run(self, body: Sequence[ast.stmt]) -> ast.stmt | None:
        """The statement that leaves the block early, if one always does."""
        for statement in body:
            if leaving := self._step(statement):
                return leaving
        return None

    def _step(self, node: ast.stmt) -> ast.stmt | None:
        match node:
            case ast.Assign():
                self.assigned.append(value := self.value(node.value))
                for target in node.targets:
                    self.assign(target, value)
            case ast.Expr():
                self._expression(node.value)
            case ast.AugAssign():
                self.assign(
                    node.target, self.operation(self.value(node.target), node.op, node.value, lines_of(node))
                )
            case ast.AnnAssign(value=ast.expr() as given):
                self.assign(node.target, self.value(given))
            case ast.Return():
                self.results += [self.value(node.value)] if node.value else []
                return node
            case ast.Break() | ast.Continue():
                return node
            case ast.If():
                return self._branch(node)
            case ast.For() | ast.AsyncFor():
                self._loop(self.value(node.iter), node.target, node.body, lines_of(node.iter))
                self.run(node.orelse)
            case ast.While():
                self._while(node)
            case ast.With() | ast.AsyncWith():
                for entered in node.items:
                    if entered.optional_vars:
                        self.assign(entered.optional_vars, self.value(entered.context_expr))
                return self.run(node.body)
            case ast.Try() | ast.TryStar():
                self.run([*node.body, *node.orelse])
                for handler in node.handlers:
                    self._either(Value("error"), handler.body, [], (handler.lineno, handler.lineno))
                self.run(node.finalbody)
            case ast.Match():
                for case in node.cases:
                    self._either(self.value(node.subject), case.body, [], lines_of(node.subject))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.variables[node.name] = Value(OWN_FUNCTION)
                self.functions.append((node, self.variables))
            case ast.ClassDef():
                self.variables[node.name] = Value(OWN_FUNCTION)
                self.run([part for part in node.body if isinstance(part, Function | ast.ClassDef)])
            case ast.Import():
                for alias in node.names:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    self.variables[alias.asname or module] = Value(GLOBAL + module)
            case ast.ImportFrom():
                for alias in node.names:
                    self.variables[alias.asname or alias.name] = Value(f"{GLOBAL}{node.module}.{alias.name}")
        return None

    def _expression(self, node: ast.expr) -> None:
        match node:
            case ast.Yield() | ast.YieldFrom():
                self.results.append(self.value(node))
            case ast.Call(ast.Attribute(owner, method)) if (
                method in _MUTATORS and self.value(owner).label[0] != GLOBAL
            ):
                self.assign(owner, self.value(node))
            case ast.Call() | ast.Await():
                self.effects.append(self.value(node))

    def _branch(self, node: ast.If) -> ast.stmt | None:
        test = self.value(node.test)
        if (known := _truth(node.test)) is not None:
            return self.run(node.body if known else node.orelse)
        return self._either(test, node.body, node.orelse, lines_of(node.test))

    def _either(
        self, test: Value, yes: Sequence[ast.stmt], no: Sequence[ast.stmt], lines: Lines
    ) -> ast.stmt | None:
        before = dict(self.variables)
        yes_leaves = self.run(yes)
        if_yes = dict(self.variables)
        self.variables.update(before)
        no_leaves = self.run(no)
        if leaving := yes_leaves or no_leaves:
            self.exits.append(choice(test, Value(type(leaving).__name__), Value("stay"), lines).inputs[0])
        if not isinstance(yes_leaves, ast.Return):
            for name, value in if_yes.items():
                if (other := self.variables[name]) is not value:
                    only_yes = isinstance(no_leaves, ast.Return)
                    self.variables[name] = value if only_yes else choice(test, value, other, lines)
        return yes_leaves and no_leaves

    def _while(self, node: ast.While) -> None:
        lines = lines_of(node.test)
        if _truth(node.test) is False:
            return
        match node.test:
            case ast.Compare(ast.Name(name) as counter, [ast.Lt()], [end]) | ast.Compare(
                end, [ast.Gt()], [ast.Name(name) as counter]
            ) if any(_counts(statement, name) for statement in node.body):
                start = self.value(counter)
                bounds = [self.value(end)] if start.label == "0" else [start, self.value(end)]
                body = [statement for statement in node.body if not _counts(statement, name)]
                self._loop(Value("range()", bounds, lines), counter, body, lines)
            case _:
                self._loop(Value("while", (self.value(node.test),), lines), None, node.body, lines)
        self.run(node.orelse)

    def _loop(self, sequence: Value, target: ast.expr | None, body: Sequence[ast.stmt], lines: Lines) -> None:
        """Follows one round. A variable that it changes stays alive as long as its first value is."""
        if target:
            self.assign(target, item(sequence, lines))
        before = dict(self.variables)
        self.run(body)
        for name, value in self.variables.items():
            if (first := before.get(name)) and first is not value:
                self.variables[name] = repeated(sequence, value, lines)
                first.later += (self.variables[name],)


def _counts(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.AugAssign(ast.Name(target), ast.Add(), ast.Constant(1)):
            return target == name
        case ast.Assign([ast.Name(target)], ast.BinOp(ast.Name(source), ast.Add(), ast.Constant(1))):
            return target == source == name
    return False


def _truth(test: ast.expr) -> bool | None:
    """None unless the test is made of constants."""
    match test:
        case ast.Constant(constant):
            return bool(constant)
        case ast.Compare(ast.Constant(int(a)), [operator], [ast.Constant(int(b))]):
            return {ast.Eq: a == b, ast.NotEq: a != b, ast.Lt: a < b, ast.Gt: a > b}.get(type(operator))
    return None
