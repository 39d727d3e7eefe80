"""The class at a glance."""

import math
from dataclasses import asdict
from functools import cache
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response

from grader.gradebook.records import class_rows
from grader.gradebook.sheet import View, bonuses, filters_of, percent, viewed
from grader.web.access import Staff
from grader.web.responses import page
from grader.web.site import Site

router = APIRouter(prefix="/courses/{course}")

ROWS_ON_A_PAGE = 1000  # a longer table makes the browser slow


@router.get("/gradebook")
def gradebook(
    request: Request,
    site: Site,
    me: Staff,
    view: Annotated[View, Depends()],
    number: Annotated[int, Query(alias="page", ge=1)] = 1,
) -> Response:
    rules = me.term.rules
    with site.database.reading() as db:
        everybody = class_rows(db, me.term)
    rows = viewed(rules, everybody, view)
    pages = max(1, math.ceil(len(rows) / ROWS_ON_A_PAGE))
    number = min(number, pages)
    chosen = {name: value for name, value in asdict(view).items() if value}
    return page(
        request,
        "gradebook.html",
        rows=rows[(number - 1) * ROWS_ON_A_PAGE : number * ROWS_ON_A_PAGE],
        enrolled=len(everybody),
        matching=len(rows),
        number=number,
        pages=pages,
        view=view,
        query=lambda **changes: urlencode(chosen | changes),
        groups=sorted({row.student.lab_group for row in everybody if row.student.lab_group}),
        filters=filters_of(rules),
        unpublished={
            slug for row in everybody for slug, mark in row.record.tests.items() if not mark.published
        },
        once=cache,  # for macros: thousands of cells have a few dozen looks
        bonuses=bonuses,
        percent=percent,
    )
