"""Writes independent solutions from the ways in k_means.txt.

There `=== name` starts a function or a `$part`, `---` parts its ways, and `<<a || b>>` is a choice.
The n-th way or choice is taken 1/n as often as the first, and a student writes a part the same way each time.
"""

import functools
import re
import textwrap
from pathlib import Path

from grader.course.catalog import bundled_root

REFERENCE = (bundled_root() / "reference/rpz/kmeans/kmeans.py").read_text()
_SECTIONS = re.split(r"^=== (.*)\n", Path(__file__).with_name("k_means.txt").read_text(), flags=re.M)[1:]
_WAYS = {name: text.rstrip().split("\n---\n") for name, text in zip(*[iter(_SECTIONS)] * 2, strict=True)}
GRADED = {name.partition("(")[0]: name for name in _WAYS if name[0] != "$"}
YEARS = 3

_SYNONYMS = [
    ["dists", "distances", "D", "dist_matrix", "all_d"],
    ["best", "best_one", "lowest", "winner"],
    ["total", "s", "acc", "cur_sum"],
    ["r", "u", "rnd", "rand_val"],
    ["j", "ci", "cl", "k_i"],
    ["labels", "lab", "assignment"],
    ["cumulative", "cs", "cdf", "cum_w"],
    ["idx", "index", "ind"],
]
_METHODS = {"sum", "mean", "min", "max", "argmin", "argmax", "cumsum", "any", "all"}
_ARRAYS = {"dists", "members", "mask", "onehot", "sq_dists", "weights", "gaps", "table", "g"}


def popular(rng, options):
    return rng.choices(options, [1 / n for n in range(1, len(options) + 1)])[0]


def independent(rng, year):
    @functools.cache
    def written(name):
        text = popular(rng, _WAYS[name])
        text = re.sub(r"<<(.*?)>>(?!>)", lambda m: popular(rng, m[1].split(" || ")), text)
        text = re.sub(r"^( +)(\$\w+)$", lambda m: textwrap.indent(written(m[2]), m[1]), text, flags=re.M)
        return re.sub(r"\$\w+", lambda m: written(m[0]), text)

    methods, sizes, debugs = rng.random() < 0.3, rng.random() < 0.5, rng.random() < 0.2
    functions = []
    for signature in GRADED.values():
        body = written(signature)
        if sizes and written("$n") in body and "(x" in signature:
            body = f"    n = {written('$n')}\n" + body.replace(written("$n"), "n")
        if debugs and rng.random() < 0.4:
            body = f"    print({signature.partition('(')[0]!r})\n{body}"
        if methods:
            body = re.sub(r"np\.(\w+)\((\w+)(?:, |(?=\)))", _as_method, body)
        functions.append(f"def {signature}:\n{body}\n")
    text = "\n\n".join(functions)
    for synonyms in _SYNONYMS:
        text = re.sub(rf"\b{synonyms[0]}\b", popular(rng, synonyms), text)
    return _file(text, year)


def template(year):
    start = textwrap.indent(re.sub(r"<<(\w+).*>>", r"\1", _WAYS["$start"][0]), "    ") + "\n"
    stubs = [
        f"def {signature}:\n{start * (name == 'k_means')}    raise NotImplementedError\n"
        for name, signature in GRADED.items()
    ]
    return _file("\n\n".join(stubs), year)


def _as_method(call):
    return f"{call[2]}.{call[1]}(" if call[1] in _METHODS and call[2] in _ARRAYS else call[0]


def _file(functions, year):
    scipy = "from scipy.spatial.distance import cdist\n" * ("cdist" in functions)
    return f"import numpy as np\n{scipy}\n\n{functions}\n\n{_supplied(year)}"


@functools.cache
def _supplied(year):
    """The lab's own helpers and `main`, of which each year has a slightly different edition."""
    text = REFERENCE.partition("# Supplied helpers\n")[2].lstrip()
    edits = [
        {},
        {".sum(axis=(0, 1))": ".sum(axis=0).sum(axis=0)", "np.array([lr, ud])": "np.vstack((lr, ud))"},
        {"w // 2": "int(w / 2)", "h // 2": "int(h / 2)", "np.repeat(mu,": "np.repeat(mu.astype(float),"},
    ]
    for old, new in edits[year].items():
        text = text.replace(old, new)
    return text.replace("4, np.inf)", f"{4 + year}, {('np.inf', '100', 'max_iter=50')[year]})")
