"""What machines ask for: health, metrics, the stylesheet and the script."""

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from sqlalchemy import select

from grader.operation.metrics import exposition
from grader.web.access import Anyone, Scraper
from grader.web.responses import STATIC
from grader.web.site import Site

router = APIRouter()

_FILES = {file.name: file for file in STATIC.iterdir()}


@router.get("/readyz")
def ready(site: Site, _: Anyone) -> Response:
    """200 if an upload would be stored: this is the one to route traffic by."""
    with site.database.reading() as db:
        db.execute(select(1))
    return PlainTextResponse("ok\n")


@router.get("/healthz")
def health(site: Site, _: Anyone) -> Response:
    """200 only if an upload would be stored and graded."""
    if not site.workers.can_grade():
        return PlainTextResponse("No worker is ready. Uploads are accepted, and wait.\n", 503)
    return ready(site, _)


@router.get("/metrics")
def metrics(site: Site, _: Scraper) -> Response:
    with site.database.reading() as db:
        return Response(exposition(db), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/static/{name}")
async def static_file(name: str, _: Anyone) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], headers={"cache-control": "public, max-age=31536000, immutable"})
