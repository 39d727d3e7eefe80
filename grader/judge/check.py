"""Checks and mistakes, as their authors declare them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

Arguments = tuple[Any, ...]
Draw = Callable[[Generator, int], Arguments | Iterable[Arguments]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Check:
    function: str
    title: str
    description: str
    draw: Draw
    body: Callable[..., None] | None = None  # without one, the result must match the reference's
    public: tuple[int, ...] = (2, 4, 10)  # the sizes to draw at
    hidden: tuple[int, ...] = (3, 8, 20, 50)
    required: bool = True
    weight: int = 1
    rtol: float | None = None  # by default the assignment's
    atol: float | None = None
    dtypes: bool = False
    exact_keys: bool = False
    vectorized: bool = False
    large: int | None = None
    quick: bool = False  # even plain loops get through a public case in a few milliseconds

    def __post_init__(self) -> None:
        if not all(isinstance(sizes, Sequence) for sizes in (self.public, self.hidden)):
            raise TypeError("`public` and `hidden` are tuples of sizes; for one, write (5,)")
        if not all(isinstance(tolerance, int | float | None) for tolerance in (self.rtol, self.atol)):
            raise TypeError("`rtol` and `atol` are numbers")
        if not self.public or not self.hidden or min(*self.public, *self.hidden, self.weight) < 1:
            raise ValueError("give at least one public and one hidden size; sizes and the weight start at 1")
        if self.body and (self.vectorized or self.large):
            raise ValueError("`vectorized` and `large` go with matches_reference")

    @property
    def name(self) -> str:
        return f"{self.function}: {self.title}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Mistake:
    function: str
    title: str
    hint: str
    edits: Mapping[str, str]  # text of the reference -> what stands in its place
    slow: bool = False  # right, but with a loop over the samples

    @property
    def name(self) -> str:
        return f"{self.function}: {self.title}"


# What the file that is being loaded has declared so far.
declared: list[Check | Mistake] = []
