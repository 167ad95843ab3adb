"""Configuration, from `TUNEDIFF_*` environment variables."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

POSTGRES_SCHEMES = ("postgres", "postgresql", "postgresql+psycopg")


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "tunediff"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TUNEDIFF_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=_default_data_dir)
    database_url: str | None = Field(default=None, repr=False)
    redis_url: str | None = Field(default=None, repr=False)
    public_url: str | None = None
    max_upload_bytes: int = Field(default=32 * 2**20, gt=0)
    web_dir: Path = Path(__file__).parent.parent / "web"

    @field_validator("database_url")
    @classmethod
    def _use_psycopg(cls, url: str | None) -> str | None:
        if url is None:
            return None
        scheme, _, rest = url.partition("://")
        if scheme == "sqlite" and rest.startswith("/"):
            return url
        if scheme not in POSTGRES_SCHEMES:
            raise ValueError("must start with postgresql:// or sqlite:///")
        return f"postgresql+psycopg://{rest}"

    @field_validator("redis_url")
    @classmethod
    def _check_redis_url(cls, url: str | None) -> str | None:
        if url is not None and urlsplit(url).scheme not in ("redis", "rediss"):
            raise ValueError("must start with redis:// or rediss://")
        return url

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise ValueError("must look like https://tunediff.example.com, with no path")
        return f"{parts.scheme}://{parts.netloc}"

    @property
    def embedded(self) -> bool:
        """Whether the API process also runs the jobs."""
        return self.redis_url is None
