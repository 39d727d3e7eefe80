"""The gradebook, uploads and LLM logs as files."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse

from grader.gradebook.archives import handed_in, llm_logs_zip, submissions_zip
from grader.gradebook.bulk import collector_paused
from grader.gradebook.export import gradebook_table
from grader.gradebook.records import class_rows
from grader.gradebook.sheet import View, viewed
from grader.store.models import Term
from grader.tables.writing import WRITERS
from grader.web.access import Staff
from grader.web.responses import attachment, download, page
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/exports")


@router.get("")
def exports(request: Request, site: Site, me: Staff) -> Response:
    with site.database.reading() as db:
        return page(request, "exports.html", handed_in=handed_in(db, me.term_id))


@router.get("/gradebook.csv")
def gradebook_csv(site: Site, me: Staff, view: Annotated[View, Depends()]) -> Response:
    return _gradebook(site, me.term, view, ".csv")


@router.get("/gradebook.xlsx")
def gradebook_xlsx(site: Site, me: Staff, view: Annotated[View, Depends()]) -> Response:
    return _gradebook(site, me.term, view, ".xlsx")


@router.get("/{slug}/submissions.zip")
def submissions(site: Site, me: Staff, slug: str, latest: bool = False) -> Response:
    pieces = submissions_zip(site.database, me.term, slug, latest=latest)
    return _streamed(f"{me.term.slug}-{slug}{'-latest' if latest else ''}.zip", pieces)


@router.get("/{slug}/llm-logs.zip")
def llm_logs(site: Site, me: Staff, slug: str) -> Response:
    return _streamed(f"{me.term.slug}-{slug}-llm-logs.zip", llm_logs_zip(site.database, me.term, slug))


@collector_paused()
def _gradebook(site: Services, term: Term, view: View, suffix: str) -> Response:
    with site.database.reading() as db:
        everybody = class_rows(db, term)
    rows = viewed(term.rules, everybody, view)
    name = f"{term.slug}-gradebook{'' if len(rows) == len(everybody) else '-filtered'}{suffix}"
    return download(name, WRITERS[suffix](gradebook_table(term.rules, rows)))


def _streamed(name: str, pieces: Iterator[bytes]) -> Response:
    return StreamingResponse(pieces, headers=attachment(name))
