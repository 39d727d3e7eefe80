"""The GRADER_* environment variables."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from grader.refusal import Refusal

SMTP_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}


def is_protected(url: str) -> bool:
    """Whether what is sent there is encrypted, or stays on this machine."""
    return bool(re.match(r"(https://[\w.:\[\]-]+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(/|$)", url))


def read_secret(file: Path) -> str:
    try:
        secret = file.read_text("utf-8-sig").strip()
    except OSError as error:
        raise ValueError(f"{file} cannot be read: {error.strerror}") from None
    if not secret:
        raise ValueError(f"{file} is empty")
    return secret


def _holding_a_secret(file: Path) -> Path:
    read_secret(file)
    return file.resolve()


SecretFile = Annotated[Path, AfterValidator(_holding_a_secret)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADER_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default=Path("grader-data"), validate_default=True)
    database_password_file: SecretFile | None = None  # these two come before the URLs that they go into
    broker_password_file: SecretFile | None = None
    database_url: str | None = None  # SQLite in the data folder, if unset
    broker_url: str | None = None  # the built-in pool, if unset
    workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1)
    metrics_token_file: SecretFile | None = None  # there are no metrics, if unset
    log_level: Literal["info", "warning", "error"] = "info"
    site_url: str | None = None  # where people reach the site
    mail_from: str | None = None
    smtp_url: str | None = Field(default=None, repr=False)  # no mail is sent, if unset
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = Field(default=None, repr=False)
    oidc_issuer: str | None = Field(default=None, validate_default=True)  # no single sign-on, if unset
    oidc_claim: str = "email"  # CLAIM, or CLAIM=COLUMN of the roster
    passwords: bool = True

    @property
    def oidc_match(self) -> tuple[str, str]:
        """The claim, and the roster's column that it must equal."""
        claim, _, column = self.oidc_claim.partition("=")
        return claim, column or ("email" if claim == "email" else "username")

    def require_passwords(self) -> None:
        if not self.passwords:
            raise Refusal("Passwords are switched off on this site: everybody uses single sign-on.")

    @property
    def address(self) -> str:
        """What every link to the site starts with."""
        return self.site_url or "http://127.0.0.1:8000"

    def listening_at(self, address: str) -> Settings:
        """Links go there unless a site's address is set. No browser opens the address of all interfaces."""
        local = address.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        return self.model_copy(update={"site_url": self.site_url or local})

    @field_validator("site_url")
    @classmethod
    def _origin(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[\w.:\[\]-]+/?", url):
            raise ValueError("give the site's address with no path, such as https://grader.example.edu")
        return url and url.removesuffix("/")

    @field_validator("mail_from")
    @classmethod
    def _sender(cls, address: str | None) -> str | None:
        if address and not re.fullmatch(r"[\w.+-]+@[\w.-]+", address, re.ASCII):
            raise ValueError("give a bare address, such as grader@example.edu")
        return address

    @field_validator("smtp_url")
    @classmethod
    def _smtp(cls, url: str | None, info: ValidationInfo) -> str | None:
        if not url:
            return None
        try:
            parts = urlsplit(url)
            well_formed = parts.scheme in SMTP_PORTS and parts.hostname and parts.port != 0
        except ValueError:  # its text could hold a part of the password
            well_formed = False
        if not well_formed:
            raise ValueError("use smtp://USER:PASSWORD@HOST:587, smtps://... or smtp+plain://HOST")
        if not (info.data.get("site_url") and info.data.get("mail_from")):
            raise ValueError("mail also needs GRADER_SITE_URL and GRADER_MAIL_FROM")
        return url

    @field_validator("oidc_issuer")
    @classmethod
    def _provider(cls, url: str | None, info: ValidationInfo) -> str | None:
        client = [info.data.get("oidc_client_id"), info.data.get("oidc_client_secret")]
        if (url or any(client)) and not (url and all(client) and info.data.get("site_url")):
            raise ValueError(
                "sign-on needs it, GRADER_OIDC_CLIENT_ID, GRADER_OIDC_CLIENT_SECRET and GRADER_SITE_URL"
            )
        if url and not is_protected(url):
            raise ValueError("give an https address, such as https://login.example.edu")
        return url and url.removesuffix("/.well-known/openid-configuration")

    @field_validator("oidc_claim")
    @classmethod
    def _claim(cls, match: str) -> str:
        if not re.fullmatch(r"[^\s=]+(=(username|email|university_id))?", match):
            raise ValueError("give a claim's name, alone or with =username, =email or =university_id")
        return match

    @field_validator("passwords")
    @classmethod
    def _some_way_in(cls, passwords: bool, info: ValidationInfo) -> bool:
        if not (passwords or info.data.get("oidc_issuer")):
            raise ValueError("nobody could sign in; set up single sign-on before switching passwords off")
        return passwords

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()

    @field_validator("broker_url")
    @classmethod
    def _redis(cls, url: str | None) -> str | None:
        if url and not url.startswith(("redis://", "rediss://")):
            raise ValueError("use a Redis URL, such as redis://localhost:6379/0")
        return url

    @field_validator("database_url", "broker_url")
    @classmethod
    def _with_password(cls, url: str | None, info: ValidationInfo) -> str | None:
        file = info.data.get(str(info.field_name).replace("_url", "_password_file"))
        if not (url and file and (parts := urlsplit(url)).netloc):
            return url
        password, host = quote(read_secret(file), safe=""), parts.netloc.rpartition("@")[2]
        return parts._replace(netloc=f"{parts.username or ''}:{password}@{host}").geturl()

    def secret_files(self) -> list[Path]:
        return [file for name, file in self if name.endswith("_file") and file]

    def environment(self) -> dict[str, str]:
        """The variables from which another process reads these same settings."""
        return {f"GRADER_{name.upper()}": "" if value is None else str(value) for name, value in self}


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise Refusal(f"GRADER_{str(error['loc'][0]).upper()} is not valid: {error['msg']}.") from None
