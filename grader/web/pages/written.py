"""Written tests: their marks are typed down a column or imported, and then published."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import JSONResponse

from grader.accounts.people import people_in
from grader.gradebook.mark_import import Preview, import_marks, preview_marks, read_marks
from grader.gradebook.marks import Conflict
from grader.gradebook.records import places, publications, roll, students_of
from grader.gradebook.sheet import paged
from grader.gradebook.written import (
    NOT_ENTERED,
    Typed,
    enter_marks,
    entered_counts,
    load_entries,
    set_published,
)
from grader.refusal import Refusal
from grader.store.models import Role
from grader.tables.reading import BadRows
from grader.web import forms
from grader.web.access import AtTest, Staff, StaffAtTest
from grader.web.responses import course_url, page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/tests")


@dataclass(frozen=True)
class Part:
    """Which students the column shows. Its fields are query parameters."""

    group: str = ""
    page: Annotated[int, Query(ge=1)] = 1
    student: int | None = None  # opens the page that has this enrolment


Shown = Annotated[Part, Depends()]


@router.get("")
def tests(request: Request, site: Site, me: Staff) -> Response:
    with site.database.reading() as db:
        return page(
            request,
            "tests.html",
            students=len(db.scalars(students_of(me.term_id)).all()),
            entered=entered_counts(db, me.term),
            published=publications(db, me.term),
        )


@router.get("/{test}")
def column(request: Request, site: Site, at: StaffAtTest, part: Shown) -> Response:
    return _column_page(request, site, at, part, {}, {})


@router.post("/{test}")
def save(request: Request, site: Site, at: StaffAtTest, part: Shown) -> Response:
    """Takes the whole form, or from the page's script a few rows of it. Untouched rows are left alone."""
    typed = {
        person: mark
        for person, mark in _typed_marks(request).items()
        if mark.text.strip() != forms.text(request, f"was-{person}")
    }
    reason = forms.text(request, "reason").strip() or "Typed on the test's page"
    with site.database.writing() as db:
        problems = enter_marks(db, at.me.term, at.test, typed, by=at.me, reason=reason)
        entries = load_entries(db, at.me.term, at.test, typed.keys())
        rows = {
            person: {
                "text": entries.get(person, NOT_ENTERED).text,
                "version": str(entries.get(person, NOT_ENTERED).version or ""),
                "problem": str(problems.get(person, "")),
                "conflict": isinstance(problems.get(person), Conflict),
            }
            for person in typed
        }
    if request.headers.get("accept") == "application/json":
        return JSONResponse(rows)
    if problems:
        return _column_page(request, site, at, part, typed, problems)
    return see(f"{request.url.path}?{request.url.include_query_params(saved='').query}")


@router.post("/{test}/publication")
def publish(request: Request, site: Site, at: StaffAtTest) -> Response:
    with site.database.writing() as db:
        set_published(db, at.me.term, at.test, bool(forms.text(request, "publish")), by=at.me)
    return see(f"{course_url(at.me.term)}/tests/{at.test}")


@router.get("/{test}/import")
def import_form(request: Request, at: StaffAtTest) -> Response:
    return _import_page(request, at)


@router.post("/{test}/import")
def preview(request: Request, site: Site, at: StaffAtTest) -> Response:
    with site.database.reading() as db:
        students = people_in(db, at.me.term_id, Role.STUDENT)
    try:
        if len(files := forms.files(request, "file")) != 1:
            raise Refusal("Choose one CSV or XLSX file.")
        heading, marks = read_marks(at.me.term, at.test, students, files[0].data)
    except Refusal as refusal:
        return _import_page(request, at, refusal)
    with site.database.reading() as db:
        changes = preview_marks(db, at.me.term, at.test, marks)
    return _import_page(request, at, preview=changes, source=f"{files[0].name}, column {heading!r}")


@router.post("/{test}/import/apply")
def apply_import(request: Request, site: Site, at: StaffAtTest) -> Response:
    marks, source = _typed_marks(request), forms.text(request, "source")
    try:
        with site.database.writing() as db:
            import_marks(db, at.me.term, at.test, marks, by=at.me, reason=f"Imported from {source}")
    except Refusal as refusal:
        with site.database.reading() as db:
            texts = {person: mark.text for person, mark in marks.items()}
            changes = preview_marks(db, at.me.term, at.test, texts)
        return _import_page(request, at, refusal, preview=changes, source=source)
    return see(f"{course_url(at.me.term)}/tests/{at.test}?saved")


def _typed_marks(request: Request) -> dict[int, Typed]:
    return {
        person: Typed(forms.text(request, f"mark-{person}"), forms.whole_number(request, f"seen-{person}"))
        for person in forms.whole_numbers(request, "row")
    }


def _column_page(
    request: Request,
    site: Services,
    at: AtTest,
    part: Part,
    typed: Mapping[int, Typed],
    problems: Mapping[int, Refusal],
) -> Response:
    term = at.me.term
    with site.database.reading() as db:
        groups = places(db, term.id)
        chosen = [person for person, group in groups.items() if part.group in ("", group)]
        people, number, pages = paged(chosen, part.page, holding=part.student)
        people = [*people, *problems]
        students, entries = roll(db, term.id, people), load_entries(db, term, at.test, people)
        published = publications(db, term).get(at.test)
    return page(
        request,
        "test.html",
        status_of(next(iter(problems.values()), None)),
        test=at.test,
        group=part.group,
        groups=sorted(set(filter(None, groups.values()))),
        number=number,
        pages=pages,
        rows=[(one, entries.get(one.id, NOT_ENTERED)) for one in students.values()],
        published=published,
        typed=typed,
        problems=problems,
    )


def _import_page(
    request: Request,
    at: AtTest,
    problem: Refusal | None = None,
    *,
    preview: Preview | None = None,
    source: str = "",
) -> Response:
    return page(
        request,
        "test_import.html",
        status_of(problem),
        test=at.test,
        problem=problem,
        bad_rows=problem.problems if isinstance(problem, BadRows) else [],
        preview=preview,
        source=source,
    )
