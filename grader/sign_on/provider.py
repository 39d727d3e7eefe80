"""Talks to the OpenID provider. Nothing of it is cached, so an outage or a withdrawn key shows at once."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import StarletteIntegration, StarletteOAuth2App
from joserfc.errors import JoseError

from grader.accounts.tokens import hashed
from grader.refusal import Refusal
from grader.settings import Settings, is_protected
from grader.text import printable

log = logging.getLogger(__name__)

CALLBACK = "/sign-on/callback"
PATIENCE_SECONDS = 10

# Authlib would take any algorithm that the provider lists, those with a shared key too.
_ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ALGORITHMS += ["EdDSA", "Ed25519"]

_tls = cache(httpx2.create_ssl_context)


class SignOnFailed(Refusal):
    def __init__(self, status: int, title: str, message: str) -> None:
        super().__init__(message)
        self.status, self.title = status, title


@dataclass(frozen=True)
class Attempt:
    """One trip to the provider. Its secret is the PKCE verifier, and stays in the browser that set out."""

    secret: str

    @property
    def state(self) -> str:
        return hashed(f"state {self.secret}")

    @property
    def nonce(self) -> str:
        return hashed(f"nonce {self.secret}")


@dataclass(frozen=True)
class Vouched:
    """Somebody whom the provider has vouched for."""

    issuer: str
    subject: str
    claims: dict[str, Any]


def stale() -> SignOnFailed:
    return SignOnFailed(
        400,
        "This sign-in is out of date",
        "It took too long, was already used, or began in another browser. Try again, with cookies allowed.",
    )


def failure_for(error: str | None, detail: str | None) -> SignOnFailed:
    """Takes an OAuth error code. The provider's own words go only to the log."""
    log.warning("Single sign-on failed: %s", printable(f"{error}: {detail}", 300))
    match error:
        case "access_denied" | "consent_required":
            return SignOnFailed(
                403,
                "Sign-in was not allowed",
                "You cancelled it, or the university's sign-in service did not let you through. "
                "Grader needs your consent to learn who you are.",
            )
        case "invalid_grant" | "login_required":
            return stale()
        case "server_error" | "temporarily_unavailable":
            return SignOnFailed(
                503,
                "The sign-in service is not answering",
                "Grader is running, but the university's sign-in service is out of reach. Try again in a "
                "few minutes, and tell your teacher if a deadline is near.",
            )
    return SignOnFailed(
        502,
        "Single sign-on did not work",
        "Grader could not accept the answer of the university's sign-in service. If it happens again, tell "
        "the administrator: the cause is in the server's log.",
    )


async def authorization_url(settings: Settings, attempt: Attempt) -> str:
    async with _discovered(settings) as client:
        made = await client.create_authorization_url(
            settings.address + CALLBACK,
            state=attempt.state,
            nonce=attempt.nonce,
            code_verifier=attempt.secret,
        )
        return str(made["url"])


async def redeem(settings: Settings, attempt: Attempt, code: str) -> Vouched:
    """Authlib checks the ID token's signature, issuer, audience, authorized party, times and nonce."""
    async with _discovered(settings) as client:
        token = await client.fetch_access_token(
            settings.address + CALLBACK, code=code, code_verifier=attempt.secret
        )
        if not token.get("id_token"):
            raise ValueError("the answer holds no ID token")
        claims = token["userinfo"] = await client.parse_id_token(token, attempt.nonce)
        if not (claims and claims["sub"] and claims["sub"].isprintable()):
            raise ValueError("the ID token names no subject")
        issuer, subject, claim = claims["iss"], claims["sub"], settings.oidc_match[0]
        needed = {claim, "email_verified"} if claim == "email" else {claim}
        if not needed <= claims.keys() and "userinfo_endpoint" in client.server_metadata:
            # Not merged: one answer's "verified" says nothing of the other's address.
            claims = await client.userinfo(token=token)
        return Vouched(issuer, subject, dict(claims))


@asynccontextmanager
async def _discovered(settings: Settings) -> AsyncIterator[StarletteOAuth2App]:
    """Asynchronous, so that a provider that hangs holds none of the threads that take uploads."""
    client = StarletteOAuth2App(
        StarletteIntegration("provider"),
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret,
        server_metadata_url=f"{str(settings.oidc_issuer).rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid profile email", "code_challenge_method": "S256", "verify": _tls()},
    )
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            metadata = await client.load_server_metadata()  # refuses one that names another issuer
            for name in ("authorization_endpoint", "token_endpoint", "jwks_uri", "userinfo_endpoint"):
                if name in metadata and not is_protected(metadata[name]):
                    raise ValueError(f"the provider's {name} does not use https")
            metadata["id_token_signing_alg_values_supported"] = _ALGORITHMS
            methods = metadata.get("token_endpoint_auth_methods_supported")
            if methods and "client_secret_basic" not in methods:
                client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
            yield client
    except (TimeoutError, httpx2.TransportError) as error:
        raise failure_for("temporarily_unavailable", repr(error)) from None
    except httpx2.HTTPStatusError as error:
        busy = error.response.is_server_error or error.response.status_code == 429
        raise failure_for("server_error" if busy else "bad_status", str(error)) from None
    except (AuthlibBaseError, JoseError) as error:
        raise failure_for(error.error, error.description) from None
    except (ValueError, RuntimeError) as error:  # Authlib's for what is not JSON, or lacks an endpoint
        raise failure_for("bad_answer", str(error)) from None
