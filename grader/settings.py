"""The GRADER_* environment variables."""

import os
from pathlib import Path

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from grader.refusal import Refusal


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADER_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default=Path("grader-data"), validate_default=True)
    database_url: str | None = None  # SQLite in the data folder, if unset
    broker_url: str | None = None  # the built-in pool, if unset
    workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1)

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

    def environment(self) -> dict[str, str]:
        """The variables from which another process reads these same settings."""
        return {f"GRADER_{name.upper()}": str(value or "") for name, value in self}


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise Refusal(f"GRADER_{str(error['loc'][0]).upper()} is not valid: {error['msg']}.") from None
