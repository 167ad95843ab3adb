"""Cookies that scripts cannot read, and that over HTTPS no other host can plant."""

from datetime import timedelta

from fastapi import Request, Response

from tunediff.server.platform.dependencies import public_url

COOKIE = "tunediff_session"


def read_cookie(request: Request, name: str) -> str | None:
    return request.cookies.get(_full_name(request, name))


def set_cookie(
    request: Request, response: Response, name: str, value: str, lifetime: timedelta
) -> None:
    response.set_cookie(
        _full_name(request, name),
        value,
        max_age=int(lifetime.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=_is_secure(request),
    )


def clear_cookie(request: Request, response: Response, name: str) -> None:
    set_cookie(request, response, name, "", timedelta(0))


def _is_secure(request: Request) -> bool:
    return public_url(request).startswith("https:")


def _full_name(request: Request, name: str) -> str:
    return f"__Host-{name}" if _is_secure(request) else name
