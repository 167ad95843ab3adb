"""Every error leaves the API as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from tunediff.engine.model.base import InputError
from tunediff.server.platform.errors import ApiError
from tunediff.server.platform.schemas import Schema

MEDIA_TYPE = "application/problem+json"
DATABASE_AWAY = "The database is unavailable. Try again shortly."

log = logging.getLogger(__name__)


class FieldError(Schema):
    field: str
    message: str


class Problem(Schema):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """The cause, fit to show to a user."""
    code: str | None = None
    """A stable name for a cause that clients handle specially."""
    errors: list[FieldError]


def problem(
    status: int,
    detail: str,
    *,
    code: str | None = None,
    errors: Sequence[FieldError] = (),
    headers: Mapping[str, str] | None = None,
) -> Response:
    body = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        detail=detail.encode(errors="replace").decode(),
        code=code,
        errors=list(errors),
    )
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def install_problem_handlers(app: FastAPI) -> None:
    @app.exception_handler(ApiError)
    async def refused(_request: Request, error: ApiError) -> Response:
        return problem(error.status, str(error), code=error.code, headers=error.headers)

    @app.exception_handler(InputError)
    async def unusable(_request: Request, error: InputError) -> Response:
        return problem(422, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> Response:
        errors = [
            FieldError(field=_field_name(item["loc"], item["type"]), message=item["msg"])
            for item in error.errors()[:20]
        ]
        detail = "; ".join(f"{item.field}: {item.message}" for item in errors)
        return problem(422, detail, errors=errors)

    @app.exception_handler(HTTPException)
    async def http_error(request: Request, error: HTTPException) -> Response:
        detail = {
            404: f"There is nothing at {request.url.path}.",
            405: f"{request.url.path} does not accept {request.method}.",
        }.get(error.status_code, error.detail)
        return problem(error.status_code, detail, headers=error.headers)

    @app.exception_handler(OperationalError)
    async def database_away(_request: Request, error: OperationalError) -> Response:
        log.error("The database failed: %s", error.orig)
        return problem(503, DATABASE_AWAY, headers={"Retry-After": "10"})

    @app.exception_handler(Exception)
    async def crashed(_request: Request, _error: Exception) -> Response:
        return problem(500, "The server failed on this request. Its log has the cause.")


def _field_name(location: Sequence[str | int], kind: str) -> str:
    if kind == "json_invalid":
        return "body"
    return ".".join(str(part) for part in location[1:] or location)
