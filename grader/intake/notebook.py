"""Builds one Python source from a notebook: its definitions, and what the graded ones need."""

import functools
import inspect
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from grader.intake import limits, names, replay
from grader.intake.cells import Cell, as_python, written_by
from grader.intake.formats import Unreadable
from grader.intake.outline import outline
from grader.intake.statements import Kind, Statement, statements
from grader.intake.upload import File, Source
from grader.text import printable


@dataclass(frozen=True)
class Program:
    """A file for the sandbox. Line numbers in its tracebacks are those of `source.text`."""

    data: bytes
    source: Source
    notes: Sequence[str] = ()


class Notebook:
    def __init__(self, file: File, cells: Sequence[Cell], graded: Collection[str]) -> None:
        self.file, self.label, self._graded = file, file.name, frozenset(graded)
        self._statements: list[Statement] = []
        self._magics: list[str] = []
        for cell in cells:
            self._read(cell)
        self._providers = self._find_providers()

    def is_written(self, name: str) -> bool | None:
        """False for a template's stub, None where the notebook does not define the name."""
        own = [s for s in self._providers.get(name, ()) if s.kind is not Kind.IMPORT and name in s.binds]
        if not own:
            return None
        definition = outline(own[-1].text).get(name)
        return not (definition and definition.is_stub)

    def essence(self, name: str) -> frozenset[str]:
        """Equal for two notebooks in which the name means the same."""
        return frozenset(s.text for s in self._needed([name]) if s.kind is not Kind.IMPORT)

    def program(self, graded: Collection[str]) -> Program:
        needed = self._needed(graded)
        # A stub under a function's main name would hide the real one under its alias.
        unwanted = {name for name in self._graded.difference(graded) if self.is_written(name) is False}
        kept = [
            s
            for s in self._statements
            if s in needed or s.kind is Kind.IMPORT or (s.kind is Kind.DEFINITION and not s.binds <= unwanted)
        ]
        lines: list[str] = []
        places: list[tuple[int, int]] = []
        steps = []
        for statement in kept:
            replaced = _replaced_by(statement)
            steps.append(
                (len(lines) + 1, statement.text, sorted(replaced), sorted(statement.binds - replaced))
            )
            own = statement.text.split("\n")
            lines += own
            places += [(statement.cell, statement.line + n) for n in range(len(own))]
        text = printable("\n".join(lines))
        # All on one line and under another file name, so that no frame of ours passes for the student's.
        runner = f"exec(compile({_replay_source()!a}, '<notebook>', 'exec'), scope) or scope['replay']"
        code = f"(lambda scope: {runner})({{}})({text!a}, {steps!a})\n"
        return Program(code.encode(), Source(names.base(self.label), text, places), self._notes(set(kept)))

    def _read(self, cell: Cell) -> None:
        where = f"{self.label}, cell {cell.number}"
        if len(cell.text) > limits.MAX_CELL_CODE:
            raise Unreadable(f"{where} is over {limits.MAX_CELL_CODE // 1024} KB. Move its data to a file.")
        text, magics = as_python(cell)
        self._magics += magics
        try:
            self._statements += statements(cell.number, text)
        except RecursionError, MemoryError:
            raise Unreadable(f"{where} is nested too deeply for Python. Simplify or delete it.") from None

    def _find_providers(self) -> dict[str, list[Statement]]:
        """The statements that make each name what it is, leaving out experiments with it."""
        providers: dict[str, list[Statement]] = defaultdict(list)
        origins: dict[str, Statement] = {}
        for statement in self._statements:
            if statement.kind is not Kind.ACTION:
                origins.update(dict.fromkeys(statement.binds, statement))
            is_experiment = not self._graded.isdisjoint(statement.uses - statement.changes)
            for name in statement.binds | statement.changes:
                origin = origins.get(name)
                if origin is statement or (origin and not is_experiment and _builds_on(statement, origin)):
                    providers[name].append(statement)
        return providers

    def _needed(self, roots: Collection[str]) -> set[Statement]:
        needed: set[Statement] = set()
        seen, pending = set(roots), list(roots)
        while pending:
            for statement in self._providers.get(pending.pop(), ()):
                if statement not in needed:
                    needed.add(statement)
                    pending += statement.uses - seen
                    seen |= statement.uses
        return needed

    def _notes(self, kept: set[Statement]) -> list[str]:
        left_out = [s for s in self._statements if s not in kept]
        broken = [s.cell for s in left_out if s.kind is Kind.BROKEN]
        scratch = [s.cell for s in left_out if s.kind is not Kind.BROKEN]
        skipped = []
        if self._magics:
            skipped.append(names.listing([printable(magic, 30) for magic in dict.fromkeys(self._magics)]))
        if scratch:
            skipped.append(f"code in {_cells(scratch)} that no graded function needs")
        if broken:
            skipped.append(f"{_cells(broken)} (syntax error)")
        return [f"Skipped in {names.base(self.label)}: {'; '.join(skipped)}."] if skipped else []


def written_files(path: str, cells: Sequence[Cell]) -> list[tuple[File, Source]]:
    """What the `%%writefile` cells would leave beside the notebook."""
    files: dict[str, list[tuple[str, tuple[int, int]]]] = {}
    for cell in cells:
        if written := written_by(cell):
            name = names.tidy(written.name[: limits.MAX_NAME_LENGTH])
            name = names.base(name) if names.escapes(name) else name
            if not written.appends:
                files[name] = []
            body = enumerate(written.text.removesuffix("\n").split("\n"), written.first_line)
            files.setdefault(name, []).extend((line, (cell.number, n)) for n, line in body)
    found = []
    for name, lines in files.items():
        if name not in ("", ".."):
            text = "".join(f"{line}\n" for line, _ in lines)
            file = File(names.folder(path) + name, text.encode(errors="replace"))
            found.append(
                (file, Source(names.base(path), printable(text[:-1]), [place for _, place in lines]))
            )
    return found


def _builds_on(change: Statement, origin: Statement) -> bool:
    """True of filling in a table or attaching a method. A loop counts only in the table's own cell."""
    is_loop = change.text.startswith(("for ", "while "))
    return origin.kind is not Kind.IMPORT and (origin.cell == change.cell or not is_loop)


def _replaced_by(statement: Statement) -> frozenset[str]:
    """The names whose earlier value must not be used if the statement fails."""
    if statement.kind is Kind.BROKEN:
        return frozenset(name for name, found in outline(statement.text).items() if not found.is_assignment)
    return frozenset() if statement.kind is Kind.IMPORT else statement.binds | statement.changes


def _cells(numbers: list[int]) -> str:
    distinct = [str(number) for number in dict.fromkeys(numbers)]
    return f"cell{'s' * (len(distinct) > 1)} {names.listing(distinct, 8)}"


@functools.cache
def _replay_source() -> str:
    return inspect.getsource(replay)
