"""The log: a JSON object a line for collectors, or plain text on a terminal."""

import json
import logging
import re
import sys
from datetime import UTC, datetime
from typing import Literal

from celery.signals import setup_logging
from pydantic_settings import BaseSettings, SettingsConfigDict

from tunediff.server.platform.log_context import FIELDS

# No code logs a secret on purpose, but libraries quote what they were given in their errors.
_SECRETS = re.compile(
    r"""
      (?<=://) [^\s/]* (?=@)                  # a URL's user and password
    | \btd_[a-z]+_\w{16,}                     # our tokens
    | (?<=Bearer\ ) \S+ | (?<=Basic\ ) \S+
    | \$argon2\S+
    | (?<=DETAIL:\ \ ) .*                     # PostgreSQL quotes the row
    | (?<=input_value=) .*                    # and Pydantic the input
    """,
    re.VERBOSE,
)


class LogSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TUNEDIFF_", env_ignore_empty=True)

    log_format: Literal["json", "text"] | None = None
    log_level: Literal["debug", "info", "warning", "error"] | None = None


def configure_logging(settings: LogSettings, *, service: bool) -> None:
    """Unless told otherwise, only a service that nobody is watching logs JSON and routine work."""
    unattended = service and not sys.stderr.isatty()
    as_json = settings.log_format == "json" if settings.log_format else unattended
    level = (settings.log_level or ("info" if unattended else "warning")).upper()
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if as_json else TextFormatter())
    handler.setLevel(level)
    # Libraries stay at warnings: below that they log URLs, and a webhook's URL is its secret.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("tunediff").setLevel(level)
    logging.captureWarnings(True)
    setup_logging.connect(_keep_our_handlers)


def _keep_our_handlers(**_: object) -> None:
    """Celery replaces the handlers unless its signal has a receiver."""


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record))


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        time, level, _, message = (entry.pop(key) for key in ("time", "level", "logger", "message"))
        trace = str(entry.pop("exception", "")).splitlines()
        fields = (f"{name}={value}" for name, value in entry.items())
        first = " ".join([f"{time} {str(level).upper()} {message}", *fields])
        return "\n    ".join(map(_printable, [first, *trace]))


def _entry(record: logging.LogRecord) -> dict[str, object]:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": record.getMessage().strip(),
        **FIELDS.get(),
        **getattr(record, "fields", {}),
    }
    if record.exc_info:
        entry["exception"] = logging.Formatter().formatException(record.exc_info)
    return {
        name: value if isinstance(value, int | float) else _SECRETS.sub("[redacted]", str(value))
        for name, value in entry.items()
        if value is not None
    }


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
