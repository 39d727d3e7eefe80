"""The browser meets a real provider process. Faulty answers, which that never gives, come from a stand-in."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey
from pydantic import ValidationError
from sqlalchemy import select

from grader.accounts.invitations import mail_invitations, replace_link
from grader.mail.sender import send_due
from grader.settings import Settings
from grader.sign_on.binding import account_of, unbind
from grader.sign_on.provider import Attempt, SignOnFailed, Vouched, authorization_url, redeem
from grader.store.models import Enrolment, Letter, Role
from tests.server.classroom import on_sqlite
from tests.server.services import eventually, free_port, is_listening, site_that
from tests.server.stack import PASSWORD, Stack, Visitor, grader, stop

pytestmark = pytest.mark.sso

CLIENT = {"oidc_client_id": "grader", "oidc_client_secret": "secret", "site_url": "http://127.0.0.1:1"}


@pytest.fixture
def provider():
    port = free_port()
    command = [
        sys.executable,
        Path(__file__).with_name("oidc_provider.py"),
        "--port",
        str(port),
        "--require-nonce",
        "true",
    ]
    environment = os.environ | {"AUTHLIB_INSECURE_TRANSPORT": "1"}
    process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
    process.url = f"http://localhost:{port}"  # another site than 127.0.0.1, as far as cookies go
    try:
        eventually(lambda: is_listening(port))
        yield process
    finally:
        stop(process)


@pytest.fixture
def site(provider, tmp_path):
    settings = Settings(
        data_dir=tmp_path / "data", workers=1, oidc_issuer=provider.url, passwords=False, **CLIENT
    )
    site = Stack(settings, tmp_path / "course")
    site.settings = settings.model_copy(update={"site_url": site.url})
    try:
        site.start()
        yield site
    finally:
        site.stop()


@pytest.mark.browser
def test_a_site_without_passwords_is_entered_through_the_provider(site, provider, new_page):
    from playwright.sync_api import expect

    teacher = site.account(Role.TEACHER, email="ada@example.edu")
    for subject, email, verified in [
        ("ada", "Ada@example.edu", True),
        ("claimant", "ada@example.edu", False),
        ("successor", "ada@example.edu", True),
        ("stranger", "<b>bo</b>@example.edu", True),
    ]:
        claims = {"email": email, "email_verified": verified}
        httpx2.put(f"{provider.url}/users/{subject}", json=claims, trust_env=False).raise_for_status()
    page, target = new_page(site.url), f"{site.course}/people?q=a+b&role=student"
    page.route("https://**", lambda route: route.abort())  # the provider's page names a public stylesheet
    heading, visited = page.locator("h1"), []
    page.on("request", lambda request: visited.append(request.url))

    def sign_on(subject, link="Try again"):
        page.get_by_role("link", name=link).click()
        page.get_by_placeholder("sub").fill(subject)
        page.get_by_role("button", name="Authorize" if subject else "Deny", exact=bool(subject)).click()

    page.goto(target)
    assert "password" not in page.content().lower()
    sign_on("", "university account")
    expect(heading).to_have_text("Sign-in was not allowed")
    page.goto(target)
    sign_on("claimant", "university account")
    expect(heading).to_have_text("Your e-mail address is not verified")
    sign_on("stranger")
    expect(page.locator("main")).to_contain_text("as <b>bo</b>@example.edu, but no course here lists you")
    sign_on("ada")
    expect(page).to_have_url(site.url + target)
    callback = next(url for url in reversed(visited) if "/sign-on/callback?" in url)

    visitor = Visitor(site, teacher)
    visitor.cookies = {one["name"]: one["value"] for one in page.context.cookies(site.url)}
    person = f"{site.course}/people/{teacher.id}"
    for path in (f"{site.course}/people", person, "/account"):
        assert "password" not in visitor.get(path).raise_for_status().text.lower()
    with site.database.writing() as db:
        link = urlsplit(replace_link(db, site.settings, teacher.user_id, by=None)).path
    form = visitor.fields("/account") | {"how": "show", "current": PASSWORD, "new": PASSWORD}
    posts = ["/account", "/password", link, f"{site.course}/people/invitations", f"{person}/link"]
    answers = [visitor.sign_in(), visitor.get("/password"), visitor.get(link)]
    for answer in answers + [visitor.post(path, data=form) for path in posts]:
        assert answer.status_code == 404 and "switched off" in answer.text, answer.url
    assert "switched off" in grader(site.settings, "password", teacher.user.username).stderr

    page.goto(callback)
    expect(heading).to_have_text("This sign-in is out of date")
    sign_on("successor")
    expect(heading).to_have_text("This account belongs to another sign-in")
    assert grader(site.settings, "unbind", teacher.user.username).returncode == 0
    assert visitor.get("/account").status_code == 303
    sign_on("successor")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    # A fresh answer is good only in the browser that asked for it.
    starter, other = Visitor(site), Visitor(site)
    there = starter.get("/sign-on", params={"next": "//localhost"}).headers["location"]
    back = httpx2.post(there, data={"sub": "successor"}, trust_env=False).headers["location"]
    other.get("/sign-on")
    assert other.get(back).status_code == 400
    starter.get("/sign-on")  # a second tab
    assert starter.get(back).headers["location"] == "/"

    stop(provider)
    page.goto("/sign-on")
    expect(heading).to_have_text("The sign-in service is not answering")


def test_a_claim_binds_once_and_only_when_it_is_beyond_doubt(room):
    kim = room.person(email="kim@example.edu", university_id="417")
    for _ in range(2):
        room.person(email="shared@example.edu")

    def outcome(subject, match="email=email", issuer="https://one.test", **claims):
        try:
            with room.database.writing() as db:
                return account_of(db, Vouched(issuer, subject, claims), *match.split("=")).id
        except SignOnFailed as failure:
            return failure.title

    for doubt in ({}, {"email_verified": False}, {"email_verified": "false"}):
        assert "not verified" in outcome("x", email="kim@example.edu", **doubt)
    copied = {"upn": "kim@example.edu", "email": "kim@example.edu"}
    assert "not verified" in outcome("x", "upn=email", email_verified=False, **copied)
    assert "not on a roster" in outcome("x", email="\N{KELVIN SIGN}im@example.edu", email_verified=True)
    assert "More than one" in outcome("x", email="shared@example.edu", email_verified=True)
    assert "did not work" in outcome("x", "uid=username", uid=[kim.user.username])

    assert outcome("kim", "number=university_id", number=417) == kim.user_id
    assert outcome("kim", email="renamed@example.edu") == kim.user_id
    assert "another sign-in" in outcome("x", "uid=username", uid=kim.user.username)
    assert "another sign-in" in outcome("kim", "upn=email", "https://two.test", **copied)
    with room.database.writing() as db:
        assert unbind(db, None) == 1
    assert outcome("x", "uid=username", uid=kim.user.username.upper()) == kim.user_id
    with room.database.writing() as db:
        db.get_one(Enrolment, kim.id).role = Role.DROPPED
    assert "not on a roster" in outcome("x")


def awaited(function, *arguments):
    """In another thread, since Playwright keeps a loop running in this one."""
    with start_blocking_portal() as portal:
        return portal.call(function, *arguments)


@pytest.fixture
def stand_in():
    """Answers each path with what `answers` holds for it, and keeps the last posted form."""

    def answer(request, body):
        if request.command == "POST":
            server.form = dict(parse_qsl(body.decode()))
        return 200, {}, json.dumps(server.answers[request.path]).encode()

    with site_that(answer) as url:
        yield (server := SimpleNamespace(url=url))


def test_only_a_token_made_for_this_very_attempt_is_believed(stand_in):
    url, attempt = stand_in.url, Attempt("s" * 43)
    settings = Settings(oidc_issuer=url, **CLIENT)
    key, forged = (ECKey.generate_key("P-256", {"kid": "1"}) for _ in range(2))
    shared = OctKey.generate_key(256, {"kid": "2"})
    endpoints = {f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")}
    metadata = endpoints | {"issuer": url, "jwks_uri": f"{url}/keys"}
    metadata["id_token_signing_alg_values_supported"] = ["ES256", "HS256", "none"]
    now = int(time.time())
    good = {"iss": url, "sub": "ada", "aud": "grader", "nonce": attempt.nonce, "iat": now, "exp": now + 600}

    def token(key=key, alg="ES256", **changes):
        claims = {name: value for name, value in (good | changes).items() if value is not None}
        return jwt.encode({"alg": alg, "kid": key.kid}, claims, key)

    def vouched(id_token, about="ada", **changes):
        stand_in.answers = {
            "/.well-known/openid-configuration": metadata | changes,
            "/keys": {"keys": [key.as_dict(private=False), shared.as_dict(private=True)]},
            "/token": {"access_token": "a", "token_type": "Bearer", "id_token": id_token},
            "/userinfo": {"sub": about, "email": "ada@example.edu"},
        }
        try:
            return awaited(redeem, settings, attempt, "code")
        except SignOnFailed as failure:
            assert failure.status == 502

    assert vouched(token(email_verified=True)).claims == {"sub": "ada", "email": "ada@example.edu"}
    asked = dict(parse_qsl(urlsplit(awaited(authorization_url, settings, attempt)).query))
    assert asked["code_challenge"] == create_s256_code_challenge(stand_in.form["code_verifier"])
    assert asked["code_challenge_method"] == "S256" and attempt.secret not in str(asked)
    assert vouched(token(), token_endpoint_auth_methods_supported=["client_secret_post"])
    assert stand_in.form["client_secret"] == "secret"

    faults = {
        "issuer": token(iss=f"{url}/other"),
        "audience": token(aud="other"),
        "party": token(aud=["grader", "other"], azp="other"),
        "nonce": token(nonce="other"),
        "no nonce": token(nonce=None),
        "expired": token(exp=now - 600),
        "signature": token(forged),
        "shared key": token(shared, "HS256"),
        "unsigned": f"eyJhbGciOiJub25lIiwia2lkIjoiMSJ9.{token().split('.')[1]}.",
        "garbage": "x",
        "missing": None,
    }
    assert [name for name, id_token in faults.items() if vouched(id_token)] == []
    assert not vouched(token(), about="bo")
    assert not vouched(token(iss=f"{url}/other"), issuer=f"{url}/other")
    assert not vouched(token(), authorization_endpoint="ftp://127.0.0.1/")


@on_sqlite
def test_waiting_password_letters_are_dropped_once_passwords_are_off(room):
    user = room.person(email="kim@example.edu").user
    with room.database.writing() as db:
        mail_invitations(db, room.term, [user])
    for passwords in (True, False):
        send_due(room.database, room.settings.model_copy(update={"passwords": passwords}))
        with room.database.reading() as db:
            assert bool(db.scalar(select(Letter))) == passwords


def test_settings_that_would_lock_people_out_or_leak_are_refused():
    for cause, values in [
        ("nobody could sign in", {"passwords": False}),
        ("needs it", CLIENT),
        ("needs it", {"oidc_issuer": "https://login.test"}),
        ("https address", CLIENT | {"oidc_issuer": "http://localhost.test"}),
        ("claim's name", {"oidc_claim": "uid=password_hash"}),
    ]:
        with pytest.raises(ValidationError, match=cause):
            Settings(**values)
