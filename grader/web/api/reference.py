"""The OpenAPI schema, and a page that is rendered from it: it needs no script and no other host."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import JSONResponse

from grader.judge.report import Report
from grader.web.access import API, Anyone
from grader.web.api import courses, gradebook, marks, regrades, submissions
from grader.web.responses import page

ENDPOINTS = [courses.router, submissions.router, gradebook.router, marks.router, regrades.router]

router = APIRouter(prefix=API)


@router.get("/openapi.json")
def openapi(_: Anyone) -> Response:
    return JSONResponse(_schema())


@router.get("/docs")
def docs(request: Request, _: Anyone) -> Response:
    topics: dict[str, list[dict[str, Any]]] = {}
    for path, operations in _schema()["paths"].items():
        for method, operation in operations.items():
            where = {"method": method.upper(), "path": path.removeprefix(API)}
            topics.setdefault(operation["tags"][0], []).append(operation | where)
    return page(request, "api.html", root=API, topics=topics, shapes=_schema()["components"]["schemas"])


@cache
def _schema() -> dict[str, Any]:
    routes = [route for one in ENDPOINTS for route in one.routes]
    schema = get_openapi(title="Grader", version=version("grader"), routes=routes)
    components = schema["components"]
    (report,), parts = msgspec.json.schema_components(
        [Report | None], ref_template="#/components/schemas/{name}"
    )
    components["schemas"] = parts | components["schemas"]
    components["schemas"]["Result"]["properties"]["report"] = report
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return schema | {"security": [{"token": []}]}
