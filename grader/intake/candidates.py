"""The files of an upload that may hold graded code, each read only when a choice depends on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.intake import formats, limits, names
from grader.intake.cells import code_cells
from grader.intake.notebook import Notebook, Program, written_files
from grader.intake.outline import Definition, outline
from grader.intake.upload import File, Source, Wanted


@dataclass(eq=False)
class Module:
    file: File
    searched: limits.Allowance = field(repr=False)
    cells: Source | None = None  # where a notebook writes it

    @property
    def label(self) -> str:
        return f"{self.file.name} (written by {self.cells.name})" if self.cells else self.file.name

    @cached_property
    def source(self) -> Source:
        return self.cells or Source(names.base(self.file.name), formats.module_text(self.file.data))

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        self.searched.spend(len(self.file.data))
        return outline(self.source.text)

    def is_written(self, name: str) -> bool | None:
        return not self.definitions[name].is_stub if name in self.definitions else None

    def essence(self, name: str) -> object:
        return self.source.text.strip()

    def program(self, graded: Sequence[str]) -> Program:
        return Program(self.file.data, self.source)

    def unrelated(self, graded: frozenset[str]) -> list[str]:
        """Its public functions and classes that are neither graded nor mentioned by a graded one."""
        lines = [line for name in graded & self.definitions.keys() for line in self.definitions[name].lines]
        related = {"main", *graded, *re.findall(r"\w+", "\n".join(lines))}
        return [
            name
            for name, definition in self.definitions.items()
            if not (definition.is_assignment or name.startswith("_") or name in related)
        ]


Candidate = Module | Notebook


class Candidates:
    def __init__(self, files: Sequence[File], wanted: Wanted) -> None:
        self._files, self._wanted = files, wanted
        self._searched = limits.searched_bytes()
        self.size = len(files)
        self.problems: list[str] = []  # files that cannot be read
        self.doubts: list[str] = []  # files that seem to belong to another assignment
        self.written: list[Module] = []  # filled when `notebooks` is first read
        self.modules: list[Module] = []
        for file in files:
            if formats.is_module(file) or self._is_module_without_suffix(file):
                try:
                    formats.reject_unless_python(file)
                    self.modules.append(Module(file, self._searched))
                except formats.Unreadable as problem:
                    if names.base(file.name) != "__init__.py":
                        self.problems.append(str(problem))

    def spellings(self, name: str) -> list[str]:
        return [name, *self._wanted.aliases.get(name, ())]

    @cached_property
    def graded(self) -> frozenset[str]:
        every = (name for graded in self._wanted.modules.values() for name in graded)
        return frozenset(spelling for name in every for spelling in self.spellings(name))

    @cached_property
    def notebooks(self) -> list[Notebook]:
        """Those that mention a graded name."""
        found = []
        values, count, tokens = limits.notebook_values(), limits.notebook_cells(), limits.notebook_tokens()
        for file in filter(formats.is_notebook, self._files):
            try:
                cells = code_cells(file, values, count)
                self._searched.spend(sum(len(cell.text) for cell in cells))
                if any(name in cell.text for cell in cells for name in self.graded):
                    tokens.spend(sum(len(re.findall(r"\w+|[^ \t]", cell.text)) for cell in cells))
                    found.append(Notebook(file, cells, self.graded))
                    self.written += (Module(f, self._searched, s) for f, s in written_files(file.name, cells))
            except formats.Unreadable as problem:
                self.problems.append(str(problem))
        return found

    def _is_module_without_suffix(self, file: File) -> bool:
        return (
            names.suffix(file.name) in ("", ".txt")
            and any(names.resembles(file.name, module) for module in self._wanted.modules)
            and (b"def " in file.data or b"class " in file.data)
            and not formats.is_notebook(file)
        )
