"""Runs the benchmarks named on the command line, or all of them."""

import compileall
import importlib
import os
import pkgutil
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
HERE = Path(__file__).parent

for folder in (HERE.parent / "grader", HERE.parent / "sandbox"):  # pip has compiled the rest
    compileall.compile_dir(folder, quiet=2)

for name in sys.argv[1:] or [module.name for module in pkgutil.iter_modules([HERE])]:
    if name != "__main__" and hasattr(module := importlib.import_module(f"benchmarks.{name}"), "main"):
        print(f"\n## {module.__doc__.splitlines()[0]}\n", flush=True)
        module.main()
