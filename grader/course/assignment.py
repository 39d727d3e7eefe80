"""assignment.toml: how one assignment is judged. When it is due and what it earns is in course.toml."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StrictBool

from grader.course.tables import Table


def _python_name(name: str) -> str:
    if not all(part.isidentifier() for part in name.split(".")):
        raise ValueError(f"{name!r} is not a Python name; write it like 'fit' or 'Model.fit'")
    return name


PythonName = Annotated[str, AfterValidator(_python_name)]
Title = Annotated[str, Field(min_length=1)]


class Limits(Table):
    cpu_seconds: float = Field(default=2.0, gt=0, strict=True)
    wall_seconds: float = Field(default=6.0, gt=0, strict=True)
    memory_mb: int = Field(default=512, gt=0, strict=True)
    output_mb: int = Field(default=4, gt=0, strict=True)


class AssignmentFile(Table):
    title: Title
    limits: Limits = Limits()
    rtol: float = Field(default=1e-7, ge=0, strict=True)
    atol: float = Field(default=1e-9, ge=0, strict=True)
    aliases: dict[PythonName, tuple[PythonName, ...]] = Field(default_factory=dict)
    supplied: tuple[PythonName, ...] = ()  # methods of graded classes that the template keeps
    ungraded: tuple[PythonName, ...] = ()  # functions that the template stubs though no check grades them
    vectorization: Literal["advice", "required"] = "advice"
    counterexamples: StrictBool = True


class Assignment(AssignmentFile):
    folder: Path  # ROOT/assignments/<course>/<slug>
    packages: tuple[str, ...]  # the distributions that students may import

    def __hash__(self) -> int:
        return hash(self.folder)

    @property
    def slug(self) -> str:
        return self.folder.name

    @property
    def name(self) -> str:
        return f"{self.folder.parent.name}/{self.slug}"

    @property
    def root(self) -> Path:
        return self.folder.parents[2]

    @property
    def reference_folder(self) -> Path:
        return self.root / "reference" / self.name
