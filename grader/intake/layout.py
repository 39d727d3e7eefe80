"""The files for the sandbox: the graded code at the root, and what lay beside it."""

import re
import sys
from collections.abc import Iterable, Sequence

from grader.intake import formats, limits, names
from grader.intake.notebook import Program
from grader.intake.upload import File, Source


class Layout:
    """Every path is relative, short, and not also a folder."""

    def __init__(self, importable: frozenset[str]) -> None:
        self.files: dict[str, bytes] = {}
        self.sources: dict[str, Source] = {}
        self.notes: list[str] = []
        self._importable = importable
        self._folders: set[str] = set()
        self._size = 0

    def place(self, path: str, program: Program) -> None:
        self._put(path, program.data)
        self.sources[path] = program.source
        self.notes += program.notes

    def free_path(self, file: File) -> str:
        """An unused module name like the file's own."""
        stem = re.sub(r"\W", "_", names.base(file.name).removesuffix(".py"), flags=re.ASCII)[:60]
        while f"{stem}.py" in self.files or self._shadowed(f"{stem}.py"):
            stem += "_"
        return f"{stem}.py"

    def surround(self, roots: Iterable[str], files: Sequence[tuple[File, Source | None]]) -> None:
        """Adds what lies under the roots, while there is room: code first, then the nearest and smallest."""
        beside = [
            (file.name.removeprefix(root), file, source)
            for root in roots
            for file, source in files
            if file.name.startswith(root) and not formats.is_notebook(file)
        ]
        beside.sort(key=lambda b: (b[0].count("/") + 2 * (not b[0].endswith(".py")), len(b[1].data), b[0]))
        paths = {path for path, _, _ in beside}
        shadows: dict[str, None] = {}
        left_out = []
        for path, file, source in beside:
            top = path.partition("/")[0]
            if self._shadowed(path) and (top == path or f"{top}/__init__.py" in paths):
                shadows[top] = None
            elif path in self.files:
                continue
            elif not self._fits(path, file.data):
                left_out.append(path)
            else:
                self._put(path, file.data)
                if path.endswith(".py"):
                    self.sources[path] = source or Source(path, formats.module_text(file.data))
        self.notes += [_shadow_note(top) for top in list(shadows)[:5]]
        if left_out:
            self.notes.append(
                f"Kept, but past the limits of what your code can open: {names.listing(left_out, 3)}."
            )

    def _put(self, path: str, data: bytes) -> None:
        self.files[path] = data
        self._folders |= _parents(path)
        self._size += len(data)

    def _shadowed(self, path: str) -> bool:
        top, slash, _ = path.partition("/")
        if not slash and not top.endswith(".py"):
            return False
        module = top if slash else top.removesuffix(".py")
        return module in sys.stdlib_module_names or module in self._importable

    def _fits(self, path: str, data: bytes) -> bool:
        if len(path.encode()) > limits.MAX_LAID_OUT_PATH or path.count("/") > limits.MAX_LAID_OUT_DEPTH:
            return False
        parents = _parents(path)
        return (
            len(self.files) + len(self._folders) + len(parents - self._folders) < limits.MAX_LAID_OUT_ENTRIES
            and self._size + len(data) <= limits.MAX_LAID_OUT_BYTES
            and not (path.endswith(".py") and len(data) > limits.MAX_MODULE_BYTES)
            and path not in self._folders
            and self.files.keys().isdisjoint(parents)
        )


def _parents(path: str) -> set[str]:
    parts = path.split("/")
    return {"/".join(parts[:n]) for n in range(1, len(parts))}


def _shadow_note(top: str) -> str:
    module = top.removesuffix(".py")
    return (
        f"Your {top} was left out: it would shadow the real {module} module, "
        f"which is what `import {module}` gives here. Rename it if your code needs it."
    )
