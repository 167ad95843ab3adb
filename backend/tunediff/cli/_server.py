"""What the server's commands share. They import the server late, so that `--help` is quick."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tunediff.engine.model.base import InputError

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from tunediff.server.platform.settings import Settings
    from tunediff.server.runtime import Runtime

DataDir = Annotated[
    Path | None,
    typer.Option(
        help="Where the SQLite database is. [default: $TUNEDIFF_DATA_DIR, or "
        "~/.local/share/tunediff]",
        metavar="DIR",
    ),
]


def load_settings(data_dir: Path | None = None) -> "Settings":
    from tunediff.server.platform.settings import Settings

    with _naming_the_variable():
        return Settings(data_dir=data_dir) if data_dir else Settings()


@contextmanager
def _naming_the_variable() -> Iterator[None]:
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ")
        raise InputError(f"TUNEDIFF_{str(first['loc'][0]).upper()}: {message}") from None


@contextmanager
def open_runtime(
    settings: "Settings", *, migrate: bool, service: bool = False
) -> Iterator["Runtime"]:
    """Connect to a database whose tables are current, or say in one line why not."""
    from tunediff.server.platform import schema_version

    with _connected(settings, service) as runtime:
        with _naming_the_database_error():
            (schema_version.migrate if migrate else schema_version.require_current)(runtime.engine)
        if service:
            schema_version.stop_using_when_upgraded(runtime.engine)
        yield runtime


@contextmanager
def open_database(settings: "Settings") -> Iterator["Engine"]:
    """Whatever its tables are."""
    with _connected(settings, service=False) as runtime, _naming_the_database_error():
        yield runtime.engine


def _connected(settings: "Settings", service: bool) -> "closing[Runtime]":
    from sqlalchemy.exc import ArgumentError

    from tunediff.server.platform.logs import LogSettings, configure_logging
    from tunediff.server.runtime import Runtime

    with _naming_the_variable():
        configure_logging(LogSettings(), service=service)
    try:
        return closing(Runtime(settings))
    except (ArgumentError, ValueError):
        raise InputError("TUNEDIFF_DATABASE_URL is not a valid URL") from None
    except OSError as error:
        raise InputError(f"cannot keep data in {settings.data_dir}: {error.strerror}") from None


@contextmanager
def _naming_the_database_error() -> Iterator[None]:
    from sqlalchemy.exc import DBAPIError

    try:
        yield
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise InputError(f"cannot use the database: {cause}") from None


def require_redis(settings: "Settings", command: str) -> None:
    if settings.embedded:
        raise InputError(
            f"`{command}` needs TUNEDIFF_REDIS_URL. Without it, `tunediff serve` runs jobs itself."
        )
