"""Runs the benchmarks named on the command line, or all of them."""

import compileall
import importlib
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
HERE = Path(__file__).parent

names = sys.argv[1:] or [module.name for module in pkgutil.iter_modules([HERE]) if module.name != "__main__"]
if len(names) > 1:  # each in a process of its own, so that none inherits another's memory
    for name in names:
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)
elif hasattr(module := importlib.import_module(f"benchmarks.{names[0]}"), "main"):
    for folder in (HERE.parent / "grader", HERE.parent / "sandbox"):  # pip has compiled the rest
        compileall.compile_dir(folder, quiet=2)
    print(f"\n## {module.__doc__.splitlines()[0]}\n", flush=True)
    module.main()
