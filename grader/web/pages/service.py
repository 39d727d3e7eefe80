"""What machines ask for: health, the stylesheet and the script."""

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse, PlainTextResponse
from sqlalchemy import select

from grader.web.access import Anyone
from grader.web.responses import STATIC
from grader.web.site import Site

router = APIRouter()

_FILES = {file.name: file for file in STATIC.iterdir()}


@router.get("/healthz")
def health(site: Site, _: Anyone) -> Response:
    """200 only if an upload would be stored and graded."""
    with site.database.reading() as db:
        db.execute(select(1))
    if not site.workers.can_grade():
        return PlainTextResponse("No worker is ready. Uploads are accepted, and wait.\n", 503)
    return PlainTextResponse("ok\n")


@router.get("/static/{name}")
async def static_file(name: str, _: Anyone) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], headers={"cache-control": "public, max-age=31536000, immutable"})
