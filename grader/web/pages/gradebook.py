"""The class at a glance."""

from dataclasses import asdict
from functools import cache
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response

from grader.gradebook.bulk import collector_paused
from grader.gradebook.records import class_rows
from grader.gradebook.sheet import View, bonuses, filters_of, paged, percent, viewed
from grader.web.access import Staff
from grader.web.responses import page
from grader.web.site import Site

router = APIRouter(prefix="/courses/{course}")

PageNumber = Annotated[int, Query(alias="page", ge=1)]


@router.get("/gradebook")
@collector_paused()
def gradebook(
    request: Request, site: Site, me: Staff, view: Annotated[View, Depends()], number: PageNumber = 1
) -> Response:
    rules = me.term.rules
    with site.database.reading() as db:
        everybody = class_rows(db, me.term)
    rows = viewed(rules, everybody, view)
    shown, number, pages = paged(rows, number)
    chosen = {name: value for name, value in asdict(view).items() if value}
    return page(
        request,
        "gradebook.html",
        rows=shown,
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
