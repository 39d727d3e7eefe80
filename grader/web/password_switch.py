"""Closes a route on a site that has switched passwords off: `dependencies=NEEDS_PASSWORDS`."""

from fastapi import Depends, HTTPException

from grader.refusal import Refusal
from grader.web.site import Configured


async def _passwords_are_on(settings: Configured) -> None:
    try:
        settings.require_passwords()
    except Refusal as refusal:
        raise HTTPException(404, str(refusal)) from None


NEEDS_PASSWORDS = [Depends(_passwords_are_on)]
