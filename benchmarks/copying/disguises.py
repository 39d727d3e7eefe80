"""What a copier does to a file. Each disguise changes a function in place and keeps what it computes."""

import ast
import re

from benchmarks.copying.students import GRADED

_JUNK = [
    "{v} = {n}",
    "{v} = np.zeros({n})",
    "{v} = [{n} * q for q in range({n})]",
    "{v} = str({arg})\n{v} = len({v}) + {n}",
    "if False:\n    print({arg}, {n})",
    "{v} = 0\nfor {v}_i in range({n}):\n    {v} += {v}_i",
    "assert len(str({arg})) > 0",
]
_MIRROR = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
_SYNONYMS = {
    r"np\.min\(": "np.amin(",
    r"np\.zeros\(": "0 * np.ones(",
    r"\b(\w+)\.shape\[0\]": r"len(\1)",
    r"\b(\w+)\.shape\[1\]": r"np.size(\1, 1)",
    r"(?<![\w.])(\w+)\.T\b": r"np.transpose(\1)",
    r"np\.(argmin|min|mean|sum)\((\w+), axis=": r"np.\1(\2, ",
    r"np\.newaxis": "None",
    r"np\.inf\b": "float('inf')",
    r"\b(\w+)\.copy\(\)": r"np.copy(\1)",
}


def _blocks(function):
    found = [getattr(node, part, None) for node in ast.walk(function) for part in ("body", "orelse")]
    return [block for block in found if isinstance(block, list) and block]


def _names(node):
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def _fresh(rng):
    return rng.choice(["tmp", "val", "aux", "res", "buf"]) + str(rng.randrange(10**6))


def _code(text):
    return ast.parse(text).body


def _rewrite(function, change):
    """Replaces each simple or compound statement by the statements that `change` gives for it, if any."""
    for block in _blocks(function):
        block[:] = [new for statement in block for new in change(statement) or [statement]]


def rename(function, rng):
    stored = {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    names = {name: _fresh(rng) for name in sorted(stored - {a.arg for a in function.args.args})}
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)


def reorder(function, rng):
    def writes(statement):
        return {name for target in statement.targets for name in _names(target)}

    for block in _blocks(function):
        for n in range(len(block) - 1):
            a, b = block[n : n + 2]
            plain = isinstance(a, ast.Assign) and isinstance(b, ast.Assign)
            if plain and not (writes(a) & _names(b) or writes(b) & _names(a)) and rng.random() < 0.8:
                block[n : n + 2] = b, a


def dead_code(function, rng):
    for block in _blocks(function):
        for _ in range(rng.randint(0, 1 + len(block) // 2)):
            junk = rng.choice(_JUNK).format(
                v=_fresh(rng), n=rng.randint(1, 9), arg=function.args.args[-1].arg
            )
            block.insert(rng.randrange(len(block)), ast.Module(_code(junk), []))
        block[:] = [s for part in block for s in (part.body if isinstance(part, ast.Module) else [part])]


def temporaries(function, rng):
    def hoist(node, before):
        match node:
            case ast.Call(args=[_, *_] as parts):
                parts[:] = [named(part, before) for part in parts]
            case ast.BinOp():
                node.left, node.right = named(node.left, before), named(node.right, before)

    def named(node, before):
        hoist(node, before)
        if not isinstance(node, ast.Call | ast.BinOp | ast.Subscript) or rng.random() < 0.4:
            return node
        name = _fresh(rng)
        before += _code(f"{name} = {ast.unparse(node)}")
        return ast.Name(name, ast.Load())

    def change(statement):
        before = []
        if isinstance(statement, ast.Assign | ast.Return | ast.AugAssign):
            hoist(statement.value, before)
        return [*before, statement]

    _rewrite(function, change)


def swap_loops(function, rng):
    def change(statement):
        text, v = ast.unparse, _fresh(rng)
        match statement:
            case (
                ast.Assign(value=ast.ListComp() as made)
                | ast.Assign(value=ast.Call(args=[ast.ListComp() as made]))
            ):
                over = made.generators[0]
                loop = f"{v} = []\nfor {text(over.target)} in {text(over.iter)}: {v}.append({text(made.elt)})"
                return _code(f"{loop}\n{text(statement).replace(text(made), v)}")
            case ast.For(target, over, [ast.Expr(ast.Call(ast.Attribute(owner, "append"), [element]))]):
                return _code(f"{text(owner)} += [{text(element)} for {text(target)} in {text(over)}]")
            case ast.For(ast.Name(i), ast.Call(ast.Name("range"), [end]), body) if not any(
                isinstance(node, ast.Continue) for node in ast.walk(statement)
            ):
                start, loop = _code(f"{i} = 0\nwhile {i} < {text(end)}: {i} += 1")
                loop.body[:0] = body
                return [start, loop]

    _rewrite(function, change)


def mirror(function, rng):
    for node in ast.walk(function):
        match node:
            case ast.Compare(left, [operator], [right]) if type(operator) in _MIRROR and rng.random() < 0.7:
                node.left, node.ops, node.comparators = right, [_MIRROR[type(operator)]()], [left]
            case ast.BinOp(left, ast.Mult() | ast.Add(), right) if rng.random() < 0.7:
                node.left, node.right = right, left
            case ast.If(test, body, [_, *_] as other) if rng.random() < 0.7:
                node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), test), other, body


def synonyms(function, rng):
    """Other library calls for the same thing. The normal form does not undo this."""
    text = ast.unparse(function)
    for old, new in _SYNONYMS.items():
        if rng.random() < 0.7:
            text = re.sub(old, new, text)
    function.body = _code(text)[0].body


def wrap(function, rng):
    """Calls that change nothing, but are not dead. The normal form does not undo this."""
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Name()], ast.Call(ast.Attribute(ast.Name("np"))) as call) if (
                rng.random() < 0.5
            ):
                node.value = _code(f"np.asarray({ast.unparse(call)})[()]")[0].value


def extract(function, rng):
    """Moves expressions into functions of their own. The normal form does not undo this."""
    local = {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    local |= {argument.arg for argument in function.args.args}

    def change(statement):
        if not isinstance(statement, ast.Assign) or rng.random() < 0.6:
            return None
        value = ast.unparse(statement.value)
        if len(value) < 30 or " for " in value or " if " in value:
            return None
        call = f"{_fresh(rng)}({', '.join(sorted(_names(statement.value) & local))})"
        statement.value = _code(call)[0].value
        return [*_code(f"def {call}: return {value}"), statement]

    _rewrite(function, change)


MECHANICAL = [reorder, mirror, swap_loops, temporaries, dead_code]
REWRITING = [synonyms, wrap, extract]


def disguised(text, rng, disguises, only=GRADED):
    """Always renames and lays the file out anew, with its functions in another order."""
    tree = ast.parse(text)
    places = [n for n, node in enumerate(tree.body) if isinstance(node, ast.FunctionDef)]
    functions = [tree.body[n] for n in places]
    for function in functions:
        if function.name in only:
            for disguise in [*disguises, rename]:
                disguise(function, rng)
    for n, function in zip(places, rng.sample(functions, len(functions)), strict=True):
        tree.body[n] = function
    return ast.unparse(tree) + "\n"


def transplanted(source, host, names):
    """The host's file with the named functions of the source, and the source's imports."""
    given, tree = ast.parse(source).body, ast.parse(host)
    taken = {node.name: node for node in given if getattr(node, "name", None) in names}
    tree.body = [taken.get(getattr(node, "name", None), node) for node in tree.body]
    tree.body[:0] = [node for node in given if isinstance(node, ast.ImportFrom)]
    return ast.unparse(tree)
