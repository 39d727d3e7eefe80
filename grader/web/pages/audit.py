"""The audit log."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from grader.accounts.people import people_in
from grader.gradebook.audit import Filter, actions, find_records
from grader.store.models import Role
from grader.web.access import Staff
from grader.web.responses import page
from grader.web.site import Site

router = APIRouter(prefix="/courses/{course}/audit")

RowId = Annotated[int, Query(ge=0, lt=2**31)]  # 0 is none


@router.get("")
def audit_log(
    request: Request,
    site: Site,
    me: Staff,
    student: str = "",
    actor: RowId = 0,
    action: str = "",
    item: str = "",
    before: RowId = 0,
) -> Response:
    wanted = Filter(student, actor or None, action, item)
    with site.database.reading() as db:
        return page(
            request,
            "audit.html",
            wanted=wanted,
            is_filtered=wanted != Filter(),
            before=before,
            found=find_records(db, me.term_id, wanted, before or None),
            actions=actions(db, me.term_id),
            staff=people_in(db, me.term_id, Role.TA, Role.TEACHER),
        )
