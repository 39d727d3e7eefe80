"""An upload, before and after it is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class File:
    """One file exactly as it was handed in."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Wanted:
    """What an assignment looks for in an upload."""

    modules: Mapping[str, Sequence[str]]  # file name -> its graded functions and classes
    aliases: Mapping[str, Sequence[str]]  # graded name -> other names that are accepted
    importable: frozenset[str]  # top-level names of the packages that student code may import


@dataclass(frozen=True)
class Source:
    """Python code that may be run: a module, or the definitions taken from a notebook."""

    name: str  # as the student knows it
    text: str  # with "\n" line ends, numbered as Python numbers them
    cells: Sequence[tuple[int, int]] = ()  # from a notebook: the cell and its line, for each line of text

    def label(self, line: int) -> str:
        if self.cells:
            cell, line = self.cells[min(max(line, 1), len(self.cells)) - 1]  # code can report any line
            return f"{self.name}, cell {cell}, line {line}"
        return f"{self.name}, line {line}"


@dataclass(frozen=True)
class Upload:
    files: Mapping[str, bytes]  # what to lay out in the sandbox, by safe relative path
    sources: Mapping[str, Source]  # those of `files` that are Python code
    homes: Mapping[str, str]  # graded name -> the source to find it in; absent if that was not uploaded
    contents: Sequence[File]  # everything handed in, archives unpacked and litter dropped, for staff
    notes: Sequence[str] = ()  # for the student: what was renamed, skipped or ignored
