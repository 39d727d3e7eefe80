"""Imports inside the walls, where the folders on `sys.path` can no longer be listed."""

import importlib
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder

from sandbox.packages import importable, with_dependencies
from sandbox.readable import STANDARD_LIBRARY

# What real solutions import, wanted or added by an editor. Anything else works too, at its usual cost.
_STANDARD = "cmath copy csv dataclasses decimal fractions pprint statistics timeit typing unittest"
_SUBMODULES = {
    "numpy": "fft linalg ma polynomial random testing typing",
    "scipy": "integrate interpolate io linalg ndimage optimize spatial special stats",
    "matplotlib": "backends.backend_agg pyplot",
    "PIL": "Image PngImagePlugin",
}


def preload(packages: tuple[str, ...]) -> None:
    modules = _STANDARD.split()
    for package in with_dependencies(packages):
        if package.name in packages:
            modules += [module for module in package.modules if not module.startswith(("_", "pylab"))]
    for module in importable(packages) & _SUBMODULES.keys():
        modules += [f"{module}.{submodule}" for submodule in _SUBMODULES[module].split()]
    with warnings.catch_warnings(action="ignore"):
        for module in sorted(modules):
            importlib.import_module(module)


class DeclaredFinder:
    """Knows where each permitted top-level module lies. Any other is simply not found."""

    def __init__(self, packages: tuple[str, ...]) -> None:
        folders = [str(STANDARD_LIBRARY), str(STANDARD_LIBRARY / "lib-dynload")]
        names = {module.name for module in pkgutil.iter_modules(folders)} | importable(packages)
        self._specs = {name: PathFinder.find_spec(name) for name in names}

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return self._specs.get(name)

    def install(self) -> None:
        """Also forget the modules that only the sandbox imported, so that no upload can rely on them."""
        permitted = self._specs.keys() | sys.stdlib_module_names | {"__main__"}
        for name in list(sys.modules):
            if name.partition(".")[0] not in permitted and not name.startswith(("_", "cython_runtime")):
                _retired.append(sys.modules.pop(name))
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        sys.path.clear()


_retired: list[object] = []  # still in use, so they must not be torn down
