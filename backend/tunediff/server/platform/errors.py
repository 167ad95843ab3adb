"""Refusals that services raise. The API turns each into a problem document."""


class ApiError(Exception):
    """Its message names the cause and is shown to the user."""

    status = 400

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.code = code


class UnauthorizedError(ApiError):
    status = 401


class ForbiddenError(ApiError):
    status = 403


class NotFoundError(ApiError):
    status = 404


class ConflictError(ApiError):
    status = 409


class TooLargeError(ApiError):
    status = 413


class InvalidError(ApiError):
    status = 422
