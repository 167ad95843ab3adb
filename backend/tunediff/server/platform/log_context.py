"""Fields that every log line carries while a request or a job runs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

FIELDS: ContextVar[Mapping[str, object]] = ContextVar("log_fields", default=MappingProxyType({}))


@contextmanager
def log_context(**fields: object) -> Iterator[None]:
    token = FIELDS.set(fields)
    try:
        yield
    finally:
        FIELDS.reset(token)


def current_request_id() -> str | None:
    """Of the request being served, or of the one that caused the job being run."""
    request_id = FIELDS.get().get("request_id")
    return str(request_id) if request_id else None
