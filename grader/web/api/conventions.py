"""What all endpoints share: the address, the paging of lists, the form of points and the shape of errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, WithJsonSchema

from grader.course.moments import parse_moment
from grader.scoring.points import format_points
from grader.web.access import API

Points = Annotated[Decimal, PlainSerializer(format_points, return_type=str)]
RowId = Annotated[int, Field(ge=0, lt=2**31, strict=True)]
Deadline = Annotated[
    date, PlainValidator(parse_moment), WithJsonSchema({"type": "string", "examples": ["2030-09-25T18:00"]})
]


class Shape(BaseModel):
    """Of an answer. It can be filled from any object that has attributes of these names."""

    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Body(BaseModel):
    """Of a request. A misspelt field is refused: ignoring it could change a grade."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True)


class Problem(Shape):
    code: str
    message: str
    """The cause and the fix, for a person."""


class Error(Shape):
    error: Problem


class Page[Item](Shape):
    items: list[Item]
    total: int
    next_offset: int | None
    """Null on the last page."""


@dataclass(frozen=True)
class Window:
    offset: Annotated[int, Query(ge=0, description="How many items to skip.")] = 0
    limit: Annotated[int, Query(ge=1, le=1000, description="The most items to return.")] = 100

    def of[Source, Item](self, everything: Sequence[Source], shaped: Callable[[Source], Item]) -> Page[Item]:
        end = self.offset + self.limit
        return Page(
            items=[shaped(one) for one in everything[self.offset : end]],
            total=len(everything),
            next_offset=end if end < len(everything) else None,
        )


Paged = Annotated[Window, Depends()]


def api_router(topic: str, prefix: str = "") -> APIRouter:
    errors: dict[int | str, dict[str, Any]] = {"default": {"model": Error, "description": "Any error"}}
    return APIRouter(
        prefix=API + prefix, tags=[topic], responses=errors, generate_unique_id_function=lambda one: one.name
    )
