"""Requests to the API. The token goes to one site, over TLS or loopback, and never follows a redirect."""

import http.client
import ipaddress
import json
import re
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import msgspec

from grader.refusal import Refusal
from grader.text import printable

PAUSES = (0.5, 2, 5)  # seconds before each further try
_TIMEOUT = 60
_PASSING_TROUBLE = (408, 429, 502, 503, 504)


class Unreachable(Refusal):
    """No answer came, so the request may or may not have been carried out."""


class TokenRefused(Refusal):
    pass


def origin_of(typed: str) -> str:
    """The site that any of its addresses belongs to."""
    try:
        parts = urlsplit(typed.strip() if "://" in typed else f"https://{typed.strip()}")
        plain = re.fullmatch(r"[\w.:\[\]-]+", parts.netloc, re.ASCII) and parts.port != 0
        if parts.scheme not in ("http", "https") or not (plain and parts.hostname):
            raise ValueError
    except ValueError:
        raise Refusal(
            f"{typed!r} is not a site's address; write it like https://grader.example.edu"
        ) from None
    if parts.scheme == "http" and not _is_loopback(parts.hostname):
        raise Refusal(f"Over plain HTTP others could read your token; use https://{parts.netloc}")
    return f"{parts.scheme}://{parts.netloc}"


@dataclass(frozen=True)
class Connection:
    """Every request that it is given must be safe to repeat."""

    url: str
    token: str = field(repr=False)

    def __post_init__(self) -> None:
        if origin_of(self.url) != self.url or not re.fullmatch(r"[\w-]+", self.token, re.ASCII):
            raise Refusal(f"That is not a token. Copy one from {self.url}/account/tokens")

    def get[Answer](self, path: str, shape: type[Answer]) -> Answer:
        return self.send("GET", path, shape)

    def all_of[Answer](self, path: str, shape: type[Answer]) -> Iterator[Answer]:
        offset: int | None = 0
        while offset is not None:
            page = self.get(f"{path}?offset={offset}", _Page)
            yield from (self._shaped(item, shape) for item in page.items)
            offset = page.next_offset

    def send[Answer](
        self, method: str, path: str, shape: type[Answer], body: bytes | None = None, content_type: str = ""
    ) -> Answer:
        headers = {"Authorization": f"Bearer {self.token}", "User-Agent": "grader"}
        headers |= {"Content-Type": content_type} if body else {}
        request = urllib.request.Request(f"{self.url}/api/v1{path}", body, headers, method=method)
        for pause in PAUSES:
            try:
                return self._shaped(self._exchange(request), shape)
            except Unreachable:
                time.sleep(pause)
        return self._shaped(self._exchange(request), shape)

    def _exchange(self, request: urllib.request.Request) -> object:
        try:
            with _opener(self.url.startswith("https:")).open(request, timeout=_TIMEOUT) as response:
                status, data = response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise Refusal(f"The certificate of {self.url} is not to be trusted: {cause}") from None
            raise Unreachable(f"{self.url} cannot be reached: {cause}.") from None
        if status in _PASSING_TROUBLE:
            raise Unreachable(f"{self.url} cannot take the request just now (status {status}).")
        if 300 <= status < 400:
            raise Refusal(
                f"{self.url} redirects to {response.headers.get('location')}, and a token never follows. "
                "If the site has moved, run `grader login` with its new address."
            )
        if status == 401:
            raise TokenRefused(
                f"The token is wrong or has ended. Make one at {self.url}/account/tokens, "
                f"and run `grader login {self.url}`."
            )
        try:
            answer = _as_text(json.loads(data or b"{}"))
            if status >= 400:
                raise Refusal(answer["error"]["message"])
        except ValueError, LookupError, TypeError:
            raise Refusal(f"{self.url} does not answer as Grader does (status {status}).") from None
        return answer

    def _shaped[Answer](self, answer: object, shape: type[Answer]) -> Answer:
        try:
            return msgspec.convert(answer, shape)
        except msgspec.ValidationError as error:
            raise Refusal(f"The answer of {self.url} is not understood ({error}); update grader.") from None


class _Page(msgspec.Struct):
    items: list[Any]
    next_offset: int | None


@cache
def _opener(encrypted: bool) -> urllib.request.OpenerDirector:
    """With no handler for redirects, and no proxy for what is not encrypted."""
    opener = urllib.request.OpenerDirector()
    if encrypted:
        import truststore  # the system's certificates, which Python on macOS would not find

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        opener.add_handler(urllib.request.ProxyHandler())
        opener.add_handler(urllib.request.HTTPSHandler(context=context))
    else:
        opener.add_handler(urllib.request.HTTPHandler())
    return opener


def _as_text(value: Any) -> Any:
    """No string from a server can steer the terminal."""
    match value:
        case str():
            return printable(value)
        case list():
            return [_as_text(one) for one in value]
        case dict():
            return {printable(name): _as_text(one) for name, one in value.items()}
    return value


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
