"""An assignment's checks, reference and mistakes, with every case that has been drawn from them."""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import platform
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.tables import suggestion
from grader.intake.read import read_upload
from grader.intake.upload import File, Upload, Wanted
from grader.judge.cases import Case, draw_cases
from grader.judge.check import Check, Mistake
from grader.judge.compare import Likeness
from grader.judge.edits import apply_edits, definitions
from grader.judge.loading import BrokenAssignment, blaming, declarations, run_solution
from sandbox.packages import importable, with_dependencies

MISTAKES_FILE = "mistakes.py"
_SEEDS_KEPT = 4  # terms of a course that are graded at one time


def load_suite(assignment: Assignment) -> Suite:
    """The same object for as long as the files stay the same."""
    files = [*_checking_files(assignment), *sorted(assignment.reference_folder.glob("*.py"))]
    return _load(assignment, tuple((file, file.stat().st_ctime_ns) for file in files))


@functools.lru_cache(maxsize=64)
def _load(assignment: Assignment, versions: object) -> Suite:
    return Suite(assignment)


def _checking_files(assignment: Assignment) -> list[Path]:
    return sorted([*assignment.folder.parent.glob("*.py"), *assignment.folder.glob("*.py")])


class Suite:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.checks_file = assignment.folder / "checks.py"
        self.mistakes_file = assignment.reference_folder / MISTAKES_FILE
        self._checking = [file.read_bytes() for file in _checking_files(assignment)]
        self.checks = [
            item for item in declarations(self.checks_file, assignment.root) if isinstance(item, Check)
        ]
        files = sorted(set(assignment.reference_folder.glob("*.py")) - {self.mistakes_file})
        self.reference = run_solution(files, assignment.root)
        self.solution = {file.name: importlib.util.decode_source(file.read_bytes()) for file in files}
        self._modules = {name: file for file, text in self.solution.items() for name in definitions(text)}
        if not self.solution:
            raise BrokenAssignment(
                f"{assignment.reference_folder} holds no solution; put its .py file there."
            )
        if not any(check.required for check in self.checks):
            raise BrokenAssignment(
                f"{self.checks_file} has no required check; add one with @matches_reference."
            )
        _require_names(self.checks_file, self.checks, self._modules, "the reference does not define")
        self.functions = {check.function: self._modules[check.function] for check in self.checks}
        self._require_settings_to_fit()
        self._public: dict[tuple[Check, str, int], list[Case]] = {}
        self._hidden = functools.lru_cache(_SEEDS_KEPT * len(self.checks))(self._draw_hidden)

    def _require_settings_to_fit(self) -> None:
        """A misspelt name in `ungraded` would leave a solution in the template."""
        methods = [
            f"{name}.{member.name}"
            for source in self.solution.values()
            for name, node in definitions(source).items()
            for member in node.body
            if isinstance(node, ast.ClassDef) and isinstance(member, ast.FunctionDef)
        ]
        for key, known, lack in (
            ("supplied", methods, "is no method in the reference"),
            ("ungraded", list(self._modules), "the reference does not define"),
            ("aliases", list(self.functions), "no check grades"),
        ):
            for name in getattr(self.assignment, key):
                if name not in known:
                    file = self.assignment.folder / "assignment.toml"
                    raise BrokenAssignment(
                        f"{file}: {key} has {name!r}, which {lack}; {suggestion(name, known)}"
                    )

    @cached_property
    def mistakes(self) -> list[Mistake]:
        if not self.mistakes_file.exists():
            return []
        items = declarations(self.mistakes_file, self.assignment.root)
        mistakes = [item for item in items if isinstance(item, Mistake)]
        _require_names(self.mistakes_file, mistakes, self.functions, "no check grades")
        return mistakes

    def spoiled(self, mistake: Mistake) -> dict[str, str]:
        """The solution with the mistake made."""
        file = self.functions[mistake.function]
        with blaming(self.mistakes_file, self.assignment.root, repr(mistake.name), "Mend its edits."):
            return self.solution | {file: apply_edits(self.solution[file], mistake)}

    @cached_property
    def wanted(self) -> Wanted:
        modules: dict[str, list[str]] = {}
        for function, file in self.functions.items():
            modules.setdefault(file, []).append(function)
        return Wanted(modules, self.assignment.aliases, importable(self.assignment.packages))

    def read(self, files: Sequence[File]) -> Upload:
        return read_upload(files, self.wanted)

    def read_sources(self, sources: Mapping[str, str]) -> Upload:
        return self.read([File(name, text.encode()) for name, text in sources.items()])

    @cached_property
    def own_upload(self) -> Upload:
        """The reference, as if it had been handed in."""
        return self.read_sources(self.solution)

    def fingerprint(self, seed: int) -> str:
        """Changes whenever the same upload could get another verdict."""
        return hashlib.sha256(b"%d/%s" % (seed, self._digest)).hexdigest()

    @cached_property
    def _digest(self) -> bytes:
        settings = self.assignment.model_dump_json(
            include={"limits", "rtol", "atol", "aliases", "vectorization"}
        )
        versions = [
            (package.name, package.version) for package in with_dependencies(self.assignment.packages)
        ]
        parts = (self._checking, self.solution, settings, versions, platform.python_version_tuple()[:2])
        return hashlib.sha256(repr(parts).encode()).digest()

    def likeness(self, check: Check) -> Likeness:
        rtol = self.assignment.rtol if check.rtol is None else check.rtol
        atol = self.assignment.atol if check.atol is None else check.atol
        return Likeness(rtol, atol, check.dtypes, check.exact_keys)

    def public_cases(self, check: Check) -> list[Case]:
        """The same in every term."""
        draws = (self.drawn(check, f"public/{index}", size) for index, size in enumerate(check.public))
        return [case for cases in draws for case in cases]

    def drawn(self, check: Check, source: str, size: int) -> list[Case]:
        """A draw that students may see, made once."""
        if (key := (check, source, size)) not in self._public:
            with self._blaming_draw(check):
                self._public[key] = draw_cases(check, self.reference, source, size, hidden=False)
        return self._public[key]

    def hidden_cases(self, check: Check, seed: int) -> list[Case]:
        return self._hidden(check, seed)

    def _draw_hidden(self, check: Check, seed: int) -> list[Case]:
        sizes = [*check.hidden, *([check.large] if check.large else [])]
        with self._blaming_draw(check):
            return [
                case
                for index, size in enumerate(sizes)
                for case in draw_cases(check, self.reference, f"hidden/{seed}/{index}", size, hidden=True)
            ]

    def blaming(self, check: Check) -> contextlib.AbstractContextManager[None]:
        fix = "Mend that line; if it uses a student's result, pass the result through expect_form first."
        return blaming(self.checks_file, self.assignment.root, f"the check {check.name!r}", fix)

    def _blaming_draw(self, check: Check) -> contextlib.AbstractContextManager[None]:
        code = getattr(check.draw, "__code__", None)
        place = f"{code.co_filename}, line {code.co_firstlineno}" if code else self.checks_file
        fix = "A draw takes (rng, size), and gives the reference numbers, strings, arrays, lists or dicts."
        return blaming(place, self.assignment.root, f"drawing inputs for {check.name!r}", fix)


def _require_names(file: Path, items: Sequence[Check | Mistake], known: Iterable[str], lack: str) -> None:
    names = [name for name in known if not name.startswith("_")]
    for item in items:
        if item.function not in names:
            raise BrokenAssignment(f"{file}: {lack} {item.function!r}; {suggestion(item.function, names)}")
    for name, count in Counter(item.name for item in items).items():
        if count > 1:
            raise BrokenAssignment(f"{file}: {name!r} is declared {count} times; give each its own name.")
