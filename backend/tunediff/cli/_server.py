"""What the server's commands share. They import the server late, so that `--help` is quick."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tunediff.engine.model.base import InputError

if TYPE_CHECKING:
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
    from pydantic import ValidationError

    from tunediff.server.platform.settings import Settings

    try:
        return Settings(data_dir=data_dir) if data_dir else Settings()
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ")
        raise InputError(f"TUNEDIFF_{str(first['loc'][0]).upper()}: {message}") from None


@contextmanager
def open_runtime(settings: "Settings", *, migrate: bool) -> Iterator["Runtime"]:
    """Connect to a database whose tables are current, or say in one line why not."""
    from sqlalchemy.exc import ArgumentError, DBAPIError

    from tunediff.server.platform import schema_version
    from tunediff.server.runtime import Runtime

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    try:
        runtime = Runtime(settings)
        (schema_version.migrate if migrate else schema_version.require_current)(runtime.engine)
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise InputError(f"cannot use the database: {cause}") from None
    except (ArgumentError, ValueError):
        raise InputError("TUNEDIFF_DATABASE_URL is not a valid URL") from None
    except OSError as error:
        raise InputError(f"cannot keep data in {settings.data_dir}: {error.strerror}") from None
    with closing(runtime):
        yield runtime


def require_redis(settings: "Settings", command: str) -> None:
    if settings.embedded:
        raise InputError(
            f"`{command}` needs TUNEDIFF_REDIS_URL. Without it, `tunediff serve` runs jobs itself."
        )
